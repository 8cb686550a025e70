import { type Context, checkOptions, type Plugin } from "#plugin-api";
import { namesSummary } from "../readers/summaries/wording.ts";

export interface TruncateOptions {
  /** The most that one result may take, however much room is left. */
  maxTokens?: number;
  /** The share of the room left that one result may take. Default 0.5. */
  share?: number;
}

interface Kept {
  prompt: string;
  /** The whole of each result that this run has cut. */
  results: string[];
}

const NAME = "truncate";
/** Even in a full context, a short result or an error must get through. */
const MIN_TOKENS = 100;
/** No token is longer, so there is no need to count a huge text whole. */
const MAX_CHARACTERS_PER_TOKEN = 16;
const LEAST_READ_TOKENS = 300;
const AROUND_MATCH = 150;
const MAX_MATCHES = 50;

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

/** The text around each place that has the words, in any case. A result may well be one long line. */
function search(text: string, words: string): string | undefined {
  const places: string[] = [];
  let shownTo = 0;
  for (const { index, 0: match } of text.matchAll(new RegExp(RegExp.escape(words), "gi"))) {
    if (index + match.length <= shownTo) continue;
    if (places.length === MAX_MATCHES) return `${places.join("\n")}\n[There are more matches.]`;
    shownTo = index + match.length + AROUND_MATCH;
    places.push(`At offset ${index}: ${text.slice(Math.max(0, index - AROUND_MATCH), shownTo).toWellFormed()}`);
  }
  return places.join("\n") || undefined;
}

/** For a summary, a result is read by the same rules as the input. */
async function condensed(
  prompt: string,
  text: string,
  ctx: Context,
): Promise<{ text: string; note: string } | undefined> {
  if (!namesSummary(prompt)) return undefined;
  const { condense, noteOn } = await import("../readers/summaries/condense.ts");
  const short = await condense({ name: "the result", text }, prompt, ctx.signal);
  return short && { text: short.text, note: noteOn([short]) };
}

/**
 * Cuts a result that would crowd the context, says so, and lets the model search or page through the rest. On by default.
 * @example truncate({ maxTokens: 1000 })
 */
export function truncate(options: TruncateOptions = {}): Plugin<Kept> {
  checkOptions(NAME, options, { maxTokens: "number", share: "number" });
  const { maxTokens = Infinity, share = 0.5 } = options;
  const budget = (ctx: Context): number => Math.min(maxTokens, Math.max(MIN_TOKENS, ctx.tokensLeft * share));
  const fitted = (text: string, ctx: Context): string => fit(text, budget(ctx), ctx);
  /** A reader that fails, as on a table that is not one, leaves the plain cut. */
  const excerpt = async (prompt: string, text: string, ctx: Context, way?: string): ReturnType<Context["read"]> =>
    budget(ctx) < LEAST_READ_TOKENS
      ? undefined
      : ctx
          .read({ prompt, attachments: [{ name: "the result", text }], maxTokens: budget(ctx) }, way)
          .catch((error) => {
            if (!/^(input|model_failed)/.test(error.code)) throw error;
            return undefined;
          });
  const reader = (ctx: Context): Context["tools"] => ctx.tools.filter(({ server }) => server === NAME);

  return {
    name: NAME,
    // So that a redactor sees the whole result.
    order: "last",
    state: () => ({ prompt: "", results: [] }),

    onInput({ prompt }, ctx) {
      ctx.state = { prompt, results: [] };
    },

    // Offered only after a cut. Ollama then reads the prompt again, but most runs are spared its tokens.
    beforeModel: ({ tools }, ctx) =>
      ctx.state.results.length > 0 && tools.length > 0 ? { tools: [...tools, ...reader(ctx)] } : undefined,

    async afterToolCall({ text, isError }, call, ctx) {
      const head = call.server === NAME || call.isWhole ? text : fitted(text, ctx);
      if (head === text) return;
      const id = ctx.state.results.push(text);
      // A plugin's own call is not for the prompt's sake.
      const short = call.caller ? undefined : await condensed(ctx.state.prompt, text, ctx);
      if (short && fitted(short.text, ctx) === short.text) {
        ctx.notice(`The result of ${call.server}/${call.tool} is read ${short.note}.`, "result_cut");
        return {
          text: `${short.text}\n[This is the result ${short.note}. ${reader(ctx)[0]?.name} with id ${id} has all.]`,
        };
      }
      const read = isError || call.caller ? undefined : await excerpt(ctx.state.prompt, text, ctx);
      if (read) {
        ctx.notice(
          `The result of ${call.server}/${call.tool} has ${text.length} characters. ${read.note}`,
          "result_cut",
        );
        const advice = `For more, call ${reader(ctx)[0]?.name} with id ${id} and a word to search for, or offset 0.`;
        return {
          text: `${read.text}\n[Result cut: this is what best matches the task, of ${text.length} characters. ${advice}]`,
        };
      }
      const kept = `the first ${head.length} of ${text.length} characters`;
      ctx.notice(`The result of ${call.server}/${call.tool} was cut to ${kept}.`, "result_cut");
      const advice = `For the rest, call ${reader(ctx)[0]?.name} with id ${id} and a word to search for, or offset ${head.length}.`;
      return { text: `${head}\n[Result cut: this is ${kept}. ${advice}]` };
    },

    tools: [
      {
        name: "read_result",
        description: "Search a result that was cut, or read on from an offset.",
        inputSchema: {
          type: "object",
          properties: { id: { type: "integer" }, search: { type: "string" }, offset: { type: "integer" } },
        },
        annotations: { readOnlyHint: true, openWorldHint: false },
        // Offered always, it would cost every request some 70 tokens. Added after a cut, it costs that run its cache once.
        onDemand: true,
        async run({ id, search: words, offset = 0 }, ctx) {
          const whole = ctx.state.results[(id ?? ctx.state.results.length) - 1];
          if (whole === undefined) return { text: `No cut result has the id ${id}.`, isError: true };
          const rest = words
            ? (search(whole, words) ?? (await excerpt(words, whole, ctx, "search"))?.text)
            : whole.slice(Math.max(0, offset));
          if (rest === undefined) return `"${words}" is not in it. Try one shorter word.`;
          const shown = fitted(rest, ctx);
          if (shown === rest) return rest || "That is past its end.";
          return `${shown}\n[${words ? "There are more matches." : `It goes on at offset ${offset + shown.length}.`}]`;
        },
      },
    ],
  };
}
