import { untilAborted } from "../../base/abort.ts";
import { toAgentError } from "../../base/errors.ts";
import { copyJson, type JsonObject, mapValues, objectIn } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";
import type { ModelCall, WrittenCall } from "../messages.ts";
import type { RunContext } from "../run-context.ts";
import { traitsOf } from "../tool-traits.ts";
import type { Tool, ToolCall, ToolResult } from "../tools.ts";

export function resolveName({ toolbox, settings }: RunContext, name: string): string | undefined {
  return (toolbox.find(name) ?? (settings.uses("names") ? toolbox.findLookalike(name) : undefined))?.name;
}

/** The model's call with an id, and under the name of the tool that it meant. */
export function resolveCall(context: RunContext, call: WrittenCall): ModelCall {
  const name = resolveName(context, call.name) ?? call.name;
  if (!context.toolbox.find(call.name) && name !== call.name)
    context.run.notice("name_repaired", `Using ${name} where the model wrote ${call.name}.`);
  return { ...call, id: call.id || context.run.newCallId(), name };
}

/** A lazy server that does not start ends the run, as it would have at the beginning. */
export async function wakeFor({ run, toolbox }: RunContext, { name }: ModelCall): Promise<void> {
  await untilAborted(toolbox.wake(name), run.signal).catch((error) => {
    if (!run.signal.aborted) run.stop(toAgentError(error));
  });
}

/** With the fixed arguments, so that a call which gives one of them another value is invalid. */
function wholeSchemaOf({ inputSchema, profile: { fixed } = { names: [] } }: Tool): JsonObject {
  const constants = fixed && mapValues(fixed, (value) => ({ const: value }));
  return constants
    ? { ...inputSchema, properties: { ...objectIn(inputSchema.properties), ...constants } }
    : inputSchema;
}

export function toToolCall(written: ModelCall, tool: Tool | undefined): ToolCall {
  // Where a schema names no argument, those that were given stand in.
  const inputSchema = { properties: mapValues(written.arguments, () => ({})) };
  const isNamed =
    tool && (tool.inputSchema.properties || tool.profile?.names.length || Object.keys(written.arguments).length === 0);
  const { effect, likelyEffect, roles } = isNamed
    ? tool
    : traitsOf({ description: "", ...tool, name: tool?.tool ?? "", inputSchema });
  return {
    id: written.id,
    server: tool?.server ?? "",
    tool: tool?.tool ?? written.name,
    arguments: copyJson({ ...tool?.profile?.fixed, ...written.arguments }),
    inputSchema: tool ? wholeSchemaOf(tool) : {},
    annotations: Object.freeze(tool?.annotations ?? {}),
    effect,
    likelyEffect,
    roles,
    ...(tool?.profile && { profile: tool.profile }),
  };
}

/** A longer list takes long to read, and the model has it already. */
const MOST_LISTED = 20;

export function unknownTool(name: string, tools: Tool[]): ToolResult {
  const names = tools.map((tool) => tool.name);
  const listed = names.length > MOST_LISTED ? "those that you were given" : names.join(", ") || "none";
  const advice = suggestion(name, names) || ` The tools are: ${listed}.`;
  return { text: `There is no tool named ${name}.${advice}`, isError: true };
}
