import { ExactNumber, isObject, type JsonObject, parseJson } from "../json.ts";
import { onlyLookalike } from "../text.ts";
import { argumentsShape, type Shape, typeOfValue } from "./shape.ts";

const WRAPPER_KEYS = new Set(["arguments", "parameters", "properties", "args"]);
/** How models spell "no value" in a string. */
const NOTHING = /^\s*(null|NULL|Null|None|nil|undefined)\s*$/;

function fits(value: unknown, { types, anyOf }: Shape): boolean {
  if (anyOf) return anyOf.some((branch) => fits(value, branch));
  const type = typeOfValue(value);
  return types.length === 0 || types.includes(type) || (type === "integer" && types.includes("number"));
}

const isListedItem = (value: unknown, { items }: Shape): boolean => items?.enum?.includes(value) === true;

/** What else the value may have meant, with nothing lost. "007" is no number, since 7 is not the same text. */
function readings(value: unknown, shape: Shape): unknown[] {
  if (typeof value === "string") {
    if (NOTHING.test(value) && !isListedItem(value, shape)) return [null];
    const json = /^\s*(true|false)\s*$/i.test(value) ? value.toLowerCase() : value;
    const held = parseJson(json);
    // A list in a string that does not parse is a mistake, not a list of one.
    if (held === undefined) return /^\s*\[|,/.test(value) ? [] : [[value]];
    return [held, [value]];
  }
  if (Array.isArray(value)) return value.length === 1 ? [value[0]] : [];
  if (value === null) return [];
  // A fraction may have been written 3.10, which is another text than 3.1.
  const isSameAsText = typeof value === "boolean" || Number.isSafeInteger(value) || value instanceof ExactNumber;
  return isSameAsText ? [String(value), [value]] : [[value]];
}

/** Gives the value the types that its shape asks for, where that loses nothing. */
export function coerce(given: unknown, shape: Shape): unknown {
  const reading = fits(given, shape) ? undefined : readings(given, shape).find((other) => fits(other, shape));
  const value = reading === undefined ? given : reading;
  if (shape.anyOf) {
    const [branch, ...others] = shape.anyOf.filter((branch) => fits(value, branch));
    return branch && others.length === 0 ? coerce(value, branch) : value;
  }
  if (!fits(value, shape)) return value;
  if (typeof value === "string" && shape.enum && !shape.enum.includes(value)) {
    return (
      onlyLookalike(
        value,
        shape.enum.filter((option) => typeof option === "string"),
      ) ?? value
    );
  }
  const { items } = shape;
  if (Array.isArray(value)) return items ? value.map((item) => coerce(item, items)) : value;
  return isObject(value) ? coerceObject(value, shape) : value;
}

function coerceObject(object: JsonObject, { properties = {}, required, others }: Shape): JsonObject {
  const missing = Object.keys(properties).filter((key) => !Object.hasOwn(object, key));
  const entries = Object.entries(object).flatMap(([written, value]): [string, unknown][] => {
    const isListed = Object.hasOwn(properties, written);
    const meant = isListed || others ? undefined : onlyLookalike(written, missing);
    if (meant !== undefined) missing.splice(missing.indexOf(meant), 1);
    const key = meant ?? written;
    const shape = isListed || meant !== undefined ? properties[key] : others;
    if (!shape) return [[key, value]];
    const meantValue = coerce(value, shape);
    const isNothing = value === null || value === "" || (typeof value === "string" && NOTHING.test(value));
    const isOption = !shape.enum || shape.enum.includes(meantValue);
    const isLeftOut = isNothing && !required.includes(key) && !(fits(value, shape) && isOption);
    return isLeftOut && !isListedItem(value, shape) ? [] : [[key, meantValue]];
  });
  return Object.fromEntries(entries);
}

export function coerceArguments(args: JsonObject, schema: JsonObject): JsonObject {
  const shape = argumentsShape(schema);
  const [key = "", ...others] = Object.keys(args);
  const listed = Object.keys(shape.properties ?? {});
  const isWrapped = others.length === 0 && WRAPPER_KEYS.has(key) && listed.length > 0 && !listed.includes(key);
  const inner = isWrapped ? coerce(args[key], shape) : undefined;
  return isObject(inner) ? inner : coerceObject(args, shape);
}
