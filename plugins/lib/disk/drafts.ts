// A draft is a file's next content, written beside it so that one rename can put it in place.
import { closeSync, existsSync, fsyncSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Pieces let a large file pass through little memory. */
export type Content = string | Uint8Array | Iterable<Uint8Array>;

const DRAFT_NAME = /^\..*\.agent-draft-\d+-(\d+)$/s;

export const isDraft = (name: string): boolean => DRAFT_NAME.test(name);

export const draftOf = (path: string): string =>
  join(dirname(path), `.${basename(path).slice(0, 50)}.agent-draft-${Bun.hash.crc32(path)}-${process.pid}`);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes the drafts that killed processes have left in a folder. */
export function removeDrafts(folder: string): void {
  try {
    for (const name of readdirSync(folder)) {
      const pid = DRAFT_NAME.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) rmSync(join(folder, name));
    }
  } catch {
    // The folder is gone, or is not ours to tidy.
  }
}

/** Gives the draft's path. Where it is to replace a file, a power cut must not leave neither, so its bytes are waited for. */
export function writeDraft(path: string, content: Content, mode?: number): string {
  const draft = draftOf(path);
  rmSync(draft, { force: true });
  const file = openSync(draft, "wx", mode);
  try {
    for (const piece of typeof content === "string" || content instanceof Uint8Array ? [content] : content)
      writeFileSync(file, piece);
    if (existsSync(path)) fsyncSync(file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
  return draft;
}
