import { pluginFailure, toAgentError } from "../../base/errors.ts";
import { asPatch } from "../../base/fields.ts";
import { canonicalJson, type JsonObject } from "../../base/json.ts";
import type { CallStatus } from "../events.ts";
import { runHook } from "../hooks.ts";
import type { RunContext } from "../run-context.ts";
import type { ToolCall, ToolResult } from "../tools.ts";
import type { Execution } from "./execute.ts";
import { intervene, isSameResult, RESULT_FIELDS, type Stop } from "./prepare.ts";
import { type CallDescription, recordOf } from "./record.ts";

/** `isMalformed` means that the model got the name or the arguments wrong. */
export type Outcome = ToolResult & { status: CallStatus; isMalformed?: boolean };

/** Records a hook's failure, and words it for the model without the details, which may hold what the hook was hiding. */
export function hookFailed({ run }: RunContext, error: unknown): string {
  if (run.signal.aborted) return "The run was stopped.";
  run.fail(toAgentError(error));
  return "A plugin failed while checking it.";
}

async function reviewed(context: RunContext, call: ToolCall, first: ToolResult): Promise<ToolResult> {
  let result = first;
  for (const plugin of context.plugins.filter(({ afterToolCall }) => afterToolCall)) {
    const before = { ...result };
    try {
      const patch = await runHook(context, plugin, "afterToolCall", async (ctx) =>
        asPatch<ToolResult>(await plugin.afterToolCall?.(result, call, ctx), RESULT_FIELDS),
      );
      result = { ...result, ...patch };
    } catch (error) {
      if (!context.run.signal.aborted) intervene(context, plugin, "changed-result");
      return { text: `The result was withheld. ${hookFailed(context, error)}`, isError: true };
    }
    if (!isSameResult(before, result)) intervene(context, plugin, "changed-result");
  }
  return result;
}

async function outcomeOf(context: RunContext, call: ToolCall, end: Stop | Execution): Promise<Outcome> {
  if ("deny" in end)
    return { status: "denied", text: `The call was denied and did not run. ${end.deny}`, isError: true };
  // An unknown tool has no server, and no result to review.
  const result = call.server ? await reviewed(context, call, end.result) : end.result;
  return { ...result, status: result.isError ? "error" : "ok", isMalformed: "held" in end && end.held === "invalid" };
}

/** It waits for nothing, since a change must be recorded even if the run has been stopped. */
function describe(context: RunContext, call: ToolCall, text: string): CallDescription {
  const fields = { effect: "string", targets: "list", verb: "string", rows: "number", isError: "boolean" } as const;
  const described: CallDescription = {};
  for (const plugin of context.plugins) {
    try {
      Object.assign(described, asPatch<CallDescription>(plugin.describeCall?.(call, text), fields));
    } catch (error) {
      hookFailed(context, pluginFailure(plugin.name, "describeCall", error));
    }
  }
  return described;
}

/** Takes a call's end through the hooks, and reports it. `written` is the arguments as the model wrote them. */
export async function finish(
  context: RunContext,
  call: ToolCall,
  written: JsonObject,
  end: Stop | Execution,
): Promise<Outcome> {
  const { run } = context;
  const outcome = await outcomeOf(context, call, end);
  const { status } = outcome;
  const { ms = 0, failure, result } = end as Partial<Execution>;
  const ended = { status, rawText: result?.text ?? "", wasMade: "ms" in end };
  const held = "held" in end ? end.held : undefined;
  // A change has happened even if a hook withholds its result.
  const hasHappened = ended.wasMade && !result?.isError && call.effect === "change";
  const description = describe(context, call, ended.rawText);
  run.calls.push(
    recordOf(
      call,
      { step: run.step, status: hasHappened ? "ok" : status, held, text: ended.rawText },
      description,
      context.mask,
    ),
  );
  for (const plugin of context.plugins) {
    const note = await runHook(context, plugin, "onCallEnd", (ctx) => plugin.onCallEnd?.(ended, call, ctx)).catch(
      (error) => void hookFailed(context, error),
    );
    if (typeof note === "string") outcome.text += `\n${note}`;
  }
  const { id, server, tool, caller } = call;
  // Masked, since a hook may have added a credential.
  const changed = canonicalJson(written) !== canonicalJson(call.arguments) && {
    arguments: context.mask(call.arguments),
  };
  run.emit(
    {
      type: "tool_result",
      id,
      server,
      tool,
      ...(caller && { caller }),
      ...changed,
      status,
      ...(context.interventions?.[0] && { plugins: context.interventions }),
      text: outcome.text,
      ms,
    },
    context.isQuiet,
  );
  // A server that is only late is still there, so the model may finish what it can.
  if (failure?.fate === "late") run.fail(failure);
  else if (failure) run.stop(failure);
  return outcome;
}
