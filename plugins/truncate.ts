import { type Context, checkOptions, type Plugin } from "pipe-agent";

export interface TruncateOptions {
  /** The most that one result may take, however much room is left. */
  maxTokens?: number;
  /** The share of the room left that one result may take. Default 0.5. */
  share?: number;
}

/** Even in a full context, a short result or an error must get through. */
const MIN_TOKENS = 100;
/** No token is longer, so there is no need to count a huge text whole. */
const MAX_CHARACTERS_PER_TOKEN = 16;

/** The longest start of the text within the budget, ending with a line where one ends near the cut. */
function fit(text: string, budget: number, ctx: Context): string {
  let head = text.slice(0, budget * MAX_CHARACTERS_PER_TOKEN);
  for (let tokens = ctx.countTokens(head); tokens > budget; tokens = ctx.countTokens(head)) {
    head = head.slice(0, Math.floor((head.length * budget) / tokens));
  }
  if (head.length === text.length) return text;
  const lineEnd = head.lastIndexOf("\n") + 1;
  return lineEnd > head.length * 0.8 ? head.slice(0, lineEnd) : head.replace(/[\ud800-\udbff]$/, "");
}

/**
 * Cuts a result that would crowd the context, and says so to the model and the user. On by default.
 * @example truncate({ maxTokens: 1000 })
 */
export function truncate(options: TruncateOptions = {}): Plugin {
  checkOptions("truncate", options, { maxTokens: "number", share: "number" });
  const { maxTokens = Infinity, share = 0.5 } = options;
  return {
    name: "truncate",
    order: "post",
    afterToolCall({ text }, call, ctx) {
      const head = fit(text, Math.min(maxTokens, Math.max(MIN_TOKENS, ctx.tokensLeft * share)), ctx);
      if (head === text) return;
      const kept = `the first ${head.length} of ${text.length} characters`;
      ctx.notice(`The result of ${call.server}/${call.tool} was cut to ${kept}.`, "result_cut");
      return { text: `${head}\n[Result cut: this is ${kept}.]` };
    },
  };
}
