// How the servers' own listing tools are known, called and read.
import { type Context, type Tool, wordsOf } from "#plugin-api";

const PLACE = /^(path|dir(ectory)?|folder|repo(sitory)?_?(path|dir))$/i;

export const placeOf = ({ inputSchema }: Tool): string | undefined =>
  Object.keys(inputSchema.properties ?? {}).find((key) => PLACE.test(key));

export const isAbout = (tool: Tool, noun: RegExp): boolean => noun.test(wordsOf(tool.tool).at(-1) ?? "");

/** Gives nothing if the call fails. */
export async function tryCall(tool: Tool, args: Record<string, string>, ctx: Context): Promise<string | undefined> {
  const { status, text } = await ctx.callTool(`${tool.server}/${tool.tool}`, args, {
    quiet: true,
    optional: true,
    whole: true,
  });
  return status === "ok" && ctx.calls.at(-1)?.status === "ok" ? text : undefined;
}

/** The names in a listing: the `name` fields of data, or else its lines. A folder's ends with a slash. */
export function namesIn(text: string): string[] {
  const fields = [...text.matchAll(/["'](?:\w+_)?name["']: ?["']([^"']+)/g)].map(([, name = ""]) => name);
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

/** The paths in a folder, which is "" for the top one and else ends with a slash. */
export async function listFolder(lister: Tool, folder: string, ctx: Context): Promise<string[]> {
  const text = await tryCall(lister, { [placeOf(lister) ?? ""]: folder || "." }, ctx);
  return namesIn(text ?? "")
    .map((name) => (name.startsWith(folder) ? name : folder + name))
    .sort();
}

/** The words of a prompt that have the form of a file's name. */
export const fileNamesIn = (prompt: string): string[] =>
  prompt.match(/(?<![\w./~-])[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_./~-]{1,200}\.[a-z][a-z\d]{0,7}\b/giu) ?? [];
