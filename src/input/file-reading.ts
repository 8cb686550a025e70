import type { Converter } from "../core/converter.ts";
import type { Attachment } from "../core/messages.ts";
import type { Notice, SizeLimit } from "./text.ts";

/** What it takes to read files. */
export interface FileReading {
  /** What a file unpacks to counts against it too. */
  limit: SizeLimit;
  notice: Notice;
  signal: AbortSignal;
  /** The plugins', in their order. */
  converters: Converter[];
  /** The config's, by extension. They come first. */
  commands?: Record<string, string[]>;
  prompt?: string;
  /** How many files lie around this one. */
  depth?: number;
}

/** The file that a converter made an attachment of. */
export const origins = new WeakMap<Attachment, { name: string; blob: Blob; isFirst: boolean }>();
