import { messageOf } from "../../base/errors.ts";
import { asPatch } from "../../base/fields.ts";
import { canonicalJson, copyJson, deepFreeze, isObject } from "../../base/json.ts";
import { coerceArguments } from "../../schema/coerce.ts";
import { findFaults } from "../../schema/validate.ts";
import type { Intervention } from "../events.ts";
import { runHook } from "../hooks.ts";
import type { Context, Denial, Plugin } from "../plugin.ts";
import type { RunContext, Settings } from "../run-context.ts";
import type { ToolCall, ToolResult } from "../tools.ts";
import type { HoldReason } from "./record.ts";

/** Why a call is not made: it was denied, or it already has its result. */
export type Stop = (Denial | { result: ToolResult }) & { held: HoldReason };

const CALLS_PER_STEP = 5;
const FEWEST_MAX_CALLS = 60;

export const maxCalls = ({ maxSteps }: Settings): number => Math.max(FEWEST_MAX_CALLS, maxSteps * CALLS_PER_STEP);

export const RESULT_FIELDS = { text: "string", images: "list", isError: "boolean" } as const;

export function asResult(returned: unknown): ToolResult {
  if (typeof returned === "string") return { text: returned };
  return { text: "", ...asPatch<ToolResult>(returned, RESULT_FIELDS) };
}

export const isSameResult = (a: ToolResult, b: ToolResult): boolean =>
  a.text === b.text && !a.isError === !b.isError && Bun.deepEquals(a.images ?? [], b.images ?? []);

/** What has been approved must not change on its way to the tool. */
export const frozen = (call: ToolCall): ToolCall =>
  Object.freeze({ ...call, arguments: deepFreeze(copyJson(call.arguments)) });

export const STOP_FIELDS = { deny: "string", result: "object", held: "string" } as const;
export type StopPatch = { deny: string; result: ToolResult; held: string };

export function intervene({ interventions }: RunContext, { name }: Plugin, action: Intervention["action"]): void {
  interventions?.push({ name, action });
}

/** A plugin's hook on the way to the tool. A failure there denies the call, so it counts as that plugin's denial. */
export async function runGate<T>(
  context: RunContext,
  plugin: Plugin,
  hook: keyof Plugin,
  invoke: (ctx: Context) => Promise<T>,
): Promise<T | undefined> {
  try {
    const answer = await runHook(context, plugin, hook, invoke);
    if (isObject(answer) && ("deny" in answer || "result" in answer))
      intervene(context, plugin, "deny" in answer ? "denied" : "answered");
    return answer;
  } catch (error) {
    if (!context.run.signal.aborted) intervene(context, plugin, "denied");
    throw error;
  }
}

export function asStop({ deny, result, held = "plugin" }: Partial<StopPatch>): Stop | undefined {
  if (deny !== undefined) return { deny, held: "forbidden" };
  return result && { result: asResult(result), held };
}

/** Settles a call's arguments: they are coerced, changed by hooks, and validated. */
export async function prepare(context: RunContext, call: ToolCall): Promise<Stop | undefined> {
  if (context.settings.uses("coercion")) coerceCall(context, call);
  for (const plugin of context.plugins) {
    const stop = await runGate(context, plugin, "beforeToolCall", async (ctx) => {
      const before = canonicalJson(call.arguments);
      const fields = { ...STOP_FIELDS, arguments: "object", preview: "string", lines: "object" } as const;
      type Patch = StopPatch & Pick<ToolCall, "arguments" | "preview" | "lines">;
      const patch = asPatch<Patch>(await plugin.beforeToolCall?.(call, ctx), fields);
      // What is checked and approved must be exactly what goes over the wire.
      call.arguments = copyJson(patch.arguments ?? call.arguments);
      if (canonicalJson(call.arguments) !== before) intervene(context, plugin, "changed-arguments");
      if (patch.preview) call.preview = patch.preview;
      if (patch.lines) call.lines = patch.lines;
      return asStop(patch);
    });
    if (stop) return stop;
  }
  if (!call.caller && ++context.run.attempts > maxCalls(context.settings))
    return { result: { text: "Not run: there have been too many calls.", isError: true }, held: "limit" };
  return checkArguments(context, call);
}

function coerceCall({ run }: RunContext, call: ToolCall): void {
  const written = call.arguments;
  call.arguments = coerceArguments(written, call.inputSchema);
  const isChanged = (key: string): boolean => canonicalJson(written[key]) !== canonicalJson(call.arguments[key]);
  const changed = Object.keys(written).filter(isChanged);
  if (changed.length > 0)
    run.notice("arguments_coerced", `Made to fit the schema of ${call.tool}: ${changed.join(", ")}.`);
}

function checkArguments({ run }: RunContext, call: ToolCall): Stop | undefined {
  try {
    const faults = findFaults(call.inputSchema, call.arguments);
    if (faults.length === 0) return undefined;
    const text = [`Invalid arguments for ${call.tool}:`, ...faults, "Correct them and call it again."].join("\n");
    return { result: { text, isError: true }, held: "invalid" };
  } catch (error) {
    const reason = messageOf(error).split("\n")[0];
    run.notice("schema_unusable", `Only the server can check the arguments of ${call.server}/${call.tool}: ${reason}`);
    return undefined;
  }
}
