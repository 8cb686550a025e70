// Fills a table of SQLite, in two passes: one to judge the columns, and one to store the rows.
import type { Database } from "bun:sqlite";
import { AgentError, breathe, counted, shorten } from "#plugin-api";
import { KEYWORDS } from "../../lib/sql/tokens.ts";
import { SUM_MARK } from "../../lib/table/numbers.ts";
import { lineOf } from "./blocks.ts";
import { ColumnSurvey, type Conversion, conversionsOf, remembering, type Value } from "./columns.ts";
import type { Rows } from "./rows.ts";
import { labelOf, TotalFinder } from "./totals.ts";

export interface Column extends Conversion {
  /** As the input has it, and as SQL does. */
  label: string;
  name: string;
  table: string;
  /** The column that has the cells as they were written, if that is another. */
  written?: string;
  /** The column that has each cell's unit, where they differ. */
  unitColumn?: string;
  /** The cells that have no value. */
  misfits?: { count: number; example: string };
}

export interface Table {
  name: string;
  columns: Column[];
  /** The column that numbers the rows from 1. */
  order: string;
  count: number;
  title?: string;
  /** The lines beside it that are no rows. */
  notes: string[];
  /** The rows that sum up others are a table of their own, with the same columns. */
  totals?: Table & { labels: string[] };
}

/** Each may take three of SQLite's 2,000. */
const MOST_COLUMNS = 600;
const MOST_FOOTER_ROWS = 10;
const MOST_NAMED_ROWS = 3;

