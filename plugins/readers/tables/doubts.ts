// A query that runs may still have missed. These are the facts that the model is told, once, before its result stands.
import { distance } from "fastest-levenshtein";
import { shorten } from "#plugin-api";
import { literal } from "../../lib/sql/tokens.ts";
import type { Sought } from "./comparisons.ts";
import { foldCase } from "./functions.ts";
import { type Result, rowsIn, type Store } from "./run.ts";
import { select } from "./select.ts";

const MOST_COMPARED = 20_000;
const NEAREST = 3;
const MOST_TOLD = 2;
const TYPO_SHARE = 0.2;

export const absence = ({ column, text }: Sought): string => `No row has ${literal(text)} in ${column.name}.`;

const isNothing = (rows: Result["rows"]): boolean => rows.length <= 1 && rows.flat().every((cell) => cell === "0");

/** Where a text that is not in its column may be meant: the values that are most like it, and the other columns that have it. */
async function nearestTo(
  store: Store,
  { column, text }: Sought,
  signal: AbortSignal,
): Promise<{ values: string[]; elsewhere: string[]; isNear: boolean }> {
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
    const edits = distance(wanted, value) / Math.max(wanted.length, value.length);
    // Ids that differ in one digit are different things.
    const isNear = shared === 1 || (edits <= TYPO_SHARE && !/\d/.test(wanted));
    return { cell: String(cell), farness: edits - shared, isNear };
  });
  return {
    isNear: ranked.some(({ isNear }) => isNear),
    values: ranked
      .sort((a, b) => a.farness - b.farness)
      .slice(0, NEAREST)
      .map(({ cell }) => shorten(cell, 160)),
    elsewhere: others.filter((_, at) => rowsIn(holders[at]).length > 0).map(({ name }) => name),
  };
}

/** A condition that shuts out rows which meet the others, because its column is empty there, or by a value that nobody asked for. */
async function needlessIn(
  store: Store,
  { rows, conditions }: Result,
  question: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const suspects = conditions.filter(({ plain }) => isNothing(rows) || !plain);
  const isUnasked = ({ text }: Sought): boolean => !text.includes("%") && !foldCase(question).includes(foldCase(text));
  const probes = suspects.map(({ counting }) => ({ sql: counting, mostRows: 1 }));
  const found = await select(store.bytes, probes, signal);
  for (const [at, { plain, sought, column }] of suspects.entries()) {
    const [others = 0, filled = 0] = rowsIn(found[at])[0]?.map(Number) ?? [];
    if (others > 0 && sought?.some(isUnasked))
      return `No row meets all the conditions, but ${others} do without ${plain}. Leave that out, unless the question asks for it.`;
    if (column && filled * 2 < others && (filled === 0 || !plain))
      return `${column.name} is empty in ${others - filled} of the ${others} rows that meet the other conditions. Use another column.`;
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

/** Where a query has found nothing, though a value is nearly what it seeks, the 0 is no answer. This says so. */
export async function nearMissOf(store: Store, result: Result, signal: AbortSignal): Promise<string | undefined> {
  for (const sought of isNothing(result.rows) ? result.missing.slice(0, MOST_TOLD) : []) {
    const { values, isNear } = await nearestTo(store, sought, signal);
    if (isNear) return `${absence(sought)} The nearest values: ${values.map(literal).join(", ")}.`;
  }
  return undefined;
}
