// A model's SELECT as the statement that is run.

import { tokenize, wordOf } from "../../lib/sql/tokens.ts";
import { Refusal, type Sought, type Term } from "./comparisons.ts";
import type { Column, Table } from "./load.ts";
import { CLAUSE, keywordOf, Rewriter, splitAtCommas, sqlOf } from "./rewrite.ts";

/** One of several that a row must all meet. */
export interface Condition extends Pick<Term, "plain" | "sought"> {
  /** The one that it tests. */
  column?: Column;
  /** Counts the rows that meet the others, and those of them that have a value in its column. */
  counting: string;
}

export interface Statement {
  sql: string;
  uses: Column[];
  sought: Sought[];
  conditions: Condition[];
  /** What the statement selects, in order, unless it has a star. */
  items?: Term[];
  /** The places of the items whose cells, as they were written, follow all the items. */
  echoed: number[];
}

/** The terms of each clause, under its keyword. */
function clausesOf(terms: Term[]): Map<string, Term[]> {
  let clause = "";
  return Map.groupBy(terms, (term) => {
    if (CLAUSE.test(keywordOf(term)) && keywordOf(term) !== "ON") clause = keywordOf(term);
    return clause;
  });
}

/** SQLite would give the value of any one row beside the figure of all. */
function requireGrouped(items: Term[], clauses: Map<string, Term[]>): void {
  const isSummed = items.some(({ call = "", sql }) => /^(count|sum|total|avg)$/.test(call) && !/ OVER /i.test(sql));
  const filtered = clauses
    .get("WHERE")
    ?.flatMap(({ uses = [], sought = [] }) => [...uses, ...sought.map(({ column }) => column)]);
  const loose = isSummed && !clauses.has("GROUP") && items.find(({ column }) => column && !filtered?.includes(column));
  if (loose) throw new Refusal(`${loose.sql} differs from row to row. Add GROUP BY ${loose.sql}, or leave it out.`);
}

/** The conditions of the WHERE. A ranking gets one more, since a row with no value in its key is neither first nor last. */
function conditionsOf(clauses: Map<string, Term[]>): Term[] {
  const where = clauses.get("WHERE")?.slice(1) ?? [];
  const [, , key, next] = clauses.get("GROUP") ?? clauses.get("ORDER") ?? [];
  const isRanked = clauses.has("LIMIT") && clauses.has("ORDER") && key?.column && next?.sql !== ",";
  const isList = where.every((term, at) => (at % 2 === 0 ? term.isOperand : keywordOf(term) === "AND"));
  const own = isList ? where.filter(({ isOperand }) => isOperand) : [{ sql: `(${sqlOf(where)})`, isOperand: true }];
  const filled = `${key?.sql.replace(/ NULLS LAST$/, "")} IS NOT NULL`;
  return [...own, ...(isRanked ? [{ sql: filled, isOperand: true, uses: key.uses }] : [])];
}

const whereOf = (conditions: Term[]): string =>
  conditions.length > 0 ? `WHERE ${conditions.map(({ sql }) => sql).join(" AND ")}` : "";

/** To add a total to its rows, or to other totals, would count those rows twice. */
function requireCountedOnce(sql: string, tables: Table[], { names }: Rewriter): void {
  const twice = tables.find(({ name, totals }) => totals && names(totals.name) && (totals.count > 1 || names(name)));
  if (twice && /\b(sum|total|avg|count) ?\(/i.test(sql))
    throw new Refusal(`The rows of ${twice.totals?.name} are sums already. Calculate with ${twice.name} alone.`);
}

/** Throws a `Refusal` that says what is wrong. `isNested` leaves out what a subquery may hide. */
export function statementFor(given: string, tables: Table[], isNested: boolean): Statement {
  const tokens = tokenize(given);
  if (!/^(SELECT|WITH)$/.test(wordOf(tokens[0]))) throw new Refusal("Only a SELECT can be run.");
  if ((tokens as string[]).flat(Infinity).includes(";")) throw new Refusal("Give one statement, not several.");
  const rewriter = new Rewriter(tokens, tables, isNested);
  requireCountedOnce(given, tables, rewriter);
  const terms = rewriter.rewrite(tokens);
  const clauses = clausesOf(terms);
  const ranked = ["WHERE", "GROUP", "HAVING", "ORDER"]
    .flatMap((name) => clauses.get(name) ?? [])
    .flatMap(({ uses = [] }) => uses)
    .find(({ unitOf, unitColumn = "" }) => unitOf && !rewriter.names(unitColumn));
  if (ranked)
    throw new Refusal(
      `${ranked.name} has several units, which cannot be compared. Choose one by ${ranked.unitColumn}, or group by that.`,
    );
  const found = { uses: [...rewriter.uses], sought: rewriter.sought };
  const isOne =
    terms
      .filter((term) => /^(SELECT|FROM)$/.test(keywordOf(term)))
      .map(keywordOf)
      .join() === "SELECT,FROM";
  if (!isOne) return { ...found, sql: sqlOf(terms), conditions: [], echoed: [] };

  const selected = clauses.get("SELECT")?.slice(1) ?? [];
  const isDistinct = keywordOf(selected[0]) === "DISTINCT";
  const items = splitAtCommas(selected.slice(Number(isDistinct))).flatMap(([first]) => first ?? []);
  requireGrouped(items, clauses);
  const hasStar = items.some(({ sql }) => sql.endsWith("*"));
  const mayEcho = ({ column, sql, cells }: Term): boolean =>
    column !== undefined &&
    cells !== sql &&
    (!isDistinct || Boolean(column.keepsApart || column.misfits || column.unitOf));
  const echoed = hasStar ? [] : items.flatMap((item, at) => (mayEcho(item) ? at : []));
  const text = (...names: string[]): string => sqlOf(names.flatMap((name) => clauses.get(name) ?? []));
  const all = conditionsOf(clauses);
  const conditions = all.map((one) => {
    const column = one.sought?.[0]?.column ?? one.uses?.[0];
    const others = whereOf(all.filter((other) => other !== one));
    return {
      ...one,
      column,
      counting: `${text("")} SELECT count(*), count(${column?.name ?? 1}) ${text("FROM")} ${others}`,
    };
  });
  const echoes = echoed.map((at) => `, ${items[at]?.cells}`).join("");
  const sql = `${text("", "SELECT")}${echoes} ${text("FROM")} ${whereOf(all)} ${text("GROUP", "HAVING", "ORDER", "LIMIT")}`;
  return { ...found, sql, conditions: all.length > 1 ? conditions : [], items: hasStar ? undefined : items, echoed };
}
