// The SDKs read replies with `JSON.parse`, which rounds. A long number passes through them as a marked string.
import { ExactNumber, isObject, MAY_LOSE_DIGITS, mapValues, numberFrom, requireShallow } from "../base/json.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/** Random, so that no text can pass for a number. It is made when the first long number comes. */
let mark: string | undefined;

/** Takes whole lines. Digits that stand where no JSON value can, as in the address that an SSE server sends, are left. */
export function markLongNumbers(json: string): string {
  if (!MAY_LOSE_DIGITS.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token, at: number) => {
    if (token.startsWith('"') || !(numberFrom(token) instanceof ExactNumber)) return token;
    if (/[^\s:,[]/.test(json[at - 1] ?? "")) return token;
    mark ??= crypto.randomUUID();
    return `"${mark}${token}"`;
  });
}

function restore(value: unknown): unknown {
  if (typeof value === "string") return mark && value.startsWith(mark) ? numberFrom(value.slice(mark.length)) : value;
  if (Array.isArray(value)) return value.map(restore);
  return isObject(value) ? mapValues(value, restore) : value;
}

/** Gives what `readJson` would have made of the text, and throws `TooDeep` as it would. */
export function restoreLongNumbers<T>(parsed: T): T {
  requireShallow(parsed);
  return mark ? (restore(parsed) as T) : parsed;
}
