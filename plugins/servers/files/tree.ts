import type { Context, Tool } from "#plugin-api";
import { tryCall } from "../../lib/reads.ts";
import { namesIn, placeOf } from "../listing.ts";

/** What has been seen of one server's files. A folder's path ends with a slash. */
export interface Tree {
  lister: Tool;
  paths: Set<string>;
  /** The folders whose content is not known. */
  unlisted: Set<string>;
}

/** The paths in a folder, which is "" for the top one and else ends with a slash. */
export async function listFolder(lister: Tool, folder: string, ctx: Context): Promise<string[]> {
  const text = await tryCall(lister, { [placeOf(lister) ?? ""]: folder || "." }, ctx);
  return namesIn(text ?? "")
    .map((name) => (name.startsWith(folder) ? name : folder + name))
    .sort();
}

/** Lists one of a tree's folders, and adds what is in it. */
export async function open({ lister, paths, unlisted }: Tree, folder: string, ctx: Context): Promise<string[]> {
  const inner = await listFolder(lister, folder, ctx);
  unlisted.delete(folder);
  for (const path of inner) paths.add(path);
  for (const path of inner.filter((path) => path.endsWith("/"))) unlisted.add(path);
  return inner;
}