/** A name that SQL takes with no quotes, since a small model forgets them. It is added to `taken`. */
export function plainName(database: Database, given: string, taken: Set<string>): string {
  let base = given
    .normalize("NFC")
    .replace(/^#$/, "number")
    .replace(/%/g, " percent ")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "_")
    .slice(0, 80)
    .toWellFormed()
    .replace(/^_|_$/g, "")
    .replace(/^(?=\d|sqlite_|$)/, "c_");
  try {
    using test = database.prepare(`WITH ${base} AS (SELECT 7 AS "${base}") SELECT ${base} FROM ${base}`);
    if (test.values()[0]?.[0] !== 7 || KEYWORDS.has(base.toUpperCase())) base += "_";
  } catch {
    base += "_";
  }
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}_${number}`;
  taken.add(name);
  return name;
}

async function survey(
  table: string,
  rows: Rows,
  signal: AbortSignal,
): Promise<[Conversion[], count: number, tail: string[][]]> {
  const surveys: ColumnSurvey[] = [];
  const tail: string[][] = [];
  let count = 0;
  for (const cells of rows.walk()) {
    if (count % 1024 === 0) await breathe(signal);
    if (rows.labels.length > MOST_COLUMNS)
      throw new AgentError(
        "input",
        `The table ${table} has over ${MOST_COLUMNS} columns, which is the limit. Pipe in fewer.`,
      );
    while (surveys.length < rows.labels.length) surveys.push(new ColumnSurvey());
    // A line with no delimiter may be a footer, which says nothing of the first column.
    if (
      cells.length > 1 ||
      !rows.delimiter ||
      surveys.length === 1 ||
      cells[0]?.includes("\ufffd") ||
      !/\s|:/.test(cells[0]?.trim() ?? "")
    )
      for (let at = 0; at < surveys.length; at++) surveys[at]?.add(cells[at]?.trim() ?? "");
    tail[count++ % MOST_FOOTER_ROWS] = cells;
  }
  const last = Array.from(
    { length: tail.length },
    (_, back) => tail[(count - 1 - back) % MOST_FOOTER_ROWS] as string[],
  );
  return [conversionsOf(surveys, rows), count, last];
}

/** How many of the last rows, given from the end, are remarks. The first of them must have a form that no row has. */
function footerIn(last: string[][], columns: Column[]): number {
  if (columns.length < 2) return 0;
  const typed = columns.flatMap(({ kind }, at) => (kind === "text" ? [] : at));
  const filled = (cells: string[]): Set<string> => new Set(cells.map((cell) => cell.trim()).filter(Boolean));
  const hasValue = (cells: string[]): boolean =>
    typed.some((at) => cells[at]?.trim() && columns[at]?.read(cells[at].trim()) !== undefined);
  // It has no delimiter at all, is a sentence, or stands alone where a number or a date should be.
  const isRemark = (cells: string[]): boolean =>
    !hasValue(cells) &&
    (cells.length === 1 ||
      (filled(cells).size === 1 &&
        Boolean(cells[0]?.trim()) &&
        typed.some((at) => cells[at]?.trim() || /^(\S+ ){4}.*\.$/.test(lineOf(cells)))));
  const isStray = (cells: string[]): boolean =>
    typed.length > 1 && !hasValue(cells) && filled(cells).size * 3 <= columns.length;
  const count = Math.max(
    0,
    last.findIndex((cells) => !isRemark(cells) && !isStray(cells)),
  );
  // Rows that lack only their figures still have their first cell, and no words in a column of figures.
  const isOdd = (cells: string[]): boolean => !cells[0]?.trim() && typed.some((at) => cells[at]?.trim());
  return last.slice(0, count).some(isOdd) && count > 1
    ? count
    : Math.max(
        0,
        last.findIndex((cells) => !isRemark(cells)),
      );
}

/** A row below the header that has only a word or a sign for each column of figures. */
const namesUnits = (cells: string[], values: (Value | undefined)[], columns: Column[]): boolean =>
  cells.every(
    (cell, at) =>
      !cell ||
      (/^[[(].*[\])]$|^-$/.test(cell) && typeof values[at] !== "number") ||
      (values[at] === undefined && columns[at]?.kind === "number"),
  );

function nameColumns(
  database: Database,
  table: string,
  labels: string[],
  conversions: Conversion[],
): Omit<Table, "count" | "notes"> {
  const taken = new Set<string>();
  const columns = conversions.map((conversion, at): Column => {
    const label = labels[at] || `column ${at + 1}`;
    return { ...conversion, label, table, name: plainName(database, label, taken) };
  });
  for (const [at, column] of columns.entries()) {
    if (column.changesCells) column.written = plainName(database, `${column.name} text`, taken);
    if (column.unitOf) column.unitColumn = plainName(database, `${column.name} unit`, taken);
    // An export has each amount's currency beside it.
    const amount =
      column.isCurrencyCode && [columns[at - 1], columns[at + 1]].find((other) => other?.kind === "number");
    if (amount) amount.unitColumn ??= column.name;
  }
  return { name: table, columns, order: plainName(database, "row no", taken) };
}

function definitionOf({ name, kind, keepsApart, written, unitOf, unitColumn }: Column): string[] {
  const type = kind === "number" ? "NUMERIC" : keepsApart ? "TEXT" : "TEXT COLLATE NOCASE";
  return [`${name} ${type}`, ...(written ? [`${written} TEXT`] : []), ...(unitOf ? [`${unitColumn} TEXT`] : [])];
}

/** `warn` hears of each row that is left out. `taken` has the names of the other tables. */
export async function loadTable(
  database: Database,
  name: string,
  rows: Rows,
  warn: (message: string) => void,
  signal: AbortSignal,
  taken = new Set<string>(),
): Promise<Table> {
  const [conversions, all, last] = await survey(name, rows, signal);
  const table: Table = {
    ...nameColumns(database, name, rows.labels, conversions),
    count: 0,
    title: rows.title,
    notes: [],
  };
  const { columns } = table;
  const footer = rows.delimiter ? footerIn(last, columns) : 0;
  const remarks = [...last.slice(0, footer).toReversed().map(lineOf), ...(rows.notes ?? [])];
  const definitions = columns.flatMap(definitionOf);
  const shape = `(${[`${table.order} INTEGER PRIMARY KEY`, ...definitions]})`;
  database.run(`CREATE TABLE ${name} ${shape}`);
  using insert = database.prepare(`INSERT INTO ${name} VALUES (NULL${", ?".repeat(definitions.length)})`);
  const readers = columns.map(({ read, kind, changesCells }) =>
    kind === "date" || (kind === "text" && changesCells) ? remembering(read) : read,
  );
  const finder = rows.delimiter ? new TotalFinder(columns) : undefined;
  const totals: [label: string, stored: (Value | null)[]][] = [];
  let first: (Value | null)[] | undefined;
  let left = all - footer;

  database.run("BEGIN");
  for (const row of rows.walk()) {
    if (left-- === 0) break;
    if (left % 1024 === 0) await breathe(signal);
    const cells = columns.map((_, at) => row[at]?.trim() ?? "");
    const values = cells.map((cell, at) => (cell ? readers[at]?.(cell) : undefined));
    if (finder && left === all - footer - 1 && left > 0 && namesUnits(cells, values, columns)) {
      warn(
        `Left out of ${name} as the units of its columns: the first row, ${JSON.stringify(shorten(cells.filter(Boolean).join(" "), 40))}.`,
      );
      continue;
    }
    const verdict = finder?.next(cells, values, left === 0, () => row.some((cell) => cell.endsWith(SUM_MARK)));
    if (verdict === "doubtful")
      warn(`The last row, "${shorten(labelOf(cells), 40)}", may be a total, but is counted like the others.`);
    const stored: (Value | null)[] = [];
    for (let at = 0; at < columns.length; at++) {
      const [column, cell, value] = [columns[at] as Column, cells[at] as string, values[at]];
      stored.push(value ?? null);
      if (column.written) stored.push(cell || null);
      if (column.unitOf) stored.push(value === undefined ? null : column.unitOf(cell));
      if (cell && value === undefined && verdict !== "total")
        column.misfits = { count: (column.misfits?.count ?? 0) + 1, example: column.misfits?.example ?? cell };
    }
    if (verdict === "total") totals.push([labelOf(cells), stored]);
    else {
      insert.run(...stored);
      first ??= stored;
      table.count++;
    }
  }
  const leading = finder?.leading();
  if (leading) {
    totals.unshift([labelOf(leading), first ?? []]);
    table.count--;
    database.run(
      `DELETE FROM ${name} WHERE ${table.order} = 1; UPDATE ${name} SET ${table.order} = ${table.order} - 1`,
    );
  }
  if (totals.length > 0) {
    const own = plainName(database, `${name} totals`, taken);
    database.run(`CREATE TABLE ${own} ${shape}`);
    for (const [, stored] of totals)
      database.run(`INSERT INTO ${own} VALUES (NULL${", ?".repeat(stored.length)})`, stored);
    const labels = totals.slice(0, MOST_NAMED_ROWS).map(([label]) => JSON.stringify(shorten(label, 40)));
    table.totals = {
      ...table,
      name: own,
      columns: columns.map((column) => ({ ...column, table: own })),
      count: totals.length,
      labels,
    };
    warn(
      `Left out of ${name} as the sum of other rows: ${counted(totals.length, "row")}, ${labels.join(", ")}. The table ${own} has ${totals.length > 1 ? "them" : "it"}.`,
    );
  }
  database.run("COMMIT");
  if (remarks.length > 0)
    warn(
      `Read as notes on ${name}, and not as rows: ${counted(remarks.length, "line")}, such as ${JSON.stringify(shorten(remarks[0] ?? "", 40))}.`,
    );
  table.notes = remarks;
  return table;
}

/** What a person must know of a column that a result rests on. */
export function notesOn({ label, kind, assumption, misfits }: Column): string[] {
  const empty =
    misfits &&
    `Taken as empty in ${label}: ${counted(misfits.count, "cell")} with no ${kind}, such as ${JSON.stringify(shorten(misfits.example, 40))}.`;
  return [assumption, empty].filter((note) => note !== undefined);
}
