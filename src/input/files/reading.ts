// What the converters of files share.
import { AgentError, messageOf } from "../../base/errors.ts";
import { counted, shorten } from "../../base/text.ts";
import type { Attachment } from "../../core/messages.ts";
import type { Notice, SizeLimit } from "../text.ts";

export interface FileReading {
  /** What a file unpacks to counts against it too. */
  limit: SizeLimit;
  notice: Notice;
  signal: AbortSignal;
  /** The config's commands, by extension. */
  converters?: Record<string, string[]>;
  /** A mail keeps the headers that it names. */
  prompt?: string;
  /** How many files lie around this one. */
  depth?: number;
}

export type ReadDocument = (blob: Blob, name: string, reading: FileReading) => Promise<Attachment[]>;

/** `readInner` is for a file that lies inside this one. */
export type Converter = (...file: [...Parameters<ReadDocument>, readInner: ReadDocument]) => Promise<Attachment[]>;

/** The line with which an mbox opens each message. */
export const ENVELOPE = /^From \S+ [^\n]{0,80}\d\d:\d\d[^\n]{0,80}\n(?=[!-9;-~]+:)/;

export const partName = (name: string, part: string): string => (name === "stdin" ? part : `${name}, ${part}`);

export const unreadable = (name: string, kind: string, error: unknown): AgentError =>
  error instanceof AgentError
    ? error
    : new AgentError("input", `${name} is ${kind} that cannot be read: ${shorten(messageOf(error), 200)}`);

/** `counts` has each kind of thing by its name in the singular. */
export function noteLeftOut({ notice }: FileReading, name: string, counts: Record<string, number>): void {
  const things = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  if (things.length > 0) notice("input_skipped", `Left out of ${name}: ${things.join(", ")}.`);
}

export const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** The file that a converter made an attachment of. */
export const origins = new WeakMap<Attachment, { name: string; blob: Blob; isFirst: boolean }>();

/** Makes the text that release 0.1.0 made of an attachment's file, or null for a further part. An old `--out` file knows it by that. */
export const earlierTexts = new WeakMap<Attachment, () => Promise<string | null>>();
