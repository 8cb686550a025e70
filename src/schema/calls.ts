// The one grammar for calls. It always has a way to make none, unless a plugin such as `--require-tool` demands one.
import type { JsonObject } from "../base/json.ts";
import { grammarOf } from "./grammar.ts";
import { normalizeArguments } from "./normalize.ts";

interface Callable {
  name: string;
  inputSchema: JsonObject;
}

const MOST_CALLS = 16;

export const objectOf = (properties: JsonObject): JsonObject => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});

/**
 * The forms of one call. Where the tools are too many for their arguments, those are left to validation. Some servers
 * sort the keys, and `arguments` would then be written before the name.
 */
export const callForms = (tools: Callable[], depth: number): JsonObject[] =>
  depth > 0
    ? tools.map(({ name, inputSchema }) =>
        objectOf({ name: { enum: [name] }, parameters: grammarOf(normalizeArguments(inputSchema), depth) }),
      )
    : [objectOf({ name: { enum: tools.map(({ name }) => name) }, parameters: { type: "object" } })];

/** The empty list means that no tool fits. */
export const callsGrammar = (tools: Callable[], depth: number, mustCall: boolean): JsonObject => ({
  type: "array",
  items: { anyOf: callForms(tools, depth) },
  minItems: mustCall ? 1 : 0,
  maxItems: MOST_CALLS,
});
