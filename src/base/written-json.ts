// JSON as a model writes it where no grammar holds it: in a fence, after a sentence, with a trailing comma.
import { parseJson } from "./json.ts";

/** A quote that is never closed takes the rest of the text, so that no scan starts twice. */
const STRING = String.raw`"(?:[^"\\]|\\.)*(?:"|\\?$)`;
const TOKEN = new RegExp(String.raw`${STRING}|'(?:[^'\\]|\\.)*(?:'|\\?$)|[[\]{}()]`, "gs");
const TRAILING_COMMA = new RegExp(String.raw`(${STRING})|,(?=\s*[\]}])`, "gs");

/** At the start of a line, or an object with a key or a list of texts or objects anywhere. */
const OPENS_VALUE = /^[ \t,]*[[{]|\{\s*"|\[\s*["{]/m;

/** The bracketed group at the start of the text, with strings skipped. */
export function leadingGroup(text: string): string | undefined {
  if (!/^[[{(]/.test(text)) return undefined;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ("[{(".includes(token)) depth++;
    else if ("]})".includes(token) && --depth === 0) return text.slice(0, index + 1);
  }
  return undefined;
}

export const withoutTrailingCommas = (json: string): string => json.replace(TRAILING_COMMA, "$1");

/** The one JSON value that a reply holds, as strict JSON. A reply with a second one has none, since that would be lost. */
export function jsonIn(reply: string): string | undefined {
  if (parseJson(reply) !== undefined) return reply.trim();
  const bare = reply.replace(/^[ \t]*```\w*|```[ \t\r]*$/gm, "").trim();
  if (parseJson(bare) !== undefined) return bare;
  const rest = bare.slice(Math.max(0, bare.search(/(?<=^[ \t]{0,8})[[{]/m)));
  const group = leadingGroup(rest);
  if (!group || OPENS_VALUE.test(rest.slice(group.length))) return undefined;
  const json = withoutTrailingCommas(group);
  return parseJson(json) === undefined ? undefined : json;
}
