import { basename } from "node:path";
import {
  type Context,
  checkOptions,
  isObject,
  type JsonObject,
  type Plugin,
  parseJson,
  restrictsTool,
  runProgram,
  shorten,
  systemReason,
  type ToolCall,
} from "#plugin-api";

export interface CommandHookOptions {
  /** For messages and the audit log. Default: the name of the program's file. */
  name?: string;
  /** The program and its arguments, to run before each call. */
  before?: string[];
  /** The same for each result. */
  after?: string[];
  /** Globs of the tools that it is for. Default: all. */
  tools?: string[];
  /** In seconds. Default 10. */
  timeout?: number;
}

/** What the program has said. */
interface Answer {
  decision?: "allow" | "ask" | "deny";
  reason: string;
  input?: JsonObject;
  output?: string;
  context?: string;
}

/** By the id of a call: what was said of it, and of which arguments. */
type Answers = Map<string, Answer & { arguments: JsonObject }>;

const DEFAULT_SECONDS = 10;
const BLOCKING_EXIT_CODE = 2;
const DECISIONS: Record<string, Answer["decision"]> = {
  allow: "allow",
  approve: "allow",
  ask: "ask",
  deny: "deny",
  block: "deny",
};

function readAnswer(stdout: string, ctx: Context): Answer {
  if (!stdout.trim()) return { reason: "" };
  const data = parseJson(stdout);
  // A denial that follows a stray line of output must not pass for consent.
  if (!isObject(data)) throw new Error(`its output is no JSON object: ${shorten(stdout.trim(), 200)}`);
  const own = isObject(data.hookSpecificOutput) ? data.hookSpecificOutput : {};
  const stray = ["permissionDecision", "updatedInput", "updatedMCPToolOutput"].find((key) => key in data);
  if (stray) throw new Error(`${stray} belongs inside hookSpecificOutput`);
  const said = own.permissionDecision ?? data.decision ?? undefined;
  if (said !== undefined && !Object.hasOwn(DECISIONS, String(said)))
    throw new Error(`its decision is ${JSON.stringify(said)}, and not allow, ask or deny`);
  const { updatedInput: input, updatedMCPToolOutput: output, additionalContext: context } = own;
  if (input !== undefined && !isObject(input)) throw new Error("its updatedInput is no object");
  if (typeof data.systemMessage === "string") ctx.notice(data.systemMessage);
  if (data.continue === false) ctx.stop(String(data.stopReason ?? "It said not to go on."));
  return {
    decision: data.continue === false ? "deny" : DECISIONS[String(said)],
    reason: String(own.permissionDecisionReason ?? data.reason ?? ""),
    input,
    output: output === undefined || typeof output === "string" ? output : JSON.stringify(output),
    context: typeof context === "string" ? context : undefined,
  };
}

function requireWords(key: string, words?: string[]): void {
  if (words && (words.length === 0 || words.some((word) => typeof word !== "string")))
    throw new Error(`commandHook(): the option "${key}" lists a program and its arguments, each as a text.`);
}

/**
 * Has a program in any language judge calls and results, in the form of Claude Code's PreToolUse and PostToolUse.
 * @example commandHook({ before: ["python3", "guard.py"], tools: ["write_*"] })
 */
export function commandHook(options: CommandHookOptions): Plugin<Answers> {
  const kinds = { name: "string", before: "list", after: "list", tools: "list", timeout: "number" } as const;
  checkOptions("commandHook", options, kinds);
  const { before, after, tools = ["*"], timeout = DEFAULT_SECONDS } = options;
  requireWords("before", before);
  requireWords("after", after);
  const words = before ?? after;
  if (!words) throw new Error('commandHook() needs the option "before" or "after".');
  if (!(timeout > 0)) throw new Error('commandHook(): the option "timeout" must be above 0.');
  const isFor = (tool: Pick<ToolCall, "server" | "tool">): boolean => tools.some((glob) => restrictsTool(glob, tool));
  let folder = ".";

  async function consult(command: string[], call: Readonly<ToolCall>, ctx: Context, more: object): Promise<Answer> {
    const about = {
      session_id: ctx.runId,
      cwd: ctx.cwd,
      tool_name: `mcp__${call.server}__${call.tool}`,
      tool_input: call.arguments,
      tool_use_id: call.id,
      ...more,
    };
    const signal = AbortSignal.any([ctx.signal, AbortSignal.timeout(timeout * 1000)]);
    const { exitCode, stdout, stderr } = await runProgram(command, {
      cwd: folder,
      input: `${JSON.stringify(about)}\n`,
      signal,
    }).catch((error) => Promise.reject(new Error(`${command[0]} did not start: ${systemReason(error)}`)));
    if (exitCode === 0) return readAnswer(stdout, ctx);
    if (exitCode === BLOCKING_EXIT_CODE) return { decision: "deny", reason: stderr.trim() };
    if (exitCode === undefined) throw new Error(`${command[0]} gave no answer within ${timeout} s`);
    throw new Error(`${command[0]} exited with ${exitCode}. ${stderr.trim().slice(-400)}`);
  }

  async function judge(call: Readonly<ToolCall>, ctx: Context<Answers>): Promise<Answer | undefined> {
    if (!before || !isFor(call)) return undefined;
    const known = ctx.state.get(call.id);
    // A later plugin may have changed the arguments, and those are what will run.
    if (known && Bun.deepEquals(known.arguments, call.arguments)) return known;
    const answer = await consult(before, call, ctx, { hook_event_name: "PreToolUse" });
    ctx.state.set(call.id, { ...answer, arguments: structuredClone(answer.input ?? call.arguments) });
    return answer;
  }

  const denial = ({ reason }: Answer): { deny: string } => ({ deny: reason || "A hook forbids it." });

  return {
    name: options.name ?? basename(words.findLast((word) => /\.\w+$/.test(word)) ?? words[0] ?? ""),
    state: () => new Map(),

    setup({ resolve }) {
      folder = resolve(".");
    },

    predictApproval: (tool) => (before && isFor(tool) ? "check" : undefined),

    async beforeToolCall(call, ctx) {
      const answer = await judge(call, ctx);
      return answer?.decision === "deny" ? denial(answer) : answer?.input && { arguments: answer.input };
    },

    async approveToolCall(call, ctx) {
      const answer = await judge(call, ctx);
      if (answer?.decision === "deny") return denial(answer);
      if (answer?.input && !Bun.deepEquals(answer.input, call.arguments))
        return { deny: "A hook wants other arguments than a later plugin has set." };
      return answer?.decision === "ask" ? { ask: answer.reason || "A hook asks about it." } : answer?.decision;
    },

    async afterToolCall({ text, isError = false }, call, ctx) {
      const event = { hook_event_name: "PostToolUse", tool_response: { text, isError } };
      const answer = after && isFor(call) ? await consult(after, call, ctx, event) : undefined;
      if (answer?.decision === "deny")
        return { text: `The result was withheld. ${answer.reason}`.trim(), images: [], isError: true };
      const notes = [ctx.state.get(call.id)?.context, answer?.context].filter(Boolean);
      return { text: [answer?.output ?? text, ...notes].join("\n") };
    },

    onCallEnd: (_outcome, { id }, ctx) => void ctx.state.delete(id),
  };
}
