// The rows of a table as the records of a batch, each as soon as it has come.

import { isBlankRow, SAMPLED_CHARACTERS } from "../../plugins/lib/table/layout.ts";
import { TableReader } from "../../plugins/lib/table/reader.ts";
import { AgentError } from "../base/errors.ts";
import { onlyLookalike, suggestion } from "../base/text.ts";
import type { RawLines } from "./raw-lines.ts";
import type { BatchRecord, Layout, RecordFormat } from "./records.ts";

const FEWEST_TELLING_ROWS = 8;

function checkHeader(names: string[], wanted: string[]): void {
  const listed = `The header has: ${names.join(", ")}`;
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
  const isBlank = isBlankRow(cells);
  const text = isBlank
    ? ""
    : Object.entries(fields)
        .map(([name, cell]) => `${name}: ${cell}`)
        .join("\n");
  const named = names.findLastIndex(Boolean) + 1;
  const isRagged = !isBlank && (cells.length < named || entries.slice(names.length).some(([, cell]) => cell));
  const fault = isRagged ? `It has ${cells.length} fields, and the header has ${named}.` : undefined;
  // An unnamed first column is the row number that many programs write.
  const unnamed = isFirst ? names.findIndex((name, index) => index > 0 && !name && cells[index]?.trim()) : -1;
  const warning = unnamed > 0 ? `Column ${unnamed + 1} has no name. The header must be one row.` : undefined;
  return { line, input: fields, text, fields, fault, warning };
}

/** Reads until the layout is known. A row that may be slow to come is waited for only if the first ones leave a doubt. */
async function readOpening(
  texts: AsyncIterator<string>,
  { wanted, limit }: RecordFormat,
): Promise<[TableReader, string]> {
  for (let read = ""; ; ) {
    const { done, value = "" } = await texts.next();
    read += value;
    if (!done && !value.includes("\n")) {
      if (read.length > limit.bytes) throw limit.exceededBy("A row");
      continue;
    }
    const lines = done ? read : read.slice(0, read.lastIndexOf("\n") + 1);
    const reader = new TableReader(lines, wanted);
    const { rows, width, header, titles } = reader.layout;
    const isPlain = titles.length === 0 && rows.length > Number(!header) && rows[0]?.length === width;
    if (done || isPlain || rows.length > FEWEST_TELLING_ROWS || lines.length > SAMPLED_CHARACTERS)
      return [reader, read];
  }
}

export async function* readRows(
  source: AsyncIterable<string>,
  format: RecordFormat,
  hasBom: () => boolean,
  rawLines?: RawLines,
): AsyncGenerator<BatchRecord> {
  const { wanted, limit } = format;
  const texts = source[Symbol.asyncIterator]();
  const [reader, opening] = await readOpening(texts, format);
  if (reader.names.length === 0) return;
  const assumed = reader.assumptions("the CSV");
  const names = reader.names.map((name) => onlyLookalike(name.trim(), wanted) ?? name.trim());
  checkHeader(names, wanted);
  const { delimiter = ",", isFramed, isDeclared = false } = reader.layout;
  const layout: Layout = { header: reader.names, delimiter: isFramed ? "," : delimiter, isDeclared, hasBom: hasBom() };
  format.onLayout?.(layout);

  let [text, records, linesBefore, isFirst] = [opening, 0, 0, true];
  let [lines, countedTo] = [0, 0];
  /** The bytes of the lines up to where the reader stands. The last one may have no end. */
  function takeRaw(): Uint8Array | undefined {
    if (!rawLines) return undefined;
    const passed = text.slice(countedTo, reader.position);
    lines += passed.split("\n").length - Number(!passed || passed.endsWith("\n"));
    countedTo = reader.position;
    return rawLines.takeTo(lines);
  }
  if (rawLines) format.onOpening?.(Buffer.concat([rawLines.bom, takeRaw() as Uint8Array]));
  for (let isAll = false; ; ) {
    for (let cells = reader.next(text, isAll, linesBefore); cells; cells = reader.next(text, isAll, linesBefore)) {
      const record = toRecord(++records, names, cells, isFirst);
      const notes = isFirst && record.text ? assumed : undefined;
      isFirst &&= !record.text;
      yield { ...record, notes, row: { layout, cells }, raw: takeRaw() };
    }
    if (isAll) return;
    linesBefore += text.slice(0, reader.position).split("\n").length - 1;
    takeRaw();
    [text, reader.position, countedTo] = [text.slice(reader.position), 0, 0];
    if (text.length > limit.bytes)
      throw limit.exceededBy(`The row in line ${linesBefore + 1}, which may have an unclosed quote,`);
    // A long row is read again only once it has grown by half, which keeps the time linear.
    const enough = text.length > SAMPLED_CHARACTERS ? Math.min(text.length * 1.5, limit.bytes) : 0;
    do {
      const { done = false, value = "" } = await texts.next();
      [text, isAll] = [text + value, done];
    } while (!isAll && text.length <= enough);
  }
}
