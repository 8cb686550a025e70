// A query that runs may still have missed. These are the facts that the model is told, once, before its result stands.
import { distance } from "fastest-levenshtein";
import { shorten } from "../../base/text.ts";
import type { Sought } from "./comparisons.ts";
import { foldCase } from "./functions.ts";
import { type Result, rowsIn, type Store } from "./run.ts";
import { select } from "./select.ts";
import { literal } from "./tokens.ts";

const MOST_COMPARED = 20_000;
const NEAREST = 3;
const MOST_TOLD = 2;

export const absence = ({ column, text }: Sought): string => `No row has ${literal(text)} in ${column.name}.`;

/** Where a text that is not in its column may be meant: the values that are most like it, and the other columns that have it. */
async function nearestTo(
  store: Store,
  { column, text }: Sought,
  signal: AbortSignal,
): Promise<{ values: string[]; elsewhere: string[] }> {
  const wanted = foldCase(text).replaceAll("%", " ").trim();
  const others = store.tables
    .flatMap(({ columns }) => columns)
    .filter((other) => other !== column)
    .slice(0, 30);
  const [all, ...holders] = await select(
    store.bytes,
    [
      {
        sql: `SELECT DISTINCT ${column.written ?? column.name} AS cell FROM ${column.table} WHERE cell NOT NULL`,
        mostRows: MOST_COMPARED,
      },
      ...others.map(({ table, name, written }) => ({
        sql: `SELECT 1 FROM ${table} WHERE instr(${written ?? name}, ${literal(text.replaceAll("%", ""))})`,
        mostRows: 1,
      })),
    ],
    signal,
  );
  const words = wanted.split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const ranked = rowsIn(all).map(([cell]) => {
    const value = foldCase(String(cell)).slice(0, 300);
    const shared = words.filter((word) => value.includes(word)).length / (words.length || 1);
    return { cell: String(cell), farness: distance(wanted, value) / Math.max(wanted.length, value.length) - shared };
  });
  return {
    values: ranked
      .sort((a, b) => a.farness - b.farness)
      .slice(0, NEAREST)
      .map(({ cell }) => shorten(cell, 160)),
    elsewhere: others.filter((_, at) => rowsIn(holders[at]).length > 0).map(({ name }) => name),
  };
}

/** A condition without which rows would match, if its column is empty in all of those, or the question does not name its value. */
async function needlessIn(
  store: Store,
  { rows, conditions }: Result,
  question: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (rows.length > 1 || rows.flat().some((cell) => cell !== "0")) return undefined;
  const isUnasked = ({ text }: Sought): boolean => !text.includes("%") && !foldCase(question).includes(foldCase(text));
  const probes = conditions.flatMap(({ without, column }) => [without, `${without} AND ${column?.name ?? 1} NOT NULL`]);
  const found = await select(
    store.bytes,
    probes.map((sql) => ({ sql, mostRows: 1 })),
    signal,
  );
  for (const [at, { plain, sought, column }] of conditions.entries()) {
    const [others, filled] = [found[2 * at], found[2 * at + 1]];
    if (rowsIn(others).length === 0) continue;
    if (sought?.some(isUnasked))
      return `No row meets all the conditions, but some do without ${plain}. Leave that out, unless the question asks for it.`;
    if (column && filled && "rows" in filled && filled.rows.length === 0)
      return `${column.name} is empty in all the rows that meet the other conditions. Use another column.`;
  }
  return undefined;
}

export async function doubtsOn(
  store: Store,
  result: Result,
  question: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (result.missing.length === 0) return needlessIn(store, result, question, signal);
  const told: string[] = [];
  for (const sought of result.missing.slice(0, MOST_TOLD)) {
    const { values, elsewhere } = await nearestTo(store, sought, signal);
    const other = elsewhere.length > 0 ? ` It is in ${elsewhere.join(", ")}.` : "";
    told.push(`${absence(sought)}${other} The nearest values: ${values.map(literal).join(", ") || "none"}.`);
  }
  return `${told.join("\n")}\nIf the question means one of those, write the query with it.`;
}
