// What `--write` adds. Each change is made in one step, so a kill leaves a file old or new.
import { link, lstat, mkdir, rename, rmdir, stat, unlink } from "node:fs/promises";
import { dirname } from "node:path";
import { replaced } from "#plugin-api";
import { replaceFile } from "../../lib/disk/replace-file.ts";
import { decodeFile } from "../../lib/file-encoding.ts";
import type { Fence } from "./fence.ts";

const exists = (path: string): Promise<boolean> =>
  lstat(path).then(
    () => true,
    () => false,
  );

/** In the encoding that it has. A link stays a link. */
async function rewrite(path: string, change: (old: string) => string): Promise<void> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("That is not a regular file.");
  // Root may write any file, but the mode still says that this one is meant to stay.
  if ((stats.mode & 0o222) === 0) throw new Error("That file is read-only.");
  replaceFile(path, (bytes) => {
    const { text, encode } = decodeFile(bytes);
    if (text.includes("\0")) throw new Error("That file is binary, not text.");
    return encode(change(text));
  });
}

export async function writeFile(fence: Fence, given: string, content: string): Promise<string> {
  const path = fence.locateEntry(given);
  if (await exists(path)) await rewrite(fence.locate(given), () => content);
  else {
    await mkdir(dirname(path), { recursive: true });
    replaceFile(path, content);
  }
  return `${given} is written.`;
}

export async function editFile(fence: Fence, given: string, before: string, after: string): Promise<string> {
  await rewrite(fence.locate(given), (old) => {
    const result = replaced(old, before, after);
    if (result.places !== 1) throw new Error(`old_text is in ${result.places} places of the file, and must be in one.`);
    return result.text;
  });
  return `${given} is changed.`;
}

export async function moveFile(fence: Fence, source: string, destination: string): Promise<string> {
  const [from, to] = [fence.locateEntry(source), fence.locateEntry(destination)];
  if (!(await exists(from))) throw new Error(`There is no file ${source}.`);
  if (await exists(to)) throw new Error(`${destination} exists, and a move replaces nothing.`);
  await mkdir(dirname(to), { recursive: true });
  // Unlike a rename, a second name fails if another file has taken the place meanwhile. Not every disk has them.
  const isLinked =
    (await lstat(from)).isFile() &&
    (await link(from, to).then(
      () => true,
      (error) => error.code === "EEXIST" && Promise.reject(error),
    ));
  await (isLinked ? unlink(from) : rename(from, to));
  return `${source} is now ${destination}.`;
}

export async function deleteFile(fence: Fence, given: string): Promise<string> {
  const path = fence.locateEntry(given);
  if (!(await exists(path))) throw new Error(`There is no file ${given}.`);
  await ((await lstat(path)).isDirectory() ? rmdir(path) : unlink(path));
  return `${given} is deleted.`;
}
