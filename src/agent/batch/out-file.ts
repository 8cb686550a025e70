import { closeSync, fstatSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { writeWhole } from "../../../plugins/lib/disk/write-whole.ts";
import { AgentError } from "../../base/errors.ts";
import { isObject, readJson, roundJson } from "../../base/json.ts";
import { jsonLine } from "../../base/text.ts";
import type { ResultEvent } from "../../core/events.ts";
import { kindOfPath, systemReason } from "../../system/files.ts";
import { type FileLock, tryLock } from "../../system/platform.ts";
import type { Identity } from "./identity.ts";

const FORMAT_VERSION = 1;
const LINE_START = '{"type":"result"';

/** What a stored result has beyond the event. */
interface Stamp {
  v: number;
  /** Hashes of what was asked, and of the record. */
  job: string;
  record: string;
  /** A call that is not read-only was made for it. */
  wrote: boolean;
}

type Entry = Pick<ResultEvent, "status" | "steps"> & Stamp & { line: number };

export interface Stored extends Pick<Stamp, "record" | "wrote"> {
  isOk: boolean;
  /** It was never run, so it holds no work to lose. */
  isBlank: boolean;
  offset: number;
  length: number;
}

const shortHash = (value: unknown): string => Bun.SHA256.hash(JSON.stringify(value), "hex").slice(0, 16);

/** Whether it is one of these hashes, by any release. 0.1.0 hashed long numbers rounded. */
async function isAmong(hashes: Set<string>, { now, earlier }: Identity): Promise<boolean> {
  const isOne = (value: unknown): boolean => hashes.has(shortHash(value)) || hashes.has(shortHash(roundJson(value)));
  if (hashes.size === 0 || isOne(now)) return hashes.size > 0;
  for await (const value of earlier()) if (isOne(value)) return true;
  return false;
}

/** Only the stamp is read, so the rest of a line may be of any depth and have any numbers. */
function parseEntry(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** However an editor has saved the file. */
async function linesOf(file: Blob): Promise<string[]> {
  const lines = (await file.text()).split(/[\r\n]/);
  return lines.map((line) => line.trim()).filter(Boolean);
}

const linesIn = async (path: string): Promise<string[]> => (kindOfPath(path) === "file" ? linesOf(Bun.file(path)) : []);

/** A batch's results. Lines are appended as records end, the last for a record wins, and `close` puts them in order. */
export class OutFile {
  #open!: FileLock;
  readonly #jobHash: string;
  readonly #stored = new Map<number, Stored>();
  /** The hashes of the records that had written when this run began. */
  readonly #writers = new Set<string>();
  #size = 0;
  #isInOrder = true;

  private constructor(
    readonly path: string,
    private readonly job: Identity,
    private readonly groups?: string[],
  ) {
    this.#jobHash = shortHash(job.now);
  }

  /** `job` is all that is asked of every record. */
  static async open(path: string, job: Identity, groups?: string[]): Promise<OutFile> {
    const out = new OutFile(path, job, groups);
    out.#lock();
    await out.#load().catch((error) => {
      out.#open[Symbol.dispose]();
      throw error;
    });
    return out;
  }

  /** The groups into which an earlier run has sorted, since the model might now propose others. */
  static async groupsIn(path: string): Promise<string[] | undefined> {
    const entry = parseEntry((await linesIn(path))[0] ?? "");
    return isObject(entry) && Array.isArray(entry.groups) ? entry.groups.map(String) : undefined;
  }

  /** The JSON of the `input` of each record that succeeded, by its line. */
  static async inputsIn(path: string): Promise<Map<number, string>> {
    const entries = (await linesIn(path)).map(parseEntry).filter(isObject);
    const done = entries.filter(({ status }) => status === "ok");
    return new Map(done.map(({ line, input }) => [Number(line), JSON.stringify(input)]));
  }

  /** What an earlier run made of this record. A record that failed may have been mended since. */
  async earlier(line: number, record: Identity): Promise<Stored | undefined> {
    const stored = this.#stored.get(line);
    if (!stored || (await isAmong(new Set([stored.record]), record))) return stored;
    const hasWritten = await isAmong(this.#writers, record);
    // Releases differ in the fields that they give a blank record.
    if (stored.isBlank && !hasWritten) return undefined;
    // A record that has moved up to this line must not write again.
    if (stored.isOk || hasWritten) throw this.#refusal(`its record ${line} was another`);
    return stored;
  }

  resultOf(stored: Stored): ResultEvent {
    const {
      job: _job,
      record: _record,
      wrote: _wrote,
      ...result
    } = readJson(this.#bytesOf(stored).toString()) as ResultEvent & Stamp;
    return result;
  }

  /** Call it when the input has ended. Records that failed may have been taken off its end. */
  requireNoneAfter(last: number): void {
    const later = [...this.#stored].filter(([line]) => line > last);
    if (later.some(([, { isOk, wrote }]) => isOk || wrote))
      throw this.#refusal(`it has more than these ${last} records`);
    for (const [line] of later) this.#stored.delete(line);
    this.#isInOrder &&= later.length === 0;
  }

  append(result: ResultEvent & { line: number }, record: unknown, wrote: boolean): void {
    const entry = {
      ...result,
      v: FORMAT_VERSION,
      job: this.#jobHash,
      record: shortHash(record),
      wrote,
      groups: this.groups,
    };
    const bytes = Buffer.from(jsonLine(entry));
    this.#attempt(() => writeFileSync(this.#open.file, bytes));
    this.#remember(entry, bytes.length);
  }

  close(): void {
    this.#open[Symbol.dispose]();
    if (!this.#isInOrder) this.#attempt(() => writeWhole(this.path, this.#linesInOrder()));
  }

  *#linesInOrder(): Generator<Buffer> {
    using stack = new DisposableStack();
    const file = stack.adopt(openSync(this.path, "r"), closeSync);
    for (const [, stored] of [...this.#stored].sort(([a], [b]) => a - b)) yield this.#bytesOf(stored, file);
  }

  #bytesOf({ offset, length }: Stored, file = this.#open.file): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, 0, length, offset);
    return bytes;
  }

  #lock(): void {
    const { path } = this;
    const open = this.#attempt(() => tryLock(path, "a+"));
    if (!open) throw new AgentError("usage", `Another run is writing to ${path}.`);
    this.#open = open;
    if (!fstatSync(open.file).isFile())
      throw new AgentError("usage", `--out needs a regular file, and ${path} is none.`);
  }

  /** Reads the file, and leaves it as clean lines. */
  async #load(): Promise<void> {
    const bytes = readFileSync(this.path);
    const lines = await linesOf(new Blob([bytes]));
    const last = lines.at(-1) ?? "";
    const isTorn = LINE_START.startsWith(last.slice(0, LINE_START.length)) && parseEntry(last) === undefined;
    if (isTorn) lines.pop();
    const jobs = new Set<string>();
    for (const [index, line] of lines.entries()) {
      const entry = this.#checked(parseEntry(line), index + 1);
      if (!jobs.has(entry.job) && !(await isAmong(new Set([entry.job]), this.job)))
        throw this.#refusal("it was made with another prompt, schema, set of examples, kind of input or file of -f");
      jobs.add(entry.job);
      this.#remember(entry, Buffer.byteLength(line) + 1);
    }
    for (const { wrote, record } of this.#stored.values()) if (wrote) this.#writers.add(record);
    const clean = Buffer.from(lines.map((line) => `${line}\n`).join(""));
    if (clean.equals(bytes)) return;
    this.#open[Symbol.dispose]();
    this.#attempt(() => writeWhole(this.path, clean));
    this.#lock();
  }

  #checked(entry: unknown, place: number): Entry {
    if (!isObject(entry) || typeof entry.line !== "number" || typeof entry.job !== "string")
      throw this.#refusal(place === 1 ? "it holds other data" : `its entry ${place} is no whole result`);
    if (entry.v !== FORMAT_VERSION) throw this.#refusal("a newer agent wrote it");
    return entry as unknown as Entry;
  }

  #remember({ line, status, steps, record, wrote }: Entry, length: number): void {
    this.#isInOrder &&= line === this.#stored.size + 1;
    const isOk = status === "ok";
    this.#stored.set(line, { record, wrote, isOk, isBlank: isOk && steps === 0 && !wrote, offset: this.#size, length });
    this.#size += length;
  }

  #refusal(reason: string): AgentError {
    return new AgentError(
      "input",
      `Cannot resume from ${this.path}: ${reason}. Give --out another file, or remove this one.`,
    );
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw new AgentError("input", `Cannot write ${this.path}: ${systemReason(error)}.`);
    }
  }
}
