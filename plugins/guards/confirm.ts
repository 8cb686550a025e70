import {
  type Context,
  checkOptions,
  matchesTool,
  type Plugin,
  restrictsTool,
  type ToolCall,
  type Verdict,
} from "#plugin-api";

/** Each is a list of globs over `tool`, `server/tool` or `server__tool`. */
export interface ConfirmOptions {
  /** Run without asking. */
  allow?: string[];
  /** Ask, though the tool is read-only or allowed. */
  ask?: string[];
  /** Never run. */
  deny?: string[];
}

interface Refusal {
  runId: string;
  name: string;
  arguments: unknown;
  deny: string;
}

type Named = Pick<ToolCall, "server" | "tool">;

const nameOf = ({ server, tool }: ToolCall): string => `${server}/${tool}`;

/** Past either, the start of a question may have scrolled away. */
const SCREEN = { lines: 16, characters: 1200 };
const RECALLED = { arguments: 6, characters: 200 };
const SAYS_WHERE = /path|file|dir|folder|source|dest|target|ur[il]|^(to|name|id|table|command)$/i;

const labelOf = (key: string): string => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));

function showWhole([key, value]: [string, unknown]): string {
  // The bar keeps a value's own lines from passing for another argument, or for the question.
  const isBlock = typeof value === "string" && value.includes("\n");
  return `  ${labelOf(key)}:${isBlock ? `\n${value.replace(/(?<=^|\n)/g, "    | ")}` : ` ${JSON.stringify(value)}`}`;
}

function showBriefly([key, value]: [string, unknown]): string {
  const line = `  ${labelOf(key)}: ${JSON.stringify(value)}`;
  if (line.length <= RECALLED.characters) return line;
  const half = RECALLED.characters / 2;
  return `${line.slice(0, half)} … ${line.slice(-half)} (whole above)`.toWellFormed();
}

function describe(call: ToolCall): string {
  const head = `The model wants to run ${nameOf(call).replaceAll("\n", "\\n")}`;
  const entries = Object.entries(call.arguments);
  const preview = call.preview ? [`This changes:\n${call.preview.replace(/(?<=^|\n)/g, "    | ")}`] : [];
  const whole = [head, ...entries.map(showWhole), ...preview].join("\n");
  const question = call.concern ? `${call.concern}\nAllow it?` : "Allow it?";
  if (whole.length <= SCREEN.characters && whole.split("\n").length <= SCREEN.lines) return `${whole}\n${question}`;
  const placesFirst = entries.toSorted(([a], [b]) => Number(SAYS_WHERE.test(b)) - Number(SAYS_WHERE.test(a)));
  const more = entries.length > RECALLED.arguments ? [`  and ${entries.length - RECALLED.arguments} more above`] : [];
  return [whole, "", head, ...placesFirst.slice(0, RECALLED.arguments).map(showBriefly), ...more, question].join("\n");
}

async function putToPerson(
  call: ToolCall,
  ctx: Context<Refusal[]>,
  alwaysAllowed: Set<string>,
): Promise<"allow" | "allow-forever" | { deny: string } | undefined> {
  const name = nameOf(call);
  const refused = ctx.state.find(
    (past) => past.runId === ctx.runId && past.name === name && Bun.deepEquals(past.arguments, call.arguments),
  );
  if (refused) return { deny: `${refused.deny} Do not ask for it again.` };
  if (alwaysAllowed.has(name) && !call.concern) return "allow";

  const choices = call.concern ? ["yes", "no"] : ["yes", "no", "always", ...(call.canLast ? ["forever"] : [])];
  const { server, tool, preview, lines } = call;
  const about = { server, tool, arguments: call.arguments, preview, lines };
  const answer = await ctx.ask({ message: describe(call), choices, reasonFor: "no", call: about });
  if (answer === undefined) return undefined;
  if (answer === "always" || answer === "forever") alwaysAllowed.add(name);
  if (answer === "forever") return "allow-forever";
  if (answer === "yes" || answer === "always") return "allow";
  const reason = answer.replace(/^no\b\s*/, "");
  const deny = reason ? `The user refused it: ${reason}` : "The user refused it.";
  ctx.state.push({ runId: ctx.runId, name, arguments: call.arguments, deny });
  return { deny };
}

/**
 * Applies rules to calls, and puts the risky ones to a person. On by default.
 * @example confirm({ allow: ["fs/create_directory"], deny: ["fs/move_file"] })
 */
export function confirm(options: ConfirmOptions = {}): Plugin<Refusal[]> {
  checkOptions("confirm", options, { allow: "list", ask: "list", deny: "list" });
  const { allow = [], ask = [], deny = [] } = options;
  const alwaysAllowed = new Set<string>();
  const lastQuestions = new WeakMap<object, Promise<unknown>>();
  let uncheckedRules = [...allow, ...ask, ...deny];

  function ruleFor(tool: Named): Exclude<Verdict, "check"> | undefined {
    if (deny.some((glob) => restrictsTool(glob, tool))) return "deny";
    if (ask.some((glob) => restrictsTool(glob, tool))) return "ask";
    return allow.some((glob) => matchesTool(glob, tool)) ? "allow" : undefined;
  }

  return {
    name: "confirm",
    order: "post",
    state: () => [],

    onInput(_input, { tools, notice }) {
      if (tools.length === 0) return;
      for (const glob of uncheckedRules) {
        if (!tools.some((tool) => restrictsTool(glob, tool)))
          notice(`The rule ${glob} matches no tool in use.`, "rule_unmatched");
      }
      uncheckedRules = [];
    },

    predictApproval: ruleFor,

    approveToolCall(call) {
      const verdict = ruleFor(call);
      if (verdict === "deny") return { deny: `A rule forbids ${nameOf(call)}.` };
      const isNamed = [call.tool, nameOf(call), `${call.server}__${call.tool}`].some((name) => allow.includes(name));
      return verdict === "allow" && isNamed ? "allow-by-name" : verdict;
    },

    // One at a time, so that an "always" also covers the calls that are waiting to be asked about.
    confirmToolCall(call, ctx) {
      // A batch has one person for all its records. Other conversations must not wait for this one's.
      const queue = ctx.line === undefined ? ctx.state : alwaysAllowed;
      const verdict = Promise.resolve(lastQuestions.get(queue)).then(() => putToPerson(call, ctx, alwaysAllowed));
      lastQuestions.set(
        queue,
        verdict.catch(() => {}),
      );
      return verdict;
    },
  };
}
