import { untilAborted } from "./abort.ts";
import { contextFor } from "./context.ts";
import { messageOf, toAgentError } from "./errors.ts";
import type { CallStatus } from "./events.ts";
import { admit, asResult, review, type Stop } from "./gates.ts";
import { canonicalJson, copyJson, type JsonObject } from "./json.ts";
import type { ModelCall } from "./messages.ts";
import type { Progress } from "./progress.ts";
import type { Task } from "./task.ts";
import { suggestion } from "./text.ts";
import { type CallOptions, ServerFailure, type Tool, type ToolCall, type ToolResult } from "./tools.ts";

/** `isMalformed` means that the model got the name or the arguments wrong. */
export type Outcome = ToolResult & { status: CallStatus; isMalformed?: boolean };

/** A call that is past its gates. It may still be running. */
interface Started {
  call: ToolCall;
  /** As the model wrote them. */
  written: JsonObject;
  ended: Promise<Stop & { ms: number; failure?: ServerFailure }>;
  isKnown: boolean;
}

const MAX_CALL_DEPTH = 8;

export const newCallId = (): string => `call_${crypto.randomUUID().slice(0, 8)}`;

export function toToolCall(written: ModelCall, tool: Tool | undefined): ToolCall {
  return {
    id: written.id,
    server: tool?.server ?? "",
    tool: tool?.tool ?? written.name,
    arguments: copyJson(written.arguments),
    inputSchema: tool?.inputSchema ?? {},
    annotations: Object.freeze(tool?.annotations ?? {}),
  };
}

/** Runs the calls of one reply and reports them in order. Neighbouring read-only calls run together. */
export async function runCalls(
  task: Task,
  calls: ModelCall[],
  progress: Progress,
  report: (call: ModelCall, outcome: Outcome) => void,
): Promise<void> {
  const running: [ModelCall, Started][] = [];
  const drain = async (): Promise<void> => {
    for (const [call, started] of running.splice(0)) report(call, await finish(task, started, progress));
  };
  for (const call of calls) {
    await wakeFor(task, call);
    const runsAlone = task.toolbox.find(call.name)?.annotations.readOnlyHint !== true;
    if (runsAlone) await drain();
    if (task.run.signal.aborted) break;
    running.push([call, await start(task, call, progress)]);
    if (runsAlone) await drain();
  }
  await drain();
  task.run.signal.throwIfAborted();
}

export async function callFromPlugin(outer: Task, name: string, args: JsonObject): Promise<Outcome> {
  if (outer.depth >= MAX_CALL_DEPTH) throw new Error(`ctx.callTool is nested ${MAX_CALL_DEPTH} deep`);
  const task = { ...outer, depth: outer.depth + 1 };
  const call = { id: newCallId(), name, arguments: args };
  await wakeFor(task, call);
  return finish(task, await start(task, call));
}

/** A lazy server that does not start ends the run, as it would have at the beginning. */
export async function wakeFor({ run, toolbox }: Task, { name }: ModelCall): Promise<void> {
  await untilAborted(toolbox.wake(name), run.signal).catch((error) => {
    if (!run.signal.aborted) run.stop(toAgentError(error));
  });
}

async function start(task: Task, written: ModelCall, progress?: Progress): Promise<Started> {
  const { run, toolbox } = task;
  const tool = toolbox.find(written.name);
  const call = toToolCall(written, tool);
  run.emit({ type: "tool_call", id: call.id, server: call.server, tool: call.tool, arguments: written.arguments });
  const started = { call, written: written.arguments, isKnown: !!tool };
  const stopped = (stop: Stop): Started => ({ ...started, ended: Promise.resolve({ ...stop, ms: 0 }) });
  if (!tool) return stopped({ result: unknownTool(written.name, toolbox.offered), isMalformed: true });
  try {
    // A call made from inside `onEvent` would wait for itself.
    if (task.depth === 0) await run.checkpoint();
    run.signal.throwIfAborted();
    const stop = await admit(task, call, progress);
    run.signal.throwIfAborted();
    return stop ? stopped(stop) : { ...started, ended: execute(task, tool, call.arguments) };
  } catch (error) {
    return stopped({ deny: hookFailed(task, error) });
  }
}

async function execute(task: Task, tool: Tool, args: JsonObject): Started["ended"] {
  const { run } = task;
  const { signal } = run;
  const progress: CallOptions["progress"] = (done, total, said) => {
    const message = `${tool.server}/${tool.tool}: ${said ?? done + (total ? ` of ${total}` : "")}`;
    run.emit({ type: "progress", message, done, total });
  };
  let isCounted = false;
  function onSend(): void {
    if (tool.annotations.readOnlyHint) return;
    try {
      run.options.beforeChange?.();
    } catch (error) {
      run.stop(toAgentError(error));
    }
    signal.throwIfAborted();
    isCounted = true;
    run.changes++;
  }
  async function invoke(): Promise<ToolResult> {
    const provider = task.toolbox.providerOf(tool);
    if ("source" in provider)
      return provider.source.call(tool.tool, args, { signal, onSend, progress, ask: (question) => run.ask(question) });
    onSend();
    return asResult(await provider.local.run(args, contextFor(task, provider.plugin)));
  }

  const started = performance.now();
  let failure: ServerFailure | undefined;
  const result = await untilAborted(invoke(), signal).catch((error) => {
    if (error instanceof ServerFailure && error !== signal.reason) failure = error;
    return { text: messageOf(error), isError: true };
  });
  if (isCounted && failure?.fate === "unsent") run.changes--;
  return { result, failure, ms: Math.round(performance.now() - started) };
}

async function finish(task: Task, { call, written, ended, isKnown }: Started, progress?: Progress): Promise<Outcome> {
  const end = await ended;
  let outcome: Outcome;
  if ("deny" in end) {
    outcome = { status: "denied", text: `The call was denied and did not run. ${end.deny}`, isError: true };
  } else {
    const withheld = (error: unknown): ToolResult => ({
      text: `The result was withheld. ${hookFailed(task, error)}`,
      isError: true,
    });
    const result = isKnown ? await review(task, call, end.result).catch(withheld) : end.result;
    outcome = { ...result, status: result.isError ? "error" : "ok", isMalformed: end.isMalformed };
  }
  const warning = progress?.record(call, outcome.status, "result" in end ? end.result.text : "");
  if (warning) outcome.text += `\n${warning}`;
  const { id, server, tool } = call;
  // Masked, since a hook may have added a credential.
  const changed = canonicalJson(written) !== canonicalJson(call.arguments) && { arguments: task.mask(call.arguments) };
  const { status, text } = outcome;
  task.run.emit({ type: "tool_result", id, server, tool, ...changed, status, text, ms: end.ms });
  // A server that is only late is still there, so the model may finish what it can.
  if (end.failure?.fate === "late") task.run.fail(end.failure);
  else if (end.failure) task.run.stop(end.failure);
  return outcome;
}

/** Records the failure, and words it for the model without the details, which may hold what a hook was hiding. */
function hookFailed({ run }: Task, error: unknown): string {
  if (run.signal.aborted) return "The run was stopped.";
  run.fail(toAgentError(error));
  return "A plugin failed while checking it.";
}

function unknownTool(name: string, tools: Tool[]): ToolResult {
  const names = tools.map((tool) => tool.name);
  const advice = suggestion(name, names) || ` The tools are: ${names.join(", ") || "none"}.`;
  return { text: `There is no tool named ${name}.${advice}`, isError: true };
}
