import { join } from "node:path";
import { ignoredBelow } from "../../../plugins/lib/ignored-files.ts";
import { Fence } from "../../../plugins/tools/files/fence.ts";
import { AgentError } from "../../base/errors.ts";
import { counted, firstOf } from "../../base/text.ts";
import type { Attachment } from "../../core/messages.ts";
import type { FileReading } from "../../input/file-reading.ts";
import { kindOfFile, readPath } from "../../input/files.ts";

const MOST_NAMED = 5;

const listed = (names: string[]): string => firstOf(names, MOST_NAMED);

/** A large video must not use up `--max-input` before it is found to be no text. */
async function textsOf(path: string, reading: FileReading): Promise<Attachment[]> {
  const kind = await kindOfFile(Bun.file(path), path, reading).catch(() => undefined);
  if (!kind || (kind.isBinary && !kind.isConvertible)) return [];
  const parts = await readPath(path, reading).catch((error) => {
    if (!(error instanceof AgentError && error.code === "input")) throw error;
    reading.notice("input_skipped", error.message);
    return [];
  });
  return parts.filter(({ images }) => !images);
}

/** The files below a folder that `--dir` would search. What cannot be read is named, and stops nothing. */
export async function readFolder(folder: string, reading: FileReading): Promise<[path: string, parts: Attachment[]][]> {
  const fence = Fence.around([folder], false);
  const files: [string, Attachment[]][] = [];
  const [skipped, ignored]: [string[], string[]] = [[], []];
  const pathOf = (real: string): string => join(folder, fence.display(real));
  for await (const real of fence.walk(fence.roots[0] as string, (path) => ignored.push(pathOf(path)))) {
    const path = pathOf(real);
    if (Bun.file(path).size === 0) continue;
    const parts = await textsOf(path, reading);
    if (parts.length > 0) files.push([path, parts]);
    else skipped.push(path);
  }
  if (files.length === 0)
    throw new AgentError(
      "input",
      `${folder} holds no text to read${skipped.length > 0 ? `, only: ${listed(skipped)}` : ""}. Dotfiles, key files and what git ignores are left out.`,
    );
  if (ignored.length > 0) reading.notice("input_ignored", `Left out, since git ignores it: ${listed(ignored)}`);
  if (skipped.length > 0)
    reading.notice(
      "input_skipped",
      `${folder} has ${counted(skipped.length, "file")} with no text that can be read: ${listed(skipped)}`,
    );
  return files;
}

/** What a release took of a folder, by which its stored batches know it. 0.2.0 heeded no ignore file, and read only texts and PDFs. */
export async function readFolderAsIn(
  release: "0.2.0" | "0.3.0",
  folder: string,
  reading: FileReading,
): Promise<Attachment[]> {
  const fence = Fence.around([folder], false);
  const root = fence.roots[0] as string;
  const all: Attachment[] = [];
  for await (const real of fence.walk(root, undefined, release === "0.2.0" ? () => false : ignoredBelow(root, false))) {
    const path = join(folder, fence.display(real));
    const start = await Bun.file(path)
      .slice(0, 4096)
      .text()
      .catch(() => "");
    if (start && (release !== "0.2.0" || start.startsWith("%PDF-") || !start.includes("\0")))
      all.push(...(await textsOf(path, reading)));
  }
  return all;
}
