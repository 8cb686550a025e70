// What the model is told of a table.
import type { Database } from "bun:sqlite";
import { breathe } from "../../base/abort.ts";
import { shorten } from "../../base/text.ts";
import type { Table } from "./load.ts";

const MOST_LISTED = 12;
const EXAMPLES = 3;
const LONGEST_VALUE = 40;
const SAMPLED_ROWS = 20_000;

const literal = (value: unknown): string =>
  typeof value === "string" ? `'${shorten(value.replace(/\s+/g, " "), LONGEST_VALUE)}'` : String(value);

/** A model guesses how values are spelt, so it sees those of a few rows, all where they are few, and any that the prompt has. */
export function columnsOf(database: Database, { name, columns, count }: Table, prompt: string): string {
  const lines = columns.map((column) => {
    const sample = `(SELECT ${column} AS v FROM ${name} WHERE ${column} NOT NULL LIMIT ${SAMPLED_ROWS})`;
    const values = database.query(`SELECT DISTINCT v FROM ${sample}`).values().flat();
    const isNumber = typeof values[0] === "number";
    if (values.length <= MOST_LISTED && (!isNumber || values.length <= EXAMPLES))
      return `${column} ${isNumber ? "NUMBER" : "TEXT"} -- ${values.map(literal).join(", ") || "always NULL"}`;
    const named = values.filter(
      (value) => typeof value === "string" && value.length > 2 && prompt.toLowerCase().includes(value.toLowerCase()),
    );
    const shown = [...new Set([...named, ...values.slice(0, EXAMPLES)])].slice(0, EXAMPLES);
    // A model knows other databases' date functions better.
    const hint = /^\d{4}-\d\d-\d\d/.test(String(values[0]))
      ? `; its month is strftime('%m', ${column}), its year strftime('%Y', ${column})`
      : "";
    return `${column} ${isNumber ? "NUMBER" : "TEXT"} -- such as ${shown.map(literal).join(", ")}${hint}`;
  });
  return `CREATE TABLE ${name} ( -- ${count} rows\n${lines.map((line) => `  ${line.replace(" -- ", ", -- ")}`).join("\n")}\n)`;
}

/** Each column over all the rows, for a prompt about the table as a whole. */
export async function statisticsOf(
  database: Database,
  { name, columns, count }: Table,
  signal: AbortSignal,
): Promise<string> {
  const lines = [`The table ${name} has ${count} rows. Its columns, over all of them:`];
  for (const column of columns) {
    await breathe(signal);
    const [filled = 0, least, most, mean, sum] =
      database
        .query(
          `SELECT count(${column}), min(${column}), max(${column}), round(avg(${column}), 2), round(total(${column}), 2) FROM ${name}`,
        )
        .values()[0] ?? [];
    const empty = Number(filled) < count ? `; empty in ${count - Number(filled)} rows` : "";
    if (typeof most === "number") {
      lines.push(`${column}: from ${least} to ${most}, mean ${mean}, sum ${sum}${empty}`);
      continue;
    }
    const top = database
      .query(
        `SELECT ${column}, count(*), count(*) OVER () FROM ${name} WHERE ${column} NOT NULL GROUP BY 1 ORDER BY 2 DESC LIMIT ${EXAMPLES + 2}`,
      )
      .values();
    const isSpread = Number(top[0]?.[1]) < 2 || /^\d{4}-\d\d-\d\d/.test(String(least));
    const told = isSpread
      ? `from ${literal(least)} to ${literal(most)}`
      : `mostly ${top.map(([value, rows]) => `${literal(value)} (${rows} rows)`).join(", ")}`;
    lines.push(`${column}: ${top[0]?.[2] ?? 0} different values, ${told}${empty}`);
  }
  return lines.join("\n");
}
