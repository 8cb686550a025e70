// The records of a batch, where stdin is a file of a kind that has a converter.
import { AgentError } from "../base/errors.ts";
import type { Converter } from "../core/converter.ts";
import { readBlob } from "./bytes.ts";
import type { FileReading } from "./file-reading.ts";
import { convertContext, convertWith, kindOfFile, readDocument, SNIFFED_BYTES } from "./files.ts";
import { type BatchRecord, type RecordFormat, readRecords } from "./records.ts";
import { SizeLimit } from "./text.ts";

type Bytes = AsyncIterable<Uint8Array>;

/** Waits for more than the first chunk only if that is no text, so that a line from `tail -f` is not held up. */
async function peek(bytes: Bytes): Promise<[opening: Blob, all: Bytes]> {
  const chunks = bytes[Symbol.asyncIterator]();
  const read: Uint8Array[] = [];
  for (let size = 0; size < SNIFFED_BYTES; ) {
    const { done, value } = await chunks.next();
    if (done) break;
    read.push(value);
    size += value.length;
    if (!/^(504b|1f8b)/.test(read[0]?.subarray(0, 2).toHex() ?? "")) break;
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    yield* read;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return [new Blob(read), all()];
}

/** Each piece that the converter splits off is a record, with a limit of its own. */
async function* splitRecords(converter: Converter, bytes: Bytes, reading: FileReading): AsyncGenerator<BatchRecord> {
  let line = 0;
  for await (const file of converter.split?.(bytes, convertContext("stdin", reading)) ?? []) {
    const own = { ...reading, limit: new SizeLimit(reading.limit.given), depth: Math.sign(line++) };
    try {
      const [{ text = "", fields = {} } = {}, ...enclosed] = await convertWith(converter, file, file.name, own);
      const { text: _body, ...input } = fields;
      yield { line, input, fields, text, enclosed, raw: await file.bytes() };
    } catch (error) {
      if (!(error instanceof AgentError && error.code.startsWith("input"))) throw error;
      yield { line, input: file.name, fields: {}, text: file.name, fault: error.message };
    }
  }
}

export const recordsOfText = (text: string, format: RecordFormat): AsyncGenerator<BatchRecord> =>
  readRecords(new Blob([text.replaceAll("\f", "")]).stream(), format);

/** `isKindGiven` says that the user has named what a record is, so that an mbox can still be read by its lines. */
export async function* recordsOfFile(
  bytes: Bytes,
  format: RecordFormat,
  reading: FileReading,
  isKindGiven: boolean,
): AsyncGenerator<BatchRecord> {
  const [opening, all] = await peek(bytes);
  const { ext, converter, isBinary, isConvertible } = await kindOfFile(opening, "stdin", reading);
  const depth = (reading.depth ?? 0) + 1;
  if (ext === "gz" && depth < 3) {
    const unpacked = (await import("./gzip.ts")).gunzipped(all, "stdin");
    return yield* recordsOfFile(unpacked, format, { ...reading, depth }, isKindGiven);
  }
  if (converter?.split && !isKindGiven) return yield* splitRecords(converter, all, reading);
  if ((converter?.split && !isBinary) || !isConvertible) return yield* readRecords(all, format);
  const [first, ...others] = await readDocument(await readBlob(all, "stdin", reading.limit), "stdin", reading);
  if (others.length > 0)
    reading.notice(
      "input_skipped",
      `The records are those of ${first?.name}. Left out: ${others.map(({ name }) => name).join(", ")}.`,
    );
  const own = first?.kind === "sheet" && !isKindGiven ? { ...format, kind: "csv" as const } : format;
  yield* recordsOfText((first && (await format.textOf?.(first, own))) ?? first?.text ?? "", own);
}
