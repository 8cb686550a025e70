import { type JsonObject, mapValues } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { type NormalSchema, normalizeArguments } from "./normalize.ts";

const LIMIT_WORDS: Record<string, string> = {
  minimum: "at least #",
  maximum: "at most #",
  exclusiveMinimum: "more than #",
  exclusiveMaximum: "less than #",
  multipleOf: "a multiple of #",
  minLength: "at least # characters",
  maxLength: "at most # characters",
  minItems: "at least # items",
  maxItems: "at most # items",
  format: "format: #",
  pattern: "pattern: #",
};

/** Spelled out, since some templates fail on a property without a type. */
const ANY_TYPE = ["string", "number", "boolean", "array", "object"];

/** Generators write the limits of a number's own type, which tell a model nothing. */
const saysSomething = (limit: unknown): boolean =>
  typeof limit === "string" || (typeof limit === "number" && Math.abs(limit) < Number.MAX_SAFE_INTEGER);

/** The description, with the limits and the default that Ollama would drop. */
export function describeSchema({ description = "", keywords }: NormalSchema): string {
  const notes = Object.entries(LIMIT_WORDS)
    .filter(([keyword]) => saysSomething(keywords[keyword]))
    .map(([keyword, words]) => words.replace("#", () => shorten(String(keywords[keyword]), 80)));
  if (keywords.default !== undefined && keywords.default !== null && !/default/i.test(description)) {
    notes.push(`default: ${shorten(JSON.stringify(keywords.default), 80)}`);
  }
  return notes.length > 0 ? `${description} (${notes.join(", ")})`.trim() : description;
}

function lower(normal: NormalSchema): JsonObject {
  const { anyOf, items, properties, required } = normal;
  // A model that is told of null uses it where it should leave the argument out.
  const named = normal.types.filter((type) => type !== "null" || normal.types.length === 1);
  const [type, ...others] = named.length > 0 ? named : ANY_TYPE;
  return {
    type: anyOf ? undefined : others.length > 0 ? [type, ...others] : type,
    description: describeSchema(normal) || undefined,
    enum: normal.enum,
    anyOf: anyOf?.map(lower),
    items: items && lower(items),
    properties: properties && mapValues(properties, lower),
    required: required.length > 0 ? required : undefined,
  };
}

/** A tool's parameters in only the keywords that Ollama passes on to a model. */
export function lowerParameters(schema: JsonObject): JsonObject {
  const { properties = {}, required } = lower(normalizeArguments(schema));
  return { type: "object", properties, required };
}
