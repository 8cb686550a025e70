// A call's checkpoint is on the disk while the call runs, so that after a kill the next process can find out what it did.
import {
  existsSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type FileLock, stateFolder, tryLock } from "#plugin-api";
import { removeDrafts } from "../lib/disk/drafts.ts";
import { lockForWriting } from "../lib/disk/write-whole.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { outcomeOf } from "./outcome.ts";
import type { Entry } from "./scan.ts";
import { StoredRun } from "./store.ts";

interface Saved extends Omit<Checkpoint, "before"> {
  v: 1;
  run: string;
  before: [string, Entry][];
}

/** The file's date is renewed this often, and so tells when its process died. */
const HEARTBEAT_MS = 200;
/** A server or a command may finish its work after that. */
const GRACE_MS = 1200;

const folder = (): string => join(stateFolder(), "calls");

const openCalls = (): string[] => (existsSync(folder()) ? readdirSync(folder()) : []);

const hasOpenCall = (run: string): boolean => openCalls().some((name) => name.startsWith(`${run}-`));

export interface OpenCall extends Disposable {
  /** Its outcome is in the journal. Without this, it is settled later, as after a kill. */
  settled(): void;
}

export function openCall(run: StoredRun, checkpoint: Checkpoint): OpenCall {
  const name = `${run.id}-${checkpoint.line.call}.json`;
  const saved: Saved = { v: 1, run: run.id, ...checkpoint, before: [...checkpoint.before] };
  using stack = new DisposableStack();
  // Locked and whole before any other process can find it.
  const { file } = stack.use(tryLock(run.copies.pathOf(name), "w") as FileLock);
  writeFileSync(file, JSON.stringify(saved));
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  renameSync(run.copies.pathOf(name), join(folder(), name));
  stack.adopt(setInterval(() => futimesSync(file, new Date(), new Date()), HEARTBEAT_MS).unref(), clearInterval);
  return Object.assign(stack.move(), { settled: () => rmSync(join(folder(), name), { force: true }) });
}

async function settle(path: string): Promise<void> {
  using lock = tryLock(path, "r");
  if (!lock || !existsSync(path)) return;
  const saved: Saved = JSON.parse(readFileSync(lock.file, "utf8"));
  const { line, scope } = saved;
  const run = StoredRun.read(saved.run);
  if (run && !run.hasOutcomeOf(line.call)) {
    const deadline = fstatSync(lock.file).mtimeMs + GRACE_MS;
    if (scope.kind !== "own") await Bun.sleep(Math.min(GRACE_MS, deadline - Date.now()));
    for (const root of scope.roots.filter(({ rank }) => rank === "required")) {
      // A write in place goes on in a process of its own, which holds the file's lock.
      await Promise.try(() => lockForWriting(root.path)[Symbol.dispose]()).catch(() => {});
      removeDrafts(dirname(root.path));
    }
    run.append((await outcomeOf({ ...saved, before: new Map(saved.before) }, deadline)).line);
  }
  rmSync(path);
  const ended = run && !hasOpenCall(run.id) && run.lock() ? run : undefined;
  ended?.close();
}

/** Call it before anything else changes a file, since that would count as the killed call's work. */
export async function settleKilledCalls(): Promise<void> {
  for (const name of openCalls())
    await settle(join(folder(), name)).catch((error) => {
      if (error.code !== "ENOENT") throw error;
    });
}
