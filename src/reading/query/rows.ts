// The rows of a CSV, JSON lines or a JSON array, a batch at a time.
import { CsvError, parse } from "csv-parse";
import { AgentError, messageOf } from "../../base/errors.ts";
import { ExactNumber, isObject, type JsonObject, readJson } from "../../base/json.ts";
import { counted } from "../../base/text.ts";
import type { Attachment } from "../../core/messages.ts";
import { findDelimiter, optionsFor } from "../../input/csv-delimiter.ts";
import type { TableForm } from "../forms.ts";

export type Cell = string | number | null;

/** `names` grows when a later record has a new key. */
export interface Rows {
  names: string[];
  batches: AsyncIterable<Cell[][]>;
  /** Cells are texts that may stand for numbers. In JSON a text is meant as one. */
  delimiter?: string;
}

const CHUNK_CHARACTERS = 2 ** 18;
const BATCH_ROWS = 4096;
const DEEPEST_KEY = 3;

function* chunksOf(text: string, from = 0): Generator<string> {
  for (let start = from; start < text.length; ) {
    const end = text.indexOf("\n", start + CHUNK_CHARACTERS) + 1 || text.length;
    yield text.slice(start, end);
    start = end;
  }
}

function csvRows({ name, text }: Attachment, titleLines: number, warn: (message: string) => void): Rows {
  const titles = text.slice(0, CHUNK_CHARACTERS).split("\n", titleLines);
  const from = titles.reduce((sum, line) => sum + line.length + 1, 0);
  const declared = titles.map((line) => /^"?sep=(.)/i.exec(line)?.[1]).find(Boolean);
  const dropped = titles.filter((line) => /[^\s,;|]/.test(line) && !/^("?sep=|```)/i.test(line));
  if (dropped.length > 0)
    warn(`Left out of ${name} as its title: ${counted(dropped.length, "line")} above the header.`);
  const delimiter = declared ?? findDelimiter(chunksOf(text, from).next().value ?? "", [], true) ?? ",";
  const names: string[] = [];

  async function* batches(): AsyncGenerator<Cell[][]> {
    const parser = parse({ ...optionsFor(delimiter), skip_empty_lines: true });
    let [batch, count]: [string[][], number] = [[], 0];
    let failure: Error | undefined;
    parser.on("error", (error) => (failure = error));
    parser.on("data", (cells: string[]) => {
      if (names.length === 0) names.push(...cells.map((cell) => cell.trim()));
      else if (cells.some((cell) => cell.trim()) && cells[0] !== "```") {
        count++;
        // Its later cells would be added up in the wrong columns.
        if (cells.length > names.length && cells.slice(names.length).some((cell) => cell.trim()))
          failure ??= new Error(
            `Row ${count} has ${cells.length} fields, and the header has ${names.length}. Quote a cell that holds "${delimiter}"`,
          );
        batch.push(cells);
      }
    });
    for (const chunk of [...chunksOf(text, from), undefined]) {
      await new Promise((resolve) =>
        chunk === undefined ? parser.on("close", resolve).end() : parser.write(chunk, resolve),
      );
      if (failure) {
        const reason =
          failure instanceof CsvError && failure.code === "CSV_QUOTE_NOT_CLOSED"
            ? `A quote after row ${count} is never closed`
            : failure.message;
        throw new AgentError("input", `${name} cannot be read as a table. ${reason}.`);
      }
      // The first batch decides the kinds of the columns, so it must not be short of the rows that there are.
      if (chunk !== undefined && batch.length < BATCH_ROWS) continue;
      yield batch;
      batch = [];
    }
  }
  return { names, batches: batches(), delimiter };
}

/** A nested object's keys become columns of their own. A list stays JSON, which SQL can open. */
function flatten(record: JsonObject, put: (key: string, cell: Cell) => void, prefix = "", depth = 1): void {
  for (const key in record) {
    const value = record[key];
    if (typeof value === "string" || typeof value === "number" || value === null) put(prefix + key, value);
    else if (value instanceof ExactNumber)
      put(prefix + key, /^-?\d+$/.test(value.digits) ? value.digits : Number(value));
    else if (typeof value === "boolean") put(prefix + key, Number(value));
    else if (isObject(value) && depth < DEEPEST_KEY) flatten(value, put, `${prefix}${key}_`, depth + 1);
    else put(prefix + key, JSON.stringify(value));
  }
}

function jsonRows({ name, text }: Attachment, isArray: boolean): Rows {
  const names: string[] = [];
  const places = new Map<string, number>();
  function toRow(record: unknown): Cell[] {
    const row: Cell[] = [];
    flatten(isObject(record) ? record : { value: record }, (key, cell) => {
      if (!places.has(key)) places.set(key, names.push(key) - 1);
      row[places.get(key) as number] = cell;
    });
    return row;
  }
  function parsed(json: string, place: string): unknown {
    try {
      return readJson(json);
    } catch (error) {
      throw new AgentError("input", `${place} is not JSON: ${messageOf(error)}`);
    }
  }

  async function* batches(): AsyncGenerator<Cell[][]> {
    if (isArray) {
      const records = parsed(text, name) as unknown[];
      while (records.length > 0) yield records.splice(0, BATCH_ROWS).map(toRow);
      return;
    }
    let number = 0;
    for (const chunk of chunksOf(text))
      yield chunk
        .replace(/\n$/, "")
        .split("\n")
        .flatMap((line) => {
          number++;
          return line.trim() ? [toRow(parsed(line.replace(/^\ufeff/, ""), `Line ${number} of ${name}`))] : [];
        });
  }
  return { names, batches: batches() };
}

export const rowsOf = (source: Attachment, form: TableForm, warn: (message: string) => void): Rows =>
  form.kind === "csv" ? csvRows(source, form.titleLines, warn) : jsonRows(source, form.kind === "json");
