import { closeSync, fchmodSync, fstatSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Context, checkOptions, jsonLine, type Plugin, summarizeArguments, type ToolCall } from "#plugin-api";

export interface AuditOptions {
  /** Relative to the config's folder. Default `agent-audit.jsonl`. */
  file?: string;
}

type Call = Pick<ToolCall, "id" | "server" | "tool" | "arguments">;
type OpenCalls = Map<string, { call: Call; isLogged: boolean }>;

const FORMAT_VERSION = 1;

/** Whether a kill or a full disk has left the last line without its end. */
function endsTorn(log: number): boolean {
  const stats = fstatSync(log);
  const last = Buffer.alloc(1);
  return (
    stats.isFile() && stats.size > 0 && readSync(log, last, 0, 1, stats.size - 1) === 1 && last.toString() !== "\n"
  );
}

/**
 * Appends a JSON line before and after each call, denied ones too. A call whose line cannot be written does not run.
 * @example audit({ file: "calls.jsonl" })
 */
export function audit(options: AuditOptions = {}): Plugin<OpenCalls> {
  checkOptions("audit", options, { file: "string" });
  let log = -1;

  function append(
    { id, server, tool, arguments: args }: Call,
    ctx: Context,
    end: { status: string; ms?: number; plugins?: object[] },
  ): void {
    const when = { v: FORMAT_VERSION, time: new Date().toISOString(), run: ctx.runId };
    const line = { ...when, id, server, tool, arguments: summarizeArguments(ctx.mask(args)), ...end };
    writeFileSync(log, (endsTorn(log) ? "\n" : "") + jsonLine(line));
  }

  return {
    name: "audit",
    order: "pre",
    state: () => new Map(),

    setup({ resolve }) {
      const path = resolve(options.file ?? "agent-audit.jsonl");
      mkdirSync(dirname(path), { recursive: true });
      const isPipe = statSync(path, { throwIfNoEntry: false })?.isFile() === false;
      log = openSync(path, isPipe ? "a" : "a+", 0o600);
      if (fstatSync(log).isFile()) fchmodSync(log, 0o600);
    },

    teardown: () => closeSync(log),

    predictApproval: () => undefined,

    // Here the arguments are final, and the call has not run.
    approveToolCall(call, ctx) {
      append(call, ctx, { status: "requested" });
      ctx.state.set(call.id, { call, isLogged: true });
    },

    onEvent(event, ctx) {
      if (event.type === "tool_call" && !ctx.state.has(event.id))
        ctx.state.set(event.id, { call: event, isLogged: false });
      if (event.type !== "tool_result") return;
      const { call, isLogged } = ctx.state.get(event.id) ?? { call: { ...event, arguments: {} } };
      ctx.state.delete(event.id);
      if (!isLogged) append(call, ctx, { status: "requested" });
      append(call, ctx, { status: event.status, ms: event.ms, plugins: event.plugins });
    },
  };
}
