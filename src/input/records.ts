import { AgentError, messageOf } from "../base/errors.ts";
import { isObject, type JsonObject, readJson, TooDeep } from "../base/json.ts";
import type { Attachment } from "../core/messages.ts";
import { decoded, splitAt, withPlainLineEnds } from "./lines.ts";
import { RawLines } from "./raw-lines.ts";
import type { SizeLimit } from "./text.ts";

/** How a CSV is written. */
export interface Layout {
  header: string[];
  delimiter: string;
  /** A `sep=` line names the delimiter. */
  isDeclared: boolean;
  hasBom?: boolean;
}

export interface Row {
  layout: Layout;
  cells: string[];
}

export interface BatchRecord {
  /** From 1. */
  line: number;
  /** As the result's `input` shows it. */
  input: unknown;
  /** As the model is shown it. Empty for a blank record. */
  text: string;
  /** What `{{field}}` can take. */
  fields: JsonObject;
  /** Of a CSV, as it was written. */
  row?: Row;
  /** As it came, with its line end. Only where the format has `onOpening`. */
  raw?: Uint8Array;
  /** The attachments of a mail. */
  enclosed?: Attachment[];
  /** Why it cannot be run. */
  fault?: string;
  warning?: string;
  /** What was assumed of the whole input. They come with its first record. */
  notes?: string[];
}

export interface RecordFormat {
  kind: "lines" | "jsonl" | "csv" | "files";
  separator: "\n" | "\0";
  limit: SizeLimit;
  /** The fields that the prompt takes. */
  wanted: string[];
  /** Hears of a CSV's header, even if no row follows. */
  onLayout?(layout: Layout): void;
  /** Hears the bytes above the first record: a byte order mark, a title, a header. */
  onOpening?(bytes: Uint8Array): void;
  /** Chooses the text of a converted file that the records are read from. */
  textOf?(part: Attachment, format: RecordFormat): Promise<string>;
}

/** In hex, for UTF-8 and UTF-16. */
const BOM = /^(efbb|fffe|feff)/;
/** How a JSON file that is laid out over many lines begins. */
const OPENS_DOCUMENT = /^\s*(\[\s*(\{.*)?|\{)\s*$/;
const ONE_A_LINE = "--input jsonl takes one value a line. To make that of an array, pipe it through: jq -c '.[]'";

function fromJsonLine(line: number, text: string, isFirst: boolean): BatchRecord {
  try {
    const input = readJson(text);
    const isTable = isFirst && Array.isArray(input) && input.length > 0 && input.every(isObject);
    const warning = isTable ? `This line is an array, and counts as one record. ${ONE_A_LINE}` : undefined;
    return { line, input, text, fields: isObject(input) ? input : { line: input }, warning };
  } catch (error) {
    if (error instanceof TooDeep)
      return { line, input: text, text, fields: {}, fault: `It cannot be used: ${error.message}` };
    if (isFirst && OPENS_DOCUMENT.test(text))
      throw new AgentError("input", `The input is one JSON document over several lines. ${ONE_A_LINE}`);
    const hint = text.trimEnd().endsWith(",") ? `\n${ONE_A_LINE}` : "";
    return { line, input: text, text, fields: {}, fault: `It is not JSON: ${messageOf(error)}${hint}` };
  }
}

export async function* readRecords(
  bytes: AsyncIterable<Uint8Array>,
  format: RecordFormat,
): AsyncGenerator<BatchRecord> {
  const { kind, wanted, separator, limit } = format;
  const rawLines =
    format.onOpening && new RawLines({ breaks: kind === "csv" || separator === "\n", nul: separator === "\0" });
  let firstBytes = "";
  async function* watched(): AsyncGenerator<Uint8Array> {
    for await (const chunk of rawLines?.tap(bytes) ?? bytes) {
      if (firstBytes.length < 4) firstBytes += chunk.subarray(0, 2).toHex();
      yield chunk;
    }
  }
  if (kind === "csv") {
    const lines = withPlainLineEnds(decoded(watched()), separator);
    return yield* (await import("./csv.ts")).readRows(lines, format, () => BOM.test(firstBytes), rawLines);
  }
  const texts = separator === "\0" ? decoded(watched()) : withPlainLineEnds(decoded(watched()));
  const field = kind === "files" ? "path" : "line";
  const unknown = wanted.find((name) => name !== field);
  if (unknown && kind !== "jsonl") {
    throw new AgentError(
      "usage",
      `With --input ${kind} the one field is {{${field}}}. For {{${unknown}}}, use --input csv or jsonl.`,
    );
  }
  let line = 0;
  let isFirst = true;
  for await (const raw of splitAt(texts, separator, limit)) {
    line++;
    // Files that were joined with `cat` each bring their BOM.
    const input = raw.replace(/^\ufeff/, "");
    const text = input.trim() ? input : "";
    if (rawLines && line === 1) format.onOpening?.(rawLines.bom);
    const record =
      kind === "jsonl" && text ? fromJsonLine(line, text, isFirst) : { line, input, text, fields: { [field]: input } };
    yield rawLines ? { ...record, raw: rawLines.takeTo(line) } : record;
    isFirst &&= !text;
  }
}

/** The records that a program hands over as values. */
export async function* recordsFrom(values: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<BatchRecord> {
  if (typeof values !== "object" || values === null)
    throw new AgentError("usage", "`records` must be a list or an iterable.");
  let line = 0;
  for await (const input of values) {
    const text = typeof input === "string" ? input : (JSON.stringify(input) ?? "");
    yield { line: ++line, input, text: text.trim() && text, fields: isObject(input) ? input : { line: input } };
  }
}
