import { chmodSync, chownSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { AgentError, type ErrorCode, messageOf } from "../base/errors.ts";

/** "no such file or directory" rather than the runtime's "ENOENT: ..., open '...'". */
export function systemReason(error: unknown): string {
  return getSystemErrorMap().get((error as { errno?: number }).errno ?? 0)?.[1] ?? messageOf(error);
}

export async function readText(path: string, code: ErrorCode): Promise<string> {
  try {
    return await new Blob([await Bun.file(path).arrayBuffer()]).text();
  } catch (error) {
    throw new AgentError(code, `Cannot read ${path}: ${systemReason(error)}.`);
  }
}

export function kindOfPath(path: string): "folder" | "file" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

const draftStart = (path: string): string =>
  `.${basename(path).slice(0, 60)}.agent-draft-${Bun.hash.crc32(basename(path))}-`;

export const draftOf = (path: string): string => join(dirname(path), `${draftStart(path)}${process.pid}`);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Removes what a kill has left beside a file. */
export function removeDrafts(path: string): void {
  const start = draftStart(path);
  for (const name of kindOfPath(dirname(path)) === "folder" ? readdirSync(dirname(path)) : [])
    if (name.startsWith(start) && !isRunning(Number(name.slice(start.length)))) rmSync(join(dirname(path), name));
}

/** Writes a file's next content beside it, and gives that path. */
export function writeDraft(
  path: string,
  content: string | Uint8Array,
  mode?: number,
  owner?: { uid: number; gid: number },
): string {
  const draft = draftOf(path);
  rmSync(draft, { force: true });
  try {
    writeFileSync(draft, content, { mode, flag: "wx", flush: true });
    const { uid, gid } = statSync(draft);
    if (owner && (uid === 0 || uid === owner.uid) && (uid !== owner.uid || gid !== owner.gid))
      chownSync(draft, owner.uid, owner.gid);
    if (mode !== undefined) chmodSync(draft, mode);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  return draft;
}

/**
 * Replaces a file in one step, so that a kill leaves it old or new.
 * @example replaceFile("notes.txt", "milk\n", statSync("notes.txt").mode)
 */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  mode?: number,
  owner?: { uid: number; gid: number },
): void {
  renameSync(writeDraft(path, content, mode, owner), path);
}

/** The same, for a file that its owner alone may read. */
export function writePrivately(path: string, text: string, folderVariable = "XDG_STATE_HOME"): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, text, 0o600);
  } catch (error) {
    throw new AgentError(
      "config",
      `Cannot write ${path}: ${systemReason(error)}. ${folderVariable} moves that folder.`,
    );
  }
}
