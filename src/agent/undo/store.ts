// Each run with changes has a folder: a journal that only grows, and the bytes of its files under their hashes.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { replaceFile } from "../../system/files.ts";
import { stateFolder } from "../../system/folders.ts";
import { hashOf, isSame, type Snapshot, snapshotOf } from "./snapshot.ts";

const FORMAT_VERSION = 1;
const JOURNAL = "journal.jsonl";
const MOST_DAYS = 30;
const MOST_BYTES = 2 ** 30;

export interface Header {
  time: string;
  /** The working folder. */
  folder: string;
  prompt: string;
  /** The run that this one took back. */
  undoes?: string;
}

/** A copy is noted before its call is made, so a kill leaves a `before` with no `after`. */
type Line = { path: string; before: Snapshot; time: string } | { path: string; after: Snapshot } | { isDone: true };

export interface FileChange {
  path: string;
  before: Snapshot;
  /** None if the run was ended during the call that began at `since`. */
  after?: Snapshot;
  since: string;
  /** Something else changed it between two of the run's calls. */
  isShared?: boolean;
}

const storeFolder = (): string => join(stateFolder(), "undo");

export class StoredRun {
  readonly #lines: Line[] = [];
  readonly #folder: string;
  #isOpen = false;

  constructor(
    readonly id: string,
    readonly header: Header,
  ) {
    this.#folder = join(storeFolder(), id);
  }

  static begin(header: Omit<Header, "time">): StoredRun {
    return new StoredRun(crypto.randomUUID().slice(0, 8), { time: new Date().toISOString(), ...header });
  }

  /** The newest first. */
  static all(): StoredRun[] {
    const ids = existsSync(storeFolder()) ? readdirSync(storeFolder()) : [];
    return ids.flatMap((id) => StoredRun.#read(id) ?? []).sort((a, b) => b.header.time.localeCompare(a.header.time));
  }

  static #read(id: string): StoredRun | undefined {
    const path = join(storeFolder(), id, JOURNAL);
    // A kill may have torn the last line.
    const [header, ...lines] = existsSync(path)
      ? readFileSync(path, "utf8").split("\n").map(parseJson).filter(isObject)
      : [];
    if (!header) return undefined;
    if (header.v !== FORMAT_VERSION)
      throw new AgentError("config", `A newer agent wrote ${path}. Upgrade, or remove that folder.`);
    const run = new StoredRun(id, header as unknown as Header);
    for (const line of lines) run.#lines.push(line as Line);
    return run;
  }

  /** What differs between the start and the end, or may. */
  get changes(): FileChange[] {
    const changes = new Map<string, FileChange>();
    for (const line of this.#lines) {
      if (!("path" in line)) continue;
      const known = changes.get(line.path);
      if ("after" in line) {
        if (known) known.after = line.after;
      } else if (!known || isSame(known.before, known.after))
        changes.set(line.path, { path: line.path, before: line.before, since: line.time });
      else
        Object.assign(known, {
          isShared: known.isShared || (known.after !== undefined && !isSame(known.after, line.before)),
          after: undefined,
          since: line.time,
        });
    }
    return [...changes.values()].filter(({ before, after }) => !isSame(before, after));
  }

  /** Of an undo: it has put every file back. */
  get isDone(): boolean {
    return this.#lines.some((line) => "isDone" in line);
  }

  /** Copies what is at each path. Throws if that cannot be done. */
  keep(paths: string[]): Map<string, Snapshot> {
    if (!this.#isOpen) {
      prune();
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      replaceFile(join(this.#folder, JOURNAL), `${JSON.stringify({ v: FORMAT_VERSION, ...this.header })}\n`, 0o600);
      this.#isOpen = true;
    }
    const save = (hash: string, bytes: Uint8Array): void => {
      if (!existsSync(join(this.#folder, hash))) replaceFile(join(this.#folder, hash), bytes, 0o600);
    };
    const snapshots = new Map(paths.map((path) => [path, snapshotOf(path, save)]));
    this.noteBefore(snapshots);
    return snapshots;
  }

  noteBefore(snapshots: Map<string, Snapshot>): void {
    const time = new Date().toISOString();
    this.#append([...snapshots].map(([path, before]) => ({ path, before, time })));
  }

  noteAfter(snapshots: Map<string, Snapshot>): void {
    this.#append([...snapshots].map(([path, after]) => ({ path, after })));
  }

  finish(): void {
    this.#append([{ isDone: true }]);
  }

  /** Removes the copies of what has not changed, or the run if nothing has. */
  tidy(): void {
    if (!this.#isOpen) return;
    const { changes } = this;
    const needed = new Set([JOURNAL, ...changes.map(({ before }) => before?.kind === "file" && before.hash)]);
    if (changes.length > 0 || this.isDone) {
      for (const name of readdirSync(this.#folder)) if (!needed.has(name)) rmSync(join(this.#folder, name));
      return;
    }
    rmSync(this.#folder, { recursive: true, force: true });
    [this.#isOpen, this.#lines.length] = [false, 0];
  }

  bytesOf(hash: string): Buffer {
    const path = join(this.#folder, hash);
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    if (!bytes || hashOf(bytes) !== hash)
      throw new AgentError("input", `The copy ${path} is missing or damaged, so nothing was undone.`);
    return bytes;
  }

  #append(lines: Line[]): void {
    appendFileSync(join(this.#folder, JOURNAL), lines.map((line) => `${JSON.stringify(line)}\n`).join(""), {
      flush: true,
    });
    for (const line of lines) this.#lines.push(line);
  }
}

/** Removes the runs that are too old, and then the oldest of those that take too much room. */
function prune(): void {
  const runs = (existsSync(storeFolder()) ? readdirSync(storeFolder()) : []).flatMap((id) => {
    const folder = join(storeFolder(), id);
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return [];
    const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
    return { folder, time: stats.mtimeMs, size: sizes.reduce((sum, size) => sum + size, 0) };
  });
  let left = MOST_BYTES;
  for (const { folder, time, size } of runs.sort((a, b) => b.time - a.time)) {
    left -= size;
    if (left < 0 || Date.now() - time > MOST_DAYS * 86_400_000) rmSync(folder, { recursive: true, force: true });
  }
}
