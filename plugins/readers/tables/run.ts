// Runs a model's statement, and gives its rows as a person is to see them.
import type { Database } from "bun:sqlite";
import { AgentError } from "#plugin-api";
import { literal } from "../../lib/sql/tokens.ts";
import { HOURS, NEXT_YEAR, NO_YEAR, writeDuration } from "../../lib/table/dates.ts";
import { isCurrency } from "../../lib/table/numbers.ts";
import { Refusal, type Sought, type Term } from "./comparisons.ts";
import type { Column, Table } from "./load.ts";
import { type Cell, type Selected, type Selection, select } from "./select.ts";
import { type Condition, type Statement, statementFor } from "./statement.ts";

export interface Store {
  tables: Table[];
  bytes: Uint8Array;
}

export const storeOf = (database: Database, tables: Table[]): Store => ({
  tables: tables.flatMap((table) => (table.totals ? [table, table.totals] : table)),
  bytes: database.serialize(),
});

export interface Result {
  columns: string[];
  /** Empty where nothing matched, also for a sum of no rows. */
  rows: (string | null)[][];
  isCut: boolean;
  uses: Column[];
  sought: Sought[];
  /** The texts that were looked for, and that no row has. */
  missing: Sought[];
  conditions: Condition[];
}

export const MOST_ROWS = 10_000;
const SUMS = /^(sum|total|avg)$/;

export const rowsIn = (selection?: Selection): Cell[][] => (selection && "rows" in selection ? selection.rows : []);

function figureOf(cell: string | number, unit = ""): string {
  if (unit === HOURS) return writeDuration(Number(cell));
  // A quotient has noise in its last digits.
  const digits =
    typeof cell === "number"
      ? String(Number(cell.toPrecision(15)))
      : cell.replace(new RegExp(`^(${NO_YEAR}|${NEXT_YEAR})-(?=\\d\\d-\\d\\d)`), "");
  if (!unit) return digits;
  const amount = isCurrency(unit) ? digits.replace(/\.\d$/, "$&0") : digits;
  return /^[A-Z]*[$£¥₹]$/.test(unit)
    ? amount.replace(/^-?/, (sign) => sign + unit)
    : `${amount}${unit === "%" ? "" : " "}${unit}`;
}

/** The column of which an item gives one value, or a sum or a mean. */
function sourceOf(item: Term | undefined, calls: RegExp): Column | undefined {
  const [first, second] = item?.inner ?? [];
  if (item?.call === "round") return calls === SUMS ? sourceOf(first, calls) : undefined;
  return calls.test(item?.call ?? "") && !second ? first?.column : undefined;
}

/** Puts each cell as it was written in the place of its value, and its unit on each sum. */
async function asWritten(
  store: Store,
  given: string,
  statement: Statement,
  selected: Selected,
  signal: AbortSignal,
): Promise<Pick<Result, "rows"> & { places: number[] }> {
  const { items, echoed } = statement;
  const own = selected.columns.slice(0, selected.columns.length - echoed.length);
  const origins = own.map(({ table }) => store.tables.find(({ name }) => name === table));
  const copied = own.map(
    ({ column }, at) =>
      origins[at]?.columns.find(({ name }) => name === column) ?? sourceOf(items?.[at], /^(min|max)$/),
  );
  const beside = own.map(({ table }, at) =>
    echoed.includes(at)
      ? own.length + echoed.indexOf(at)
      : own.findIndex(
          (other, place) => !items && place === at + 1 && other.table === table && other.column === copied[at]?.written,
        ),
  );
  const unknown = copied.flatMap((column, at) => (column?.written && beside[at] === -1 ? { column, at } : []));
  const lookups = unknown.map(({ column: { name, written, table }, at }) => {
    const values = [...new Set(selected.rows.map((row) => literal(String(row[at]))))];
    return {
      sql: `SELECT ${name}, ${written} FROM ${table} WHERE ${name} IN (${values}) GROUP BY 1`,
      mostRows: MOST_ROWS,
    };
  });
  const found = await select(store.bytes, lookups, signal);
  const spellings = new Map(
    unknown.map(({ at }, place) => [at, new Map(rowsIn(found[place]).map(([value, cell]) => [value, cell]))]),
  );
  // A star also gives the columns that are stored beside the input's own.
  const places = own.flatMap(({ column }, at) =>
    items ||
    !origins[at] ||
    origins[at].columns.some(({ name }) => name === column) ||
    new RegExp(`\\b${column}\\b.*\\bfrom\\b`, "is").test(given)
      ? at
      : [],
  );
  const rows = selected.rows.slice(0, MOST_ROWS).map((row) =>
    places.map((at) => {
      const cell = row[beside[at] ?? -1] ?? spellings.get(at)?.get(row[at] ?? null) ?? row[at] ?? null;
      return cell === null ? null : figureOf(cell, sourceOf(items?.[at], SUMS)?.unit);
    }),
  );
  return { rows, places };
}

function requireReadable(columns: Column[]): void {
  const damaged = columns.find(({ isDamaged }) => isDamaged);
  if (damaged)
    throw new AgentError(
      "input",
      `The column ${damaged.label} has bytes that are not UTF-8, so its values cannot be told. The file may be in Windows-1252: iconv -f WINDOWS-1252 -t UTF-8 converts that.`,
    );
}

/** Gives the result, or what the model must mend. */
export async function runQuery(
  store: Store,
  given: string,
  signal: AbortSignal,
  isNested = false,
): Promise<Result | { error: string }> {
  let statement: Statement;
  try {
    statement = statementFor(given, store.tables, isNested);
  } catch (error) {
    if (error instanceof Refusal) return { error: error.message };
    throw error;
  }
  const { sql, uses, sought, conditions } = statement;
  requireReadable(uses);
  const probes = sought.map(({ column, condition }) => ({
    sql: `SELECT 1 FROM ${column.table} WHERE ${condition}`,
    mostRows: 1,
  }));
  const [original, selected, ...probed] = (await select(
    store.bytes,
    [{ sql: given, mostRows: 0 }, { sql, mostRows: MOST_ROWS + 1 }, ...probes],
    signal,
  )) as [Selection, Selection, ...Selection[]];
  if ("error" in selected) {
    if (!isNested && "rows" in original && /^(no such|ambiguous) column/.test(selected.error))
      return runQuery(store, given, signal, true);
    // A mistake is told in the model's own words.
    return "error" in original && !/^no such column: ["`[]/.test(original.error) ? original : selected;
  }
  const { rows, places } = await asWritten(store, given, statement, selected, signal);
  return {
    columns: places.map((at) => ("columns" in original ? original : selected).columns[at]?.name ?? ""),
    rows:
      rows.length === 1 && rows[0]?.every((cell) => cell === null) && /\b(sum|avg|min|max) ?\(/i.test(given)
        ? []
        : rows,
    isCut: selected.rows.length > MOST_ROWS,
    uses,
    sought,
    conditions,
    missing: sought.filter((_, at) => rowsIn(probed[at]).length === 0),
  };
}
