// SQLite files are copied and put back through SQLite's own backup, which respects its locks and its log.
import { closeSync, mkdirSync, mkdtempSync, openSync, readSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stateFolder } from "#plugin-api";

export const SIDE_FILES = ["-wal", "-shm", "-journal"];

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;
/** The parts of the header that a backup rewrites: the journal mode, the change counters and the library's version. */
const COUNTERS = [
  [18, 20],
  [24, 32],
  [40, 44],
  [92, 100],
];
const BUSY_MS = 5000;

export const isDatabaseHeader = (bytes: Buffer): boolean =>
  bytes.length >= HEADER_BYTES && bytes.toString("latin1", 0, MAGIC.length) === MAGIC;

export const withoutCounters = (opening: Buffer): Buffer =>
  COUNTERS.reduce((bytes, [start, end]) => bytes.fill(0, start, end), Buffer.from(opening));

export function isDatabase(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    using stack = new DisposableStack();
    const header = Buffer.alloc(HEADER_BYTES);
    readSync(stack.adopt(openSync(path, "r"), closeSync), header);
    return isDatabaseHeader(header);
  } catch {
    return false;
  }
}

export const hasLog = (path: string): boolean =>
  ["-wal", "-journal"].some((ending) => Bun.file(path + ending).size > 0) && isDatabase(path);

async function copy(from: string | URL, to: string): Promise<void> {
  const { backup, DatabaseSync } = process.getBuiltinModule("node:sqlite");
  for (const end = Date.now() + BUSY_MS; ; await Bun.sleep(50)) {
    using source = new DatabaseSync(from, { readOnly: true, timeout: BUSY_MS });
    try {
      // In one step, since another program's write would start it anew.
      return void (await backup(source, to, { rate: 2 ** 31 - 1 }));
    } catch (error) {
      // A busy destination comes with no code of its own.
      const isBusy = /not an error|locked/.test(String(error));
      if (!isBusy || Date.now() > end) throw isBusy ? new Error("another program is writing to that database") : error;
    }
  }
}

/** Hands `read` a backup, which is then removed. */
export async function withBackup<T>(path: string, read: (backup: string) => T): Promise<T> {
  // In the store, so that what a kill leaves behind is private, and expires.
  const store = join(stateFolder(), "undo");
  mkdirSync(store, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(store, "backup-"));
  try {
    await copy(path, join(folder, "database"));
    return read(join(folder, "database"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** In one transaction, so that a program which has the database open sees it old or new. */
export const restoreDatabase = (backup: string, path: string): Promise<void> =>
  copy(new URL(`${pathToFileURL(backup)}?immutable=1`), path);
