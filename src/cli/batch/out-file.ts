import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { AgentError } from "../../core/errors.ts";
import type { ResultEvent } from "../../core/events.ts";
import { isObject, parseJson } from "../../core/json.ts";
import { systemReason } from "../../system/files.ts";
import { tryLock } from "../../system/platform.ts";
import { jsonLine } from "../render/answer.ts";

const FORMAT_VERSION = 1;
const LINE_START = '{"type":"result"';
const NEWLINE = 10;

/** What a stored result has beyond the event. */
interface Stamp {
  v: number;
  /** Hashes of what was asked, and of the record. */
  job: string;
  record: string;
  /** A call that is not read-only was made for it. */
  wrote: boolean;
}

export interface Stored extends Pick<Stamp, "record" | "wrote"> {
  isOk: boolean;
  offset: number;
  length: number;
}

export const shortHash = (value: unknown): string => Bun.SHA256.hash(JSON.stringify(value), "hex").slice(0, 16);

/** A batch's results. Lines are appended as records end, the last for a record wins, and `close` puts them in order. */
export class OutFile {
  readonly #file: number;
  readonly #stored = new Map<number, Stored>();
  #size = 0;
  #isInOrder = true;

  constructor(
    readonly path: string,
    private readonly job: string,
  ) {
    this.#file = this.#attempt(() => openSync(path, "a+", 0o600));
    if (!fstatSync(this.#file).isFile())
      throw new AgentError("usage", `--out needs a regular file, and ${path} is none.`);
    if (!tryLock(this.#file, path)) throw new AgentError("usage", `Another run is writing to ${path}.`);
    this.#load(readFileSync(path));
  }

  /** What an earlier run made of this record. */
  earlier(line: number, record: string): Stored | undefined {
    const stored = this.#stored.get(line);
    if (stored && stored.record !== record) throw this.#refusal(`its record ${line} was another`);
    return stored;
  }

  /** Call it when the input has ended. */
  requireNoneAfter(line: number): void {
    if (this.#stored.keys().some((stored) => stored > line))
      throw this.#refusal(`it has more than these ${line} records`);
  }

  append(result: ResultEvent & { line: number }, record: string, wrote: boolean): void {
    const stamp: Stamp = { v: FORMAT_VERSION, job: this.job, record, wrote };
    const bytes = Buffer.from(jsonLine({ ...result, ...stamp }));
    this.#attempt(() => writeFileSync(this.#file, bytes));
    this.#remember(result, stamp, bytes.length);
  }

  close(): void {
    const draftPath = this.#isInOrder ? undefined : this.#attempt(() => this.#writeInOrder());
    // Windows cannot replace a file that is open.
    closeSync(this.#file);
    if (draftPath) this.#attempt(() => renameSync(draftPath, this.path));
  }

  #writeInOrder(): string {
    const draftPath = `${this.path}.${process.pid}.tmp`;
    const draft = openSync(draftPath, "w", fstatSync(this.#file).mode);
    for (const [, { offset, length }] of [...this.#stored].sort(([a], [b]) => a - b)) {
      const bytes = Buffer.alloc(length);
      readSync(this.#file, bytes, 0, length, offset);
      writeFileSync(draft, bytes);
    }
    closeSync(draft);
    return draftPath;
  }

  #load(bytes: Buffer): void {
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, this.#size)) {
      const entry = parseJson(bytes.toString("utf8", this.#size, end));
      if (!isObject(entry) || typeof entry.line !== "number" || !entry.job) throw this.#refusal("it holds other data");
      if (entry.v !== FORMAT_VERSION) throw this.#refusal("a newer agent wrote it");
      if (entry.job !== this.job) throw this.#refusal("it was made with another prompt, schema or kind of input");
      this.#remember(entry as ResultEvent & { line: number }, entry as unknown as Stamp, end + 1 - this.#size);
    }
    // What follows the last line break was torn by a kill.
    const torn = bytes.toString("utf8", this.#size, this.#size + LINE_START.length);
    if (!LINE_START.startsWith(torn)) throw this.#refusal("it holds other data");
    truncateSync(this.path, this.#size);
  }

  #remember({ line, status }: ResultEvent & { line: number }, { record, wrote }: Stamp, length: number): void {
    this.#isInOrder &&= line === this.#stored.size + 1;
    this.#stored.set(line, { record, wrote, isOk: status === "ok", offset: this.#size, length });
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
