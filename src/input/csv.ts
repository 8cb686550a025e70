import { pipeline } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { AgentError } from "../base/errors.ts";
import { onlyLookalike, suggestion } from "../base/text.ts";
import { findDelimiter, optionsFor } from "./csv-delimiter.ts";
import type { BatchRecord, Layout, RecordFormat } from "./records.ts";

const MOST_SAMPLED_CHARACTERS = 2 ** 16;
/** Empty rows, and Excel's own way to name the delimiter. */
const PREAMBLE = /^(?:[ \t,;|]*\n)*(?:"?sep=(.)"?[ ,;]*\n(?:[ \t,;|]*\n)*)?/i;
/**
 * The parser holds its last bytes back until more come, so a row would wait for the next. These follow each piece that
 * ends with a line. The text has no CR of its own by now, so they are easy to take out again.
 */
const PADDING = "\r".repeat(4);

function checkHeader(names: string[], wanted: string[]): void {
  const listed = `The header, which must be the first row, has: ${names.join(", ")}`;
  if (names.filter(Boolean).length * 2 < names.length)
    throw new AgentError("input", `Most columns have no name. ${listed}`);
  const twice = names.find((name, index) => name && names.indexOf(name) !== index);
  if (twice) throw new AgentError("input", `Two columns are named ${twice}. ${listed}`);
  const missing = wanted.find((name) => !names.includes(name));
  if (missing) throw new AgentError("input", `No column is named ${missing}.${suggestion(missing, names)} ${listed}`);
}

function toRecord(line: number, names: string[], cells: string[], isFirst: boolean): BatchRecord {
  const entries = cells.map((cell, index) => [names[index] || `column ${index + 1}`, cell.trim()] as const);
  const fields = Object.fromEntries(entries.filter(([, cell], index) => cell || names[index]));
  const isBlank = entries.every(([, cell]) => !cell);
  const text = isBlank
    ? ""
    : Object.entries(fields)
        .map(([name, cell]) => `${name}: ${cell}`)
        .join("\n");
  const named = names.findLastIndex(Boolean) + 1;
  const isRagged = !isBlank && (cells.length < named || entries.slice(names.length).some(([, cell]) => cell));
  const fault = isRagged ? `It has ${cells.length} fields, and the header in the first row has ${named}.` : undefined;
  // An unnamed first column is the row number that many programs write.
  const unnamed = isFirst ? names.findIndex((name, index) => index > 0 && !name && cells[index]?.trim()) : -1;
  const warning =
    unnamed > 0 ? `Column ${unnamed + 1} has no name. The header must be one row, and the first.` : undefined;
  return { line, input: fields, text, fields, fault, warning };
}

const quoted = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;

const unclosedQuote = (line: number): AgentError =>
  new AgentError("input", `A quote in line ${line} of the CSV is never closed. Close it, or write it twice.`);

/** The parser hands over a cell with its quotes if anything follows the closing one. `raw` is the row as written. */
function mend(cell: string, raw: string, line: number): string {
  if (!cell.startsWith('"') || raw.includes(quoted(cell))) return cell;
  const inner = /^"(.*)"[ \t]+$/s.exec(cell)?.[1];
  if (inner !== undefined && raw.includes(quoted(inner))) return inner;
  // It ran on to some later row's quote.
  if (cell.includes("\n")) throw unclosedQuote(line);
  return cell;
}

/** Reads until the delimiter is known. Gives the text from the header on, and the number of lines before it. */
async function readOpening(
  texts: AsyncIterator<string>,
  wanted: string[],
): Promise<{ delimiter: string; text: string; skipped: number; isDeclared: boolean }> {
  for (let read = ""; ; ) {
    const { done, value = "" } = await texts.next();
    read += value;
    const [preamble = "", declared] = PREAMBLE.exec(read) ?? [];
    const text = read.slice(preamble.length);
    const isAll = done || text.length > MOST_SAMPLED_CHARACTERS;
    const start = text.slice(0, MOST_SAMPLED_CHARACTERS);
    const sample = done ? start : start.slice(0, start.lastIndexOf("\n") + 1);
    const delimiter = declared ?? findDelimiter(sample, wanted, isAll);
    if (delimiter) return { delimiter, text, skipped: preamble.split("\n").length - 1, isDeclared: !!declared };
  }
}

export async function* readRows(
  source: AsyncIterable<string>,
  format: RecordFormat,
  hasBom: () => boolean,
): AsyncGenerator<BatchRecord> {
  const { wanted, limit } = format;
  const texts = source[Symbol.asyncIterator]();
  const { delimiter, text: opening, skipped, isDeclared } = await readOpening(texts, wanted);
  async function* padded(): AsyncGenerator<string> {
    for (let next: IteratorResult<string> = { value: opening }; !next.done; next = await texts.next())
      if (next.value) yield next.value.endsWith("\n") ? next.value + PADDING : next.value;
  }
  const parser = parse({
    ...optionsFor(delimiter),
    record_delimiter: ["\n", "\r", format.separator],
    max_record_size: limit.bytes,
    raw: true,
    // An error would destroy the stream with the rows before it still inside, so it goes out in their order.
    skip_records_with_error: true,
    on_skip: (error) => void parser.push(error),
  });

  let names: string[] | undefined;
  const layout: Layout = { header: [], delimiter, isDeclared, hasBom: hasBom() };
  let [records, line, isFirst] = [0, skipped + 1, true];
  const rows: AsyncIterable<{ record: string[]; raw: string } | CsvError> = pipeline(padded(), parser, () => {});
  for await (const row of rows) {
    if (row instanceof CsvError) {
      if (row.code === "CSV_MAX_RECORD_SIZE")
        throw limit.exceededBy(`The row in line ${line}, which may have an unclosed quote,`);
      if (row.code === "CSV_QUOTE_NOT_CLOSED") throw unclosedQuote(line);
      throw new AgentError("input", `Line ${line} of the CSV cannot be read: ${row.message}`);
    }
    const raw = row.raw.replaceAll("\r", "");
    if (raw === "") continue;
    const cells = row.record.map((cell) => mend(cell.replaceAll("\r", ""), raw, line));
    line += raw.split("\n").length - 1;
    if (names) {
      const record = toRecord(++records, names, cells, isFirst);
      isFirst &&= !record.text;
      yield { ...record, row: { layout, cells } };
    } else {
      names = cells.map((name) => onlyLookalike(name.trim(), wanted) ?? name.trim());
      checkHeader(names, wanted);
      layout.header = cells;
      format.onLayout?.(layout);
    }
  }
}
