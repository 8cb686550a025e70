import { seekApproval } from "./approval.ts";
import { messageOf } from "./errors.ts";
import { runHook } from "./hooks.ts";
import type { JsonObject } from "./json.ts";
import { canonicalJson, copyJson } from "./json.ts";
import type { Denial } from "./plugin.ts";
import type { Progress } from "./progress.ts";
import { coerceArguments } from "./schema/coerce.ts";
import { findFaults } from "./schema/validate.ts";
import { asPatch } from "./shapes.ts";
import type { Task } from "./task.ts";
import type { ToolCall, ToolResult } from "./tools.ts";

/** Why a call is not made: it was denied, or it already has its result. */
export type Stop = Denial | { result: ToolResult; isMalformed?: boolean };

const RESULT_FIELDS = { text: "string", images: "list", isError: "boolean" } as const;

export function asResult(returned: unknown): ToolResult {
  if (typeof returned === "string") return { text: returned };
  return { text: "", ...asPatch<ToolResult>(returned, RESULT_FIELDS) };
}

/** Takes a call through everything that comes before it runs. Hooks may change its arguments. */
export async function admit(task: Task, call: ToolCall, progress?: Progress): Promise<Stop | undefined> {
  if (task.settings.uses("coercion")) coerceCall(task, call);
  for (const plugin of task.plugins) {
    const patch = await runHook(task, plugin, "beforeToolCall", async (ctx) => {
      const fields = { arguments: "object", deny: "string", result: "object" } as const;
      type Patch = { arguments: JsonObject; deny: string; result: ToolResult };
      const patch = asPatch<Patch>(await plugin.beforeToolCall?.(call, ctx), fields);
      // What is checked and approved must be exactly what goes over the wire.
      call.arguments = copyJson(patch.arguments ?? call.arguments);
      return { deny: patch.deny, result: patch.result && asResult(patch.result) };
    });
    if (patch?.deny !== undefined) return { deny: patch.deny };
    if (patch?.result) return { result: patch.result };
  }
  const heldBack = progress?.holdBack(call);
  if (heldBack) return { result: heldBack };
  const stop = checkArguments(task, call) ?? (await seekApproval(task, call, progress?.concernAbout(call)));
  if (!stop) progress?.admitted(call);
  return stop;
}

function coerceCall({ run }: Task, call: ToolCall): void {
  const written = call.arguments;
  call.arguments = coerceArguments(written, call.inputSchema);
  const isChanged = (key: string): boolean => canonicalJson(written[key]) !== canonicalJson(call.arguments[key]);
  const changed = Object.keys(written).filter(isChanged);
  if (changed.length > 0)
    run.notice("arguments_coerced", `Made to fit the schema of ${call.tool}: ${changed.join(", ")}.`);
}

function checkArguments({ run }: Task, call: ToolCall): Stop | undefined {
  try {
    const faults = findFaults(call.inputSchema, call.arguments);
    if (faults.length === 0) return undefined;
    const text = [`Invalid arguments for ${call.tool}:`, ...faults, "Correct them and call it again."].join("\n");
    return { result: { text, isError: true }, isMalformed: true };
  } catch (error) {
    const reason = messageOf(error).split("\n")[0];
    run.notice("schema_unusable", `Only the server can check the arguments of ${call.server}/${call.tool}: ${reason}`);
    return undefined;
  }
}

/** Takes a result through every `afterToolCall`. */
export async function review(task: Task, call: ToolCall, raw: ToolResult): Promise<ToolResult> {
  let result = raw;
  for (const plugin of task.plugins) {
    const patch = await runHook(task, plugin, "afterToolCall", async (ctx) =>
      asPatch<ToolResult>(await plugin.afterToolCall?.(result, call, ctx), RESULT_FIELDS),
    );
    result = { ...result, ...patch };
  }
  return result;
}
