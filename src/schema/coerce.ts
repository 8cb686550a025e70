import { ExactNumber, isObject, type JsonObject, parseJson } from "../base/json.ts";
import { onlyLookalike } from "../base/text.ts";
import { type NormalSchema, normalizeArguments, typeOfValue } from "./normalize.ts";

const WRAPPER_KEYS = new Set(["arguments", "parameters", "properties", "args"]);
/** How models spell "no value" in a string. */
const NOTHING = /^\s*(null|NULL|Null|None|nil|undefined)\s*$/;

function fits(value: unknown, { types, anyOf }: NormalSchema): boolean {
  if (anyOf) return anyOf.some((branch) => fits(value, branch));
  const type = typeOfValue(value);
  return types.length === 0 || types.includes(type) || (type === "integer" && types.includes("number"));
}

const isListedItem = (value: unknown, { items }: NormalSchema): boolean => items?.enum?.includes(value) === true;

/** What else the value may have meant, with nothing lost. "007" is no number, since 7 is not the same text. */
function readings(value: unknown, normal: NormalSchema): unknown[] {
  if (typeof value === "string") {
    if (NOTHING.test(value) && !isListedItem(value, normal)) return [null];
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

/** Gives the value the types that its schema asks for, where that loses nothing. */
export function coerce(given: unknown, normal: NormalSchema): unknown {
  const reading = fits(given, normal) ? undefined : readings(given, normal).find((other) => fits(other, normal));
  const value = reading === undefined ? given : reading;
  if (normal.anyOf) {
    const [branch, ...others] = normal.anyOf.filter((branch) => fits(value, branch));
    return branch && others.length === 0 ? coerce(value, branch) : value;
  }
  if (!fits(value, normal)) return value;
  if (typeof value === "string" && normal.enum && !normal.enum.includes(value)) {
    return (
      onlyLookalike(
        value,
        normal.enum.filter((option) => typeof option === "string"),
      ) ?? value
    );
  }
  const { items } = normal;
  if (Array.isArray(value)) return items ? value.map((item) => coerce(item, items)) : value;
  return isObject(value) ? coerceObject(value, normal) : value;
}

function coerceObject(object: JsonObject, { properties = {}, required, others }: NormalSchema): JsonObject {
  const missing = Object.keys(properties).filter((key) => !Object.hasOwn(object, key));
  const entries = Object.entries(object).flatMap(([written, value]): [string, unknown][] => {
    const isListed = Object.hasOwn(properties, written);
    const meant = isListed || others ? undefined : onlyLookalike(written, missing);
    if (meant !== undefined) missing.splice(missing.indexOf(meant), 1);
    const key = meant ?? written;
    const normal = isListed || meant !== undefined ? properties[key] : others;
    if (!normal) return [[key, value]];
    const meantValue = coerce(value, normal);
    const isNothing = value === null || value === "" || (typeof value === "string" && NOTHING.test(value));
    const isOption = !normal.enum || normal.enum.includes(meantValue);
    const isLeftOut = isNothing && !required.includes(key) && !(fits(value, normal) && isOption);
    return isLeftOut && !isListedItem(value, normal) ? [] : [[key, meantValue]];
  });
  return Object.fromEntries(entries);
}

export function coerceArguments(args: JsonObject, schema: JsonObject): JsonObject {
  const normal = normalizeArguments(schema);
  const [keys, listed] = [Object.keys(args), Object.keys(normal.properties ?? {})];
  const key = keys.find((one) => WRAPPER_KEYS.has(one));
  // What stands beside a wrapper, such as a label, is no argument of the tool either.
  const isWrapped = key && listed.length > 0 && keys.every((one) => !onlyLookalike(one, listed));
  const inner = isWrapped ? coerce(args[key], normal) : undefined;
  return isObject(inner) ? inner : coerceObject(args, normal);
}
