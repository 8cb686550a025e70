// What the model is told of a table.
import type { Database } from "bun:sqlite";
import { breathe, shorten } from "#plugin-api";
import { literal } from "../../lib/sql/tokens.ts";
import { isProse } from "../detect.ts";
import { foldCase } from "./functions.ts";
import type { Column, Table } from "./load.ts";

const MOST_LISTED = 8;
const EXAMPLES = 3;
const LONGEST_VALUE = 40;
const LONGEST_NOTES = 300;
const SAMPLED_ROWS = 20_000;

const shown = (value: unknown): string =>
  typeof value === "string" ? literal(shorten(value.replace(/\s+/g, " "), LONGEST_VALUE)) : String(value);

/** The different values of the first rows. A day with no year is shown as it was written. */
function valuesOf(database: Database, { name, table, lacksYear, written }: Column): unknown[] {
  using query = database.prepare(
    `SELECT DISTINCT cell FROM (SELECT ${(lacksYear && written) || name} AS cell FROM ${table} WHERE ${name} NOT NULL LIMIT ${SAMPLED_ROWS})`,
  );
  return query.values().flat();
}

/** Whether its cells must be read, and cannot be counted. */
export function holdsProse(database: Database, column: Column): boolean {
  const values = column.kind === "text" ? valuesOf(database, column).slice(0, 100) : [];
  return values.filter((value) => isProse(String(value))).length * 3 > values.length;
}

/** A model guesses how values are spelt, so it sees those of a few rows, all where they are few, and any that the prompt speaks of. */
export function describeColumn(database: Database, column: Column, prompt: string, examples = EXAMPLES): string {
  const { name, kind, unit, unitColumn, misfits } = column;
  const values = valuesOf(database, column);
  const asked = foldCase(prompt);
  const words = new Set(asked.match(/[\p{L}\p{N}]{4,}/gu));
  const texts = kind === "text" ? (values as string[]).filter(({ length }) => length > 1 && length <= 80) : [];
  const named = texts.filter(
    (value) =>
      asked.includes(foldCase(value)) &&
      new RegExp(`(?<![a-z])${RegExp.escape(foldCase(value))}(?![a-z]{2})`).test(asked),
  );
  const hinted = texts.filter((value) =>
    foldCase(value)
      .match(/[\p{L}\p{N}]{4,}/gu)
      ?.some((word) => words.has(word)),
  );
  const isFew = values.length <= (kind === "text" && String(values).length < 200 ? MOST_LISTED : examples);
  const listed = isFew
    ? values
    : [...new Set([...named, ...hinted.slice(0, 2), ...values.slice(0, examples)])].slice(
        0,
        Math.max(examples, Math.min(named.length, MOST_LISTED)),
      );
  const parts = [...listed.map(shown), ...(misfits ? [shown(misfits.example)] : []), ...(isFew ? [] : ["…"])];
  const remark = unitColumn ? `, in the unit that ${unitColumn} gives` : unit ? `, in ${unit}` : "";
  return `${name} (${kind}${remark}): ${parts.join(", ") || "always NULL"}`;
}

const titled = ({ name, title }: Table): string =>
  title ? `${name} (${JSON.stringify(shorten(title, LONGEST_NOTES))})` : name;

const besideRows = ({ notes, totals }: Table): string[] => [
  ...(totals
    ? [
        `It is complete. The totals that the input gives for it (${totals.labels.join(", ")}) are kept apart in ${totals.name}, with the same columns.`,
      ]
    : []),
  ...(notes.length > 0 ? [`Notes: ${shorten(notes.join(" ").replace(/\s+/g, " "), LONGEST_NOTES)}`] : []),
];

/** A sheet's margins and spacers have neither a name nor a value. */
const shownColumns = (database: Database, { columns }: Table): Column[] =>
  columns.filter((column) => !/^column \d+$/.test(column.label) || valuesOf(database, column).length > 0);

export function describeTable(database: Database, table: Table, prompt: string, examples?: number): string {
  const lines = shownColumns(database, table).map((column) => describeColumn(database, column, prompt, examples));
  return [
    `Table ${titled(table)}, ${table.count} rows`,
    `${table.order} (number): the row's place, from 1`,
    ...lines,
    ...besideRows(table),
  ].join("\n");
}

/** Each column over all the rows, for a prompt about the table as a whole. */
export async function statisticsOf(database: Database, whole: Table, signal: AbortSignal): Promise<string> {
  const { name: table, count } = whole;
  const lines = [`The table ${titled(whole)} has ${count} rows. Its columns, over all of them:`];
  for (const { name, kind, unit, unitColumn, lacksYear } of shownColumns(database, whole)) {
    await breathe(signal);
    const figures = `count(${name}), min(${name}), max(${name}), round(avg(${name}), 2), round(total(${name}), 2)`;
    const groups = database
      .query(
        `SELECT ${figures}, ${unitColumn ?? "NULL"} AS unit_of_rows FROM ${table} WHERE ${name} NOT NULL GROUP BY unit_of_rows`,
      )
      .values();
    const filled = groups.reduce((sum, [rows]) => sum + Number(rows), 0);
    const empty = filled < count ? `; empty in ${count - filled} rows` : "";
    const [, least, most] = (groups[0] ?? []).map((value) => (lacksYear ? String(value).slice(5) : value));
    if (kind === "number") {
      const told = groups.map(
        ([, least, most, mean, sum, own = unit]) =>
          `${own || unit ? `in ${own || unit}, ` : ""}from ${least} to ${most}, mean ${mean}, sum ${sum}`,
      );
      lines.push(`${name}: ${told.join("; ")}${empty}`);
      continue;
    }
    const top = database
      .query(
        `SELECT ${name}, count(*), count(*) OVER () FROM ${table} WHERE ${name} NOT NULL GROUP BY 1 ORDER BY 2 DESC LIMIT ${EXAMPLES + 2}`,
      )
      .values();
    const told =
      Number(top[0]?.[1]) < 2 || kind !== "text"
        ? `, from ${shown(least)} to ${shown(most)}`
        : top.map(([value, rows], at) => `${at === 0 ? ", mostly" : ","} ${shown(value)} (${rows} rows)`).join("");
    lines.push(`${name}: ${top[0]?.[2] ?? 0} different values${told}${empty}`);
  }
  return [...lines, ...besideRows(whole)].join("\n");
}
