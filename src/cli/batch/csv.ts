import { parse } from "csv-parse/sync";
import { AgentError, messageOf } from "../../core/errors.ts";
import { onlyLookalike, suggestion } from "../../core/text.ts";
import type { BatchRecord, RecordFormat } from "./records.ts";

const DELIMITERS = [",", ";", "\t", "|"];

/** The row's cells, or nothing while one of its quotes is still open. */
function cellsOf(row: string, delimiter: string): string[] | undefined {
  try {
    return parse(row, { delimiter, relax_quotes: true, ltrim: delimiter !== "\t", record_delimiter: "\n" })[0] ?? [];
  } catch (error) {
    if ((error as { code?: string }).code === "CSV_QUOTE_NOT_CLOSED") return undefined;
    throw new AgentError("input", `The CSV cannot be read: ${messageOf(error)}`);
  }
}

function checkHeader(names: string[], wanted: string[]): void {
  const listed = `The header, which must be the first row, has: ${names.join(", ")}`;
  if (names.filter(Boolean).length * 2 < names.length)
    throw new AgentError("input", `Most columns have no name. ${listed}`);
  const twice = names.find((name, index) => name && names.indexOf(name) !== index);
  if (twice) throw new AgentError("input", `Two columns are named ${twice}. ${listed}`);
  const missing = wanted.find((name) => !names.includes(name));
  if (missing) throw new AgentError("input", `No column is named ${missing}.${suggestion(missing, names)} ${listed}`);
}

function toRecord(line: number, names: string[], cells: string[]): BatchRecord {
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
  return { line, input: fields, text, fields, fault };
}

/** Excel's "CSV (Macintosh)" ends its lines with CR alone. */
async function* withMacLineEnds(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield* line.split("\r");
}

/** Rows are parsed one by one, because a streaming parser holds each back until the next begins. */
export async function* readRows(
  lines: AsyncIterable<string>,
  { wanted, limit }: RecordFormat,
): AsyncGenerator<BatchRecord> {
  let delimiter: string | undefined;
  let names: string[] | undefined;
  let open: string | undefined;
  let line = 0;
  for await (const text of withMacLineEnds(lines)) {
    const row: string = open === undefined ? text : `${open}\n${text}`;
    if (row.length > limit.bytes) throw limit.exceededBy("One record");
    // Excel's own way to name the delimiter.
    const declared = names ? undefined : /^"?sep=(.)"?$/i.exec(row)?.[1];
    delimiter ??= declared;
    if (declared || (!names && /^[\s,;|]*$/.test(row))) continue;

    const width = (candidate: string): number => cellsOf(row, candidate)?.length ?? Infinity;
    const likeliest =
      delimiter ?? DELIMITERS.reduce((best, candidate) => (width(candidate) > width(best) ? candidate : best));
    const cells = open !== undefined && !text.includes('"') ? undefined : cellsOf(row, likeliest);
    open = cells ? undefined : row;
    if (cells && names) yield toRecord(++line, names, cells);
    else if (cells) {
      delimiter = likeliest;
      names = cells.map((name) => onlyLookalike(name.trim(), wanted) ?? name.trim());
      checkHeader(names, wanted);
    }
  }
  if (open !== undefined) throw new AgentError("input", `A quote in record ${line + 1} of the CSV is never closed.`);
}
