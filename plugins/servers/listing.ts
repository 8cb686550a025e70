// How the listing tools of the servers for files, SQL and git are known and read.
import { type Context, type Tool, wordsOf } from "#plugin-api";
import { requiredOf } from "../lib/local-files.ts";
import { nameFieldsIn } from "../lib/named.ts";

export const MOST_NAMES = 40;
/** So many of the things in a listing are looked into. */
export const MOST_FOLLOWED = 8;
export const LONGEST_TEXT = 400;

const PLACE = /^(path|dir(ectory)?|folder|repo(sitory)?_?(path|dir))$/i;

export const placeOf = ({ inputSchema }: Tool): string | undefined =>
  Object.keys(inputSchema.properties ?? {}).find((key) => PLACE.test(key));

export const isAbout = (tool: Tool, noun: RegExp): boolean => noun.test(wordsOf(tool.tool).at(-1) ?? "");

export const isGuided = (ctx: Context): boolean => ctx.toolMode === "guided";

/** The server's reads that list or describe, take one argument at most, and would run unasked. */
export const listersOf = (server: string, ctx: Context): Tool[] =>
  ctx.tools.filter(
    (tool) =>
      tool.server === server &&
      tool.effect === "read" &&
      wordsOf(tool.tool).some((word) => /^(list|ls|tree|describe|status|log)$/.test(word)) &&
      requiredOf(tool).length <= 1 &&
      ctx.runsAtOnce(tool),
  );

export function joined(names: string[]): string {
  const more = names.length > MOST_NAMES ? `, and ${names.length - MOST_NAMES} more` : "";
  return names.slice(0, MOST_NAMES).join(", ") + more || "none";
}

/** The names in a listing: the `name` fields of data, or else its lines. A folder's ends with a slash. */
export function namesIn(text: string): string[] {
  const fields = nameFieldsIn(text);
  const lines = text.split("\n").map((line) =>
    line
      .trim()
      .replace(/^\[DIR\] (.*)/i, "$1/")
      .replace(/^\[FILE\] /i, ""),
  );
  return (fields.length > 0 ? fields : lines).filter(
    (name) => name && !name.startsWith(".") && !/^(\[|node_modules)/.test(name),
  );
}
