// Each run that may have changed something has a folder: a journal that only grows, and the copies of its files.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AgentError, type FileLock, isObject, parseJson, stateFolder, tryLock } from "#plugin-api";
import { type Change, isMove, merged } from "./change.ts";
import { Copies } from "./copies.ts";
import type { Fingerprint } from "./fingerprints.ts";
import { identityOf, linkStatsOf } from "./snapshot.ts";
import { fromVersion1 } from "./version-1.ts";

const FORMAT_VERSION = 2;
export const JOURNAL = "journal.jsonl";

export interface Header {
  time: string;
  /** The working folder, and its identity, by which it is known after a rename. */
  folder: string;
  folderId?: string;
  prompt: string;
  /** The run that this one takes back, and those that go with it since they changed the same files in turn. */
  undoes?: string;
  alsoUndoes?: string[];
  secrets?: Fingerprint[];
}

/** A call has one line before it runs and more after it. Their changes add up, and the last one's gap holds. */
export interface CallLine {
  call: string;
  tool: string;
  time: number;
  changes?: Change[];
  /** Why some of what it did, or may do, cannot be undone. */
  gap?: string;
  /** The gap is only that nothing changed where the call was watched. */
  sawNothing?: boolean;
  isCommand?: boolean;
}

export type Line =
  | CallLine
  /** Of an undo: all that it is to do, the step that it is at, and that it has made them all. */
  | { steps: Change[]; at: number }
  | { at: number }
  | { isDone: true }
  | { isPruned: true };

export type Status = "undoable" | "partly undoable" | "not undoable";

export const storeFolder = (): string => join(stateFolder(), "undo");

export const storedIds = (): string[] => (existsSync(storeFolder()) ? readdirSync(storeFolder()) : []);

export class StoredRun {
  readonly copies: Copies;
  #lock?: FileLock;

  private constructor(
    readonly id: string,
    readonly header: Header,
    private readonly lines: Line[] = [],
  ) {
    this.copies = new Copies(join(storeFolder(), id));
  }

  /** It is locked until `close`. Throws if the store cannot be written. */
  static begin(header: Omit<Header, "time" | "folderId">): StoredRun {
    const stats = linkStatsOf(header.folder);
    const own = { time: new Date().toISOString(), folderId: stats && identityOf(stats) };
    const run = new StoredRun(crypto.randomUUID().slice(0, 8), { ...own, ...header });
    mkdirSync(run.copies.folder, { recursive: true, mode: 0o700 });
    run.lock();
    appendFileSync(run.#journal, `${JSON.stringify({ v: FORMAT_VERSION, ...run.header })}\n`);
    return run;
  }

  /** The one that changed something last comes first. */
  static all(): StoredRun[] {
    const runs = storedIds().flatMap((id) => StoredRun.read(id) ?? []);
    const times = new Map(runs.map((run) => [run, run.lastTime]));
    return runs.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
  }

  static read(id: string): StoredRun | undefined {
    const path = join(storeFolder(), id, JOURNAL);
    // A kill may have torn a line.
    const [header, ...lines] = existsSync(path)
      ? readFileSync(path, "utf8").split("\n").map(parseJson).filter(isObject)
      : [];
    if (header?.v === undefined) return undefined;
    if (header.v !== 1 && header.v !== FORMAT_VERSION)
      throw new AgentError("config", `A newer agent wrote ${path}. Upgrade, or remove that folder.`);
    return new StoredRun(id, header as unknown as Header, header.v === 1 ? fromVersion1(lines) : (lines as Line[]));
  }

  get #journal(): string {
    return this.copies.pathOf(JOURNAL);
  }

  get #calls(): CallLine[] {
    return this.lines.filter((line) => "call" in line);
  }

  /** Of an undo. The step that it is `at` may or may not have been made. */
  get progress(): { steps: Change[]; at: number } {
    const steps = this.lines.findLast((line) => "steps" in line)?.steps ?? [];
    return { steps, at: this.isDone ? steps.length : (this.lines.findLast((line) => "at" in line)?.at ?? -1) };
  }

  get isDone(): boolean {
    return this.lines.some((line) => "isDone" in line);
  }

  get changes(): Change[] {
    const { steps, at } = this.progress;
    const ofCalls = this.#calls.flatMap(({ changes = [] }) => changes).sort((a, b) => a.time - b.time);
    return [...merged(ofCalls), ...steps.slice(0, at + 1)];
  }

  get #isPruned(): boolean {
    return this.lines.some((line) => "isPruned" in line);
  }

  /** Those that an undo would take back. */
  get undoable(): Change[] {
    return this.#isPruned ? [] : this.changes.filter(({ isUncertain }) => !isUncertain);
  }

  /** Why it cannot be undone whole. */
  get gaps(): string[] {
    const calls = this.#calls;
    // A command that changed nothing beside one that did, such as `ls` before `mv`, is known as well as that one.
    const seenTools = new Set(calls.flatMap(({ tool, changes }) => (changes?.length ? tool : [])));
    const gaps = [...new Map(calls.map((line) => [line.call, line])).values()].flatMap(
      ({ gap, sawNothing, isCommand, tool }) => (gap && !(sawNothing && isCommand && seenTools.has(tool)) ? gap : []),
    );
    return [...new Set(gaps), ...(this.#isPruned ? ["Its copies were removed to make room for newer ones."] : [])];
  }

  get status(): Status {
    return this.gaps.length === 0 ? "undoable" : this.undoable.length > 0 ? "partly undoable" : "not undoable";
  }

  get isEmpty(): boolean {
    return this.changes.length === 0 && this.gaps.length === 0 && !this.isDone;
  }

  get lastTime(): number {
    const latest = new Map(this.#calls.map((line) => [line.call, line]));
    const telling = this.#calls.filter(({ call, changes }) => changes?.length || latest.get(call)?.gap);
    return telling.reduce(
      (last, { time }) => Math.max(last, time),
      telling.length > 0 ? 0 : Date.parse(this.header.time),
    );
  }

  hasOutcomeOf(call: string): boolean {
    return this.#calls.some((line) => line.call === call && line.changes);
  }

  /** False while the run, or an undo of it, is still going on. */
  lock(): boolean {
    this.#lock ??= tryLock(this.#journal, "a+");
    return this.#lock !== undefined;
  }

  unlock(): void {
    this.#lock?.[Symbol.dispose]();
    this.#lock = undefined;
  }

  append(line: Line, flush = true): void {
    // The first line break ends whatever a kill has left behind.
    appendFileSync(this.#journal, `\n${JSON.stringify(line)}\n`, { flush });
    this.lines.push(line);
  }

  /** Removes the copies that no change needs, but for those in `spared`. */
  tidy(spared: (string | undefined)[] = []): void {
    const needed = this.changes.flatMap((change) =>
      isMove(change) ? [] : [change.before?.hash, change.before?.hardLink],
    );
    const kept = new Set([JOURNAL, ...needed, ...spared]);
    for (const name of readdirSync(this.copies.folder)) if (!kept.has(name)) rmSync(this.copies.pathOf(name));
  }

  /** A run that has changed nothing leaves no trace. */
  close(): void {
    try {
      if (this.isEmpty) rmSync(this.copies.folder, { recursive: true, force: true });
      else this.tidy();
    } finally {
      this.unlock();
    }
  }
}
