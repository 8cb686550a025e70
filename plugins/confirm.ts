import { type Context, checkOptions, matchesTool, type Plugin, type ToolCall } from "pipe-agent";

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
export type Verdict = "allow" | "ask" | "deny";

const rulesOf = new WeakMap<object, (tool: Named) => Verdict | undefined>();

/** Lets `agent tools` tell what will be asked about without making a call. */
export const ruleOf = (plugin: Plugin, tool: Named): Verdict | undefined => rulesOf.get(plugin)?.(tool);

const nameOf = ({ server, tool }: ToolCall): string => `${server}/${tool}`;

function describe(call: ToolCall): string {
  const lines = Object.entries(call.arguments).map(([key, value]) => {
    const label = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
    // The bar keeps a value's own lines from passing for another argument, or for the question.
    const isBlock = typeof value === "string" && value.includes("\n");
    return `  ${label}:${isBlock ? `\n${value.replace(/(?<=^|\n)/g, "    | ")}` : ` ${JSON.stringify(value)}`}`;
  });
  return [`The model wants to run ${nameOf(call).replaceAll("\n", "\\n")}`, ...lines, "Allow it?"].join("\n");
}

async function putToPerson(
  call: ToolCall,
  ctx: Context<Refusal[]>,
  alwaysAllowed: Set<string>,
): Promise<"allow" | { deny: string } | undefined> {
  const name = nameOf(call);
  const refused = ctx.state.find(
    (past) => past.runId === ctx.runId && past.name === name && Bun.deepEquals(past.arguments, call.arguments),
  );
  if (refused) return { deny: `${refused.deny} Do not ask for it again.` };
  if (alwaysAllowed.has(name)) return "allow";

  const answer = await ctx.ask({ message: describe(call), choices: ["yes", "no", "always"], reasonFor: "no" });
  if (answer === undefined) return undefined;
  if (answer === "always") alwaysAllowed.add(name);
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
  let lastQuestion: Promise<unknown> = Promise.resolve();
  let uncheckedRules = [...allow, ...ask, ...deny];

  function ruleFor(tool: Named): Verdict | undefined {
    const matches = (glob: string): boolean => matchesTool(glob, tool);
    return deny.some(matches) ? "deny" : ask.some(matches) ? "ask" : allow.some(matches) ? "allow" : undefined;
  }

  const plugin: Plugin<Refusal[]> = {
    name: "confirm",
    order: "post",
    state: () => [],

    onInput(_input, { tools, notice }) {
      if (tools.length === 0) return;
      for (const glob of uncheckedRules) {
        if (!tools.some((tool) => matchesTool(glob, tool)))
          notice(`The rule ${glob} matches no tool in use.`, "rule_unmatched");
      }
      uncheckedRules = [];
    },

    approveToolCall(call) {
      const verdict = ruleFor(call);
      return verdict === "deny" ? { deny: `A rule forbids ${nameOf(call)}.` } : verdict;
    },

    // One at a time, so that an "always" also covers the calls that are waiting to be asked about.
    confirmToolCall(call, ctx) {
      const verdict = lastQuestion.then(() => putToPerson(call, ctx, alwaysAllowed));
      lastQuestion = verdict.catch(() => {});
      return verdict;
    },
  };
  rulesOf.set(plugin, ruleFor);
  return plugin;
}
