import type { AgentError } from "../base/errors.ts";
import type { Attachment } from "./messages.ts";

/** What is known of a file before it is read. */
export interface FileSample {
  /** Its path, or `stdin`. */
  name: string;
  /** Its first 16 KiB, decoded as UTF-8. */
  opening: string;
  /** The usual extension of a binary file, such as `docx`, told from its bytes. */
  type?: string;
}

/** `--max-input`. What a file unpacks to counts against it too. */
export interface InputLimit {
  readonly bytes: number;
  /** Counts more bytes, and throws once they are too many. `what` names them in the error. */
  add(bytes: number, what: string): void;
  exceededBy(what: string): AgentError;
}

export interface ConvertContext {
  /** The file's name, for messages and for its attachments. */
  name: string;
  prompt: string;
  /** False for a file that lies inside another, and for each record of a batch after the first. */
  isFirst: boolean;
  signal: AbortSignal;
  limit: InputLimit;
  notice(message: string, code?: string): void;
  /** Reads a file that lies inside this one, whatever its kind. */
  convert(file: Blob, name: string): Promise<Attachment[]>;
}

/** Turns one kind of file into text. It may run before its plugin's `setup`. The first that suits a file reads it. */
export interface Converter {
  /** The usual extension of the kind, such as `ics`. */
  name: string;
  /** A pipe has no name, so look at the opening too. */
  suits(file: FileSample): boolean;
  /** Gives one text, or several attachments, such as one for each sheet. */
  convert(file: Blob, ctx: ConvertContext): string | Attachment[] | Promise<string | Attachment[]>;
  /** For `--each`: splits the bytes into a file for each record. Each is then converted, and its `fields` fill the prompt. */
  split?(bytes: AsyncIterable<Uint8Array>, ctx: ConvertContext): AsyncIterable<File>;
}
