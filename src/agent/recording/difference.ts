import { canonicalJson, isObject, type JsonObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";

const BEFORE = 30;
const SHOWN = 110;

function excerpts(recorded: unknown, now: unknown): string[] {
  if (typeof recorded !== "string" || typeof now !== "string")
    return [recorded, now].map((value) => (value === undefined ? "nothing" : shorten(JSON.stringify(value), SHOWN)));
  let same = 0;
  while (same < now.length && recorded[same] === now[same]) same++;
  const from = Math.max(0, same - BEFORE);
  return [recorded, now].map((text) => JSON.stringify((from > 0 ? "…" : "") + shorten(text.slice(from), SHOWN)));
}

/** Where two JSON values first differ, and what each has there. Gives nothing if they are equal. */
export function describeDifference(recorded: unknown, now: unknown, path = ""): string | undefined {
  const areLists = Array.isArray(recorded) && Array.isArray(now);
  if (areLists || (isObject(recorded) && isObject(now))) {
    const [before, after] = [recorded, now] as [JsonObject, JsonObject];
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const found = describeDifference(
        before[key],
        after[key],
        areLists ? `${path}[${key}]` : path ? `${path}.${key}` : key,
      );
      if (found) return found;
    }
    return undefined;
  }
  if (canonicalJson(recorded) === canonicalJson(now)) return undefined;
  const [was, is] = excerpts(recorded, now);
  return `in ${path}\nrecorded: ${was}\nnow:      ${is}`;
}
