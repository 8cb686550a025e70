import type { JsonObject } from "../../base/json.ts";
import type { ModelCall } from "../messages.ts";
import type { RunContext } from "../run-context.ts";
import { approve } from "./approve.ts";
import { type Execution, execute } from "./execute.ts";
import { finish, hookFailed, type Outcome } from "./finish.ts";
import { prepare, type Stop } from "./prepare.ts";
import { toToolCall, unknownTool, wakeFor } from "./resolve.ts";

/** Takes a call as far as its tool. What it gives finishes the call, so that results can be reported in order. */
async function start(outer: RunContext, written: ModelCall): Promise<() => Promise<Outcome>> {
  const context: RunContext = { ...outer, interventions: [] };
  const { run, toolbox, callers } = context;
  const tool = toolbox.find(written.name);
  const call = {
    ...toToolCall(written, tool),
    ...(run.secondTries.has(written.id) && { isSecondTry: true }),
    ...(callers.length > 0 && { caller: callers.at(-1), isWhole: context.isWhole }),
  };
  run.emit(
    {
      type: "tool_call",
      id: call.id,
      server: call.server,
      tool: call.tool,
      ...(call.caller && { caller: call.caller }),
      arguments: written.arguments,
    },
    context.isQuiet,
  );
  let end: Stop | Promise<Execution>;
  try {
    if (tool) {
      // A call made from inside `onEvent` would wait for itself.
      if (callers.length === 0) await run.checkpoint();
      run.signal.throwIfAborted();
      const stop = (await prepare(context, call)) ?? (await approve(context, call));
      run.signal.throwIfAborted();
      end = stop ?? execute(context, tool, call);
    } else {
      end = { result: unknownTool(written.name, toolbox.offered), held: "invalid" };
    }
  } catch (error) {
    end = { deny: hookFailed(context, error), held: "forbidden" };
  }
  return async () => finish(context, call, written.arguments, await end);
}

/** Runs the calls of one reply and reports them in order. Neighbouring read-only calls run together. */
export async function runCalls(
  context: RunContext,
  calls: ModelCall[],
  report: (call: ModelCall, outcome: Outcome) => void,
): Promise<void> {
  const running: [ModelCall, () => Promise<Outcome>][] = [];
  const drain = async (): Promise<void> => {
    for (const [call, ended] of running.splice(0)) report(call, await ended());
  };
  for (const call of calls) {
    await wakeFor(context, call);
    const { annotations, profile } = context.toolbox.find(call.name) ?? {};
    // The read that follows a call must see what that call has left.
    const runsAlone = annotations?.readOnlyHint !== true || !!profile?.followedBy;
    if (runsAlone) await drain();
    if (context.run.signal.aborted) break;
    running.push([call, await start(context, call)]);
    if (runsAlone) await drain();
  }
  await drain();
  context.run.signal.throwIfAborted();
}

/** One call that the model did not make, through every gate. */
export async function callTool(context: RunContext, name: string, args: JsonObject): Promise<Outcome> {
  const call = { id: context.run.newCallId(), name, arguments: args };
  await wakeFor(context, call);
  return (await start(context, call))();
}
