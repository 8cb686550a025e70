import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { AgentError } from "../../base/errors.ts";
import { isObject, readJson, roundJson } from "../../base/json.ts";
import { jsonLine } from "../../base/text.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Attachment } from "../../core/messages.ts";
import { storedTexts } from "../../input/files/reading.ts";
import { kindOfPath, systemReason } from "../../system/files.ts";
import { tryLock } from "../../system/platform.ts";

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

/** Release 0.1.0 hashed long numbers rounded, and its files must still resume. */
const isHashOf = (hash: string, value: unknown): boolean =>
  hash === shortHash(value) || hash === shortHash(roundJson(value));

/** Attachments as version 1 hashes them, however they are now read and whenever they were changed. */
export const asStored = (attachments: Attachment[]): Attachment[] =>
  attachments.flatMap((attachment) => {
    const { kind: _kind, date: _date, file, sheet: _sheet, ...plain } = attachment;
    const text = storedTexts.get(attachment);
    return text === null ? [] : text === undefined ? plain : { name: file ?? plain.name, text };
  });

/** Only the stamp is read, so the rest of a line may be of any depth and have any numbers. */
function parseEntry(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** A batch's results. Lines are appended as records end, the last for a record wins, and `close` puts them in order. */
export class OutFile {
  #file = -1;
  readonly #jobHash: string;
  readonly #stored = new Map<number, Stored>();
  /** The hashes of the records that had written when this run began. */
  readonly #writers = new Set<string>();
  #size = 0;
  #isInOrder = true;

  private constructor(
    readonly path: string,
    private readonly job: unknown,
    private readonly groups?: string[],
  ) {
    this.#jobHash = shortHash(job);
  }

  /** `job` is all that is asked of every record. */
  static async open(path: string, job: unknown, groups?: string[]): Promise<OutFile> {
    const out = new OutFile(path, job, groups);
    out.#lock();
    await out.#load().catch((error) => {
      closeSync(out.#file);
      throw error;
    });
    return out;
  }

  /** The groups into which an earlier run has sorted, since the model might now propose others. */
  static async groupsIn(path: string): Promise<string[] | undefined> {
    const text = kindOfPath(path) === "file" ? await Bun.file(path).text() : "";
    const entry = parseEntry(text.trimStart().split("\n", 1)[0] ?? "");
    return isObject(entry) && Array.isArray(entry.groups) ? entry.groups.map(String) : undefined;
  }

  /** What an earlier run made of this record. A record that failed may have been mended since. */
  earlier(line: number, record: unknown): Stored | undefined {
    const stored = this.#stored.get(line);
    if (!stored || isHashOf(stored.record, record)) return stored;
    // Releases differ in the fields that they give a blank record.
    if (stored.isBlank && !this.#writers.has(shortHash(record))) return undefined;
    // A record that has moved up to this line must not write again.
    if (stored.isOk || this.#writers.has(shortHash(record))) throw this.#refusal(`its record ${line} was another`);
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
    this.#attempt(() => writeFileSync(this.#file, bytes));
    this.#remember(entry, bytes.length);
  }

  close(): void {
    if (this.#isInOrder) closeSync(this.#file);
    else this.#replaceWith(this.#linesInOrder());
  }

  *#linesInOrder(): Generator<Buffer> {
    for (const [, stored] of [...this.#stored].sort(([a], [b]) => a - b)) yield this.#bytesOf(stored);
  }

  #bytesOf({ offset, length }: Stored): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.#file, bytes, 0, length, offset);
    return bytes;
  }

  #lock(): void {
    const { path } = this;
    this.#file = this.#attempt(() => openSync(path, "a+", 0o600));
    if (!fstatSync(this.#file).isFile())
      throw new AgentError("usage", `--out needs a regular file, and ${path} is none.`);
    if (!tryLock(this.#file, path)) throw new AgentError("usage", `Another run is writing to ${path}.`);
  }

  /** In one step, so that a kill loses nothing. It closes the file, and a link to it stays a link. */
  #replaceWith(pieces: Iterable<Buffer>): void {
    this.#attempt(() => {
      const target = realpathSync(this.path);
      const draftPath = `${target}.${process.pid}.tmp`;
      const draft = openSync(draftPath, "w", fstatSync(this.#file).mode);
      for (const bytes of pieces) writeFileSync(draft, bytes);
      closeSync(draft);
      // Windows cannot replace a file that is open.
      closeSync(this.#file);
      renameSync(draftPath, target);
    });
  }

  /** Reads the file however an editor has saved it, and leaves it as clean lines. */
  async #load(): Promise<void> {
    const bytes = readFileSync(this.path);
    const lines = (await new Blob([bytes]).text())
      .split(/[\r\n]/)
      .map((line) => line.trim())
      .filter(Boolean);
    const last = lines.at(-1) ?? "";
    const isTorn = LINE_START.startsWith(last.slice(0, LINE_START.length)) && parseEntry(last) === undefined;
    if (isTorn) lines.pop();
    for (const [index, line] of lines.entries()) {
      const entry = this.#checked(parseEntry(line), index + 1);
      this.#remember(entry, Buffer.byteLength(line) + 1);
    }
    for (const { wrote, record } of this.#stored.values()) if (wrote) this.#writers.add(record);
    const clean = Buffer.from(lines.map((line) => `${line}\n`).join(""));
    if (clean.equals(bytes)) return;
    this.#replaceWith([clean]);
    this.#lock();
  }

  #checked(entry: unknown, place: number): Entry {
    if (!isObject(entry) || typeof entry.line !== "number" || typeof entry.job !== "string")
      throw this.#refusal(place === 1 ? "it holds other data" : `its entry ${place} is no whole result`);
    if (entry.v !== FORMAT_VERSION) throw this.#refusal("a newer agent wrote it");
    if (entry.job !== this.#jobHash && !isHashOf(entry.job, this.job))
      throw this.#refusal("it was made with another prompt, schema, set of examples or kind of input");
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
