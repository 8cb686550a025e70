// The one way in which a user's file is written: only its bytes change, and a kill leaves it old or new.
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { type FileLock, tryLock } from "#plugin-api";
import { type Content, writeDraft } from "./drafts.ts";
import { CAN_COPY_ATTRIBUTES, type Metadata, metadataOf, setMetadata } from "./metadata.ts";
import { realPath } from "./real-path.ts";

const LOCK_WAIT_SECONDS = 20;

/** Copies stdin over stdout. What grows the file goes first, so that a full disk leaves it as it was. */
const OVERWRITE = `
const fs = require("fs");
const [size, oldSize] = [0, 1].map((file) => fs.fstatSync(file).size);
const buffer = Buffer.alloc(2 ** 20);
function copy(at, end) {
  while (at < end) at += fs.writeSync(1, buffer, 0, fs.readSync(0, buffer, 0, Math.min(buffer.length, end - at), at), at);
}
try {
  copy(oldSize, size);
} catch (error) {
  fs.ftruncateSync(1, oldSize);
  fs.writeSync(2, error.message);
  process.exit(1);
}
copy(0, Math.min(size, oldSize));
fs.ftruncateSync(1, size);
fs.fsyncSync(1);`;

/** Opens a file for writing, which takes the right to, and waits until no other process is writing it. */
export function lockForWriting(path: string): FileLock {
  for (const end = Date.now() + LOCK_WAIT_SECONDS * 1000; Date.now() < end; Bun.sleepSync(2)) {
    const lock = tryLock(path, "r+");
    // The writer before may have put another file in its place.
    if (lock && fstatSync(lock.file).ino === statSync(path, { throwIfNoEntry: false })?.ino) return lock;
    lock?.[Symbol.dispose]();
  }
  throw new Error(`Another program has kept ${path} locked for ${LOCK_WAIT_SECONDS} seconds.`);
}

/** Such a write cannot be made in one step. So a process of its own makes it, which outlives a kill of this one, lock in hand. */
function overwrite(path: string, file: number, draft: string): void {
  using stack = new DisposableStack();
  const source = stack.adopt(openSync(draft, "r"), closeSync);
  rmSync(draft);
  const { success, stderr } = Bun.spawnSync([process.execPath, "--eval", OVERWRITE], {
    // Away from any bunfig.toml that could preload code.
    cwd: parse(path).root,
    env: { BUN_BE_BUN: "1" },
    stdio: [source, file, "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  if (!success) throw new Error(`Cannot write ${path}: ${stderr}`);
}

function draftFolderFor(path: string): string {
  try {
    accessSync(dirname(path), constants.W_OK);
    return dirname(path);
  } catch {
    return process.getBuiltinModule("node:os").tmpdir();
  }
}

/** Not where the file is a mount of its own, as in a container. */
function canRename(draft: string, path: string): boolean {
  try {
    renameSync(draft, path);
    return true;
  } catch {
    return false;
  }
}

/** `changed` is the metadata that is not to stay. Gives false if some of that could not be set. */
export function writeWhole(
  given: string,
  content: Content | ((old: Buffer) => Content),
  changed: Metadata = {},
): boolean {
  const path = existsSync(given) ? realPath(given) : undefined;
  using lock = path === undefined ? undefined : lockForWriting(path);
  const bytes = typeof content === "function" ? content(readFileSync(lock?.file ?? given)) : content;
  const draft = writeDraft(
    path ? join(draftFolderFor(path), basename(path)) : given,
    bytes,
    lock || changed.mode !== undefined ? 0o600 : undefined,
  );
  try {
    if (!lock || !path) {
      const isSet = setMetadata(draft, changed);
      renameSync(draft, given);
      return isSet;
    }
    const stats = fstatSync(lock.file);
    const wanted = { ...metadataOf(path, stats), mtimeMs: undefined, ...changed };
    // A new file takes its place only if nothing can tell the two apart.
    if (CAN_COPY_ATTRIBUTES && stats.nlink === 1 && setMetadata(draft, wanted) && canRename(draft, path)) return true;
    overwrite(path, lock.file, draft);
    return setMetadata(path, changed);
  } finally {
    rmSync(draft, { force: true });
  }
}
