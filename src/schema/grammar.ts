import { type JsonObject, mapValues } from "../base/json.ts";
import type { NormalSchema } from "./normalize.ts";

/** Ollama cuts a larger grammar off, and then cannot load it. */
const MAX_CHARACTERS = 6000;
const MAX_ENFORCED_ITEMS = 32;
const FULL_DEPTH = 8;
/** To Ollama, `{}` means any object, not any value. */
const ANY_TYPE = ["string", "number", "boolean", "null", "array", "object"];

const smallCount = (count: unknown): unknown =>
  Number.isInteger(count) && Number(count) >= 0 && Number(count) <= MAX_ENFORCED_ITEMS ? count : undefined;

function ofType(normal: NormalSchema, type: string, depth: number): JsonObject {
  const { items, properties, required, others, keywords } = normal;
  if (depth > 0 && type === "array" && items) {
    const [minItems, maxItems] = [keywords.minItems, keywords.maxItems].map(smallCount);
    const counts = Number(minItems) > Number(maxItems) ? {} : { minItems, maxItems };
    return { type, items: grammarOf(items, depth - 1), ...counts };
  }
  if (depth > 0 && type === "object" && (properties || others)) {
    const additionalProperties = others && grammarOf(others, depth - 1);
    const inner = mapValues(properties ?? {}, (property) => grammarOf(property, depth - 1));
    return { type, properties: inner, required, additionalProperties };
  }
  return { type };
}

/**
 * A schema that Ollama can safely make a grammar of. `$ref`, `pattern`, `format` and long counts can crash it or use up
 * its memory, so they are left to validation.
 */
export function grammarOf(normal: NormalSchema, depth: number): JsonObject {
  if (normal.enum && (depth > 0 || normal.enum.length <= MAX_ENFORCED_ITEMS)) return { enum: normal.enum };
  if (normal.anyOf && depth > 0) return { anyOf: normal.anyOf.map((branch) => grammarOf(branch, depth - 1)) };
  const branches = (normal.types.length > 0 ? normal.types : ANY_TYPE).map((type) => ofType(normal, type, depth));
  return branches.length > 1 ? { anyOf: branches } : (branches[0] as JsonObject);
}

/** The deepest grammar that is small enough. */
export function boundedGrammar(build: (depth: number) => JsonObject): JsonObject {
  for (let depth = FULL_DEPTH; depth > 0; depth--) {
    const grammar = build(depth);
    if (JSON.stringify(grammar).length <= MAX_CHARACTERS) return grammar;
  }
  return build(0);
}
