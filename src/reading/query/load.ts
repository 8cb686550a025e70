import type { Database, Statement } from "bun:sqlite";
import { breathe } from "../../base/abort.ts";
import { counted } from "../../base/text.ts";
import { type CellReader, isNothing, readerFor } from "./cells.ts";
import type { Cell, Rows } from "./rows.ts";

export interface Table {
  name: string;
  columns: string[];
  count: number;
}

const SUMS_UP = /^(grand )?(totals?|sum|summe|gesamt|合计|总计):?$/i;

/** A name that SQL takes with no quotes, since a small model forgets them. */
export function plainName(database: Database, given: string, taken: string[]): string {
  const base = given
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .replace(/^(?=\d|sqlite_|$)/, "c_");
  let name = base;
  try {
    database.prepare(`SELECT 1 AS ${name}`).finalize();
  } catch {
    name = `${base}_`;
  }
  for (let number = 2; taken.includes(name); number++) name = `${base}_${number}`;
  return name;
}

/** Fills a new table. `warn` hears whatever is left out or assumed. */
export async function loadTable(
  database: Database,
  name: string,
  { names, batches, delimiter }: Rows,
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<Table> {
  const table: Table = { name, columns: [], count: 0 };
  const readers: CellReader[] = [];
  const misfits = new Map<number, { count: number; example: string }>();
  let insert: Statement | undefined;
  let last: Cell[] = [];

  function addColumns(batch: Cell[][]): void {
    for (const [at, given] of [...names.entries()].slice(table.columns.length)) {
      const sample = batch.map((row) => row[at]).filter((cell) => cell !== undefined && cell !== null);
      // Some programs write every number of their JSON as a text.
      const reader = readerFor(
        given,
        sample.map((cell) => String(cell).trim()),
        delimiter ?? ",",
      );
      const column = plainName(database, given || `column ${at + 1}`, table.columns);
      const definition = `${column} ${reader.kind === "number" ? "NUMERIC" : "TEXT COLLATE NOCASE"}`;
      database.run(at === 0 ? `CREATE TABLE ${name} (${definition})` : `ALTER TABLE ${name} ADD ${definition}`);
      if (reader.assumption) warn(reader.assumption);
      readers.push(reader);
      table.columns.push(column);
    }
    insert?.finalize();
    insert = database.prepare(`INSERT INTO ${name} VALUES (${table.columns.map(() => "?")})`);
  }

  function stored(cell: Cell | undefined, reader: CellReader, at: number): Cell {
    if (typeof cell !== "string") return cell ?? null;
    const text = cell.trim();
    if (reader.kind === "text" ? text === "" : isNothing(text)) return null;
    const value = reader.read(text);
    if (value === undefined) misfits.set(at, { count: (misfits.get(at)?.count ?? 0) + 1, example: text });
    return value ?? null;
  }

  database.run("BEGIN");
  for await (const batch of batches) {
    await breathe(signal);
    if (batch.length > 0 && names.length > table.columns.length) addColumns(batch);
    for (const row of batch) {
      // Files that were joined with `cat` each bring their header.
      if (delimiter && row[0] === names[0] && names.every((own, at) => own === row[at])) continue;
      insert?.run(...readers.map((reader, at) => stored(row[at], reader, at)));
      [last, table.count] = [row, table.count + 1];
    }
  }
  insert?.finalize();
  const label = String(last.find((cell) => String(cell ?? "").trim()) ?? "").trim();
  if (delimiter && table.count > 1 && SUMS_UP.test(label)) {
    database.run(`DELETE FROM ${name} WHERE rowid = ${table.count--}`);
    for (const [at, { count, example }] of misfits) if (count === 1 && example === label) misfits.delete(at);
    warn(`The last row, "${label}", is left out, since it would be counted twice.`);
  }
  database.run("COMMIT");
  for (const [at, { count, example }] of misfits)
    warn(
      `Taken as empty in ${names[at]}: ${counted(count, "cell")} with no ${readers[at]?.kind}, such as ${JSON.stringify(example.slice(0, 40))}.`,
    );
  return table;
}
