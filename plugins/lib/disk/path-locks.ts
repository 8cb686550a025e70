// Locks on the names of files and folders, among this user's processes. A folder's lock covers all that is below it.
import { mkdirSync } from "node:fs";
import { join, sep } from "node:path";
import { foldersAbove, kindOfPath, sleep, stateFolder, tryLock } from "#plugin-api";

/** Names share this many empty lock files, so that none need ever be removed. */
const LOCK_FILES = 4096;
/** A folder may be held by a long command, or by the very command that has started this process. */
const FOLDER_WAIT_MS = 10_000;
/** Each lock is an open file. */
const MOST_PATHS = 50;
const LONGEST_PAUSE_MS = 20;

/** All of them or none, so that two waiters cannot block each other. */
function tryAll(exclusive: string[], shared: string[]): Disposable | undefined {
  const folder = join(stateFolder(), "locks");
  const fileOf = (path: string): string => join(folder, String(Bun.hash.crc32(path) % LOCK_FILES));
  const own = new Set(exclusive.map(fileOf));
  using locks = new DisposableStack();
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of own.union(new Set(shared.map(fileOf))))
      if (!locks.use(tryLock(file, "a+", !own.has(file)))) return undefined;
  } catch {
    // Without a state folder there is no lock to wait for. Our own writes still lock the file itself.
  }
  return locks.move();
}

/** Many paths are locked through the folder that holds them all. */
function fewest([first = "", ...others]: string[]): string[] {
  const common =
    others.length >= MOST_PATHS &&
    foldersAbove(first).find((folder) => others.every((path) => path.startsWith(join(folder, sep))));
  return common ? [common] : [first, ...others].slice(0, MOST_PATHS);
}

export async function lockPaths(given: string[], signal: AbortSignal): Promise<Disposable> {
  const paths = fewest(given);
  const files = paths.filter((path) => kindOfPath(path) !== "folder");
  for (const start = Date.now(); ; await sleep(Math.random() * LONGEST_PAUSE_MS, signal)) {
    const locks = Date.now() - start < FOLDER_WAIT_MS ? tryAll(paths, paths.flatMap(foldersAbove)) : tryAll(files, []);
    if (locks) return locks;
  }
}
