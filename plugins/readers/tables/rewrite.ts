// Rewrites the expressions of a model's SELECT so that they cannot be wrong in silence. What cannot be made right is refused.
import { looseName } from "#plugin-api";
import { KEYWORDS, literal, partsOf, type Token, wordOf } from "../../lib/sql/tokens.ts";
import { compare, isEquality, Refusal, type Sought, type Term } from "./comparisons.ts";
import type { Column, Table } from "./load.ts";

const COMPARISON = /^(==?|!=|<>|[<>]=?|LIKE)$/;
const MIRRORED: Record<string, string> = { "<": ">", ">": "<", "<=": ">=", ">=": "<=" };
export const CLAUSE = /^(SELECT|FROM|WHERE|GROUP|HAVING|ORDER|LIMIT|ON|UNION|EXCEPT|INTERSECT)$/;
const ON_NUMBERS = /^(round|abs|ceil|ceiling|floor|sqrt|pow|power|median)$/;
const ON_DATES = /^(strftime|date|time|datetime|julianday|unixepoch)$/;
const AGGREGATES = /^(sum|total|avg|min|max|median)$/;

export const sqlOf = (terms: Term[]): string => terms.map(({ sql }) => sql).join(" ");
export const keywordOf = (term?: Term): string => (term && !term.isOperand ? term.sql.toUpperCase() : "");
const operand = (sql: string, ...parts: Term[]): Term => ({
  sql,
  isOperand: true,
  uses: parts.flatMap(({ uses = [] }) => uses),
});

export function splitAtCommas(terms: Term[]): Term[][] {
  const parts: Term[][] = [[]];
  for (const term of terms) term.sql === "," ? parts.push([]) : parts.at(-1)?.push(term);
  return parts;
}

/** Joins the operands on both sides of each of these operators, from the left. */
function joined(terms: Term[], operators: RegExp, join: (left: Term, operator: string, right: Term) => string): Term[] {
  const result: Term[] = [];
  for (const right of terms) {
    const [left, operator] = [result.at(-2), keywordOf(result.at(-1))];
    if (left?.isOperand && right.isOperand && operators.test(operator))
      result.splice(-2, 2, operand(join(left, operator, right), left, right));
    else result.push(right);
  }
  return result;
}

export class Rewriter {
  readonly sought: Sought[] = [];
  readonly uses = new Set<Column>();
  readonly #flat: string[];

  /** `isNested` is for a statement whose subqueries hide the columns that are stored beside the model's. */
  constructor(
    readonly tokens: Token[],
    private readonly tables: Table[],
    private readonly isNested: boolean,
  ) {
    this.#flat = (tokens as string[]).flat(Infinity).map((token) => token.toLowerCase());
  }

  names = (name: string): boolean => this.#flat.some((token) => partsOf(token).at(-1) === name && token[0] !== "'");

  #isAlias = (name: string): boolean =>
    this.#flat.some((token, at) => this.#flat[at - 1] === "as" && partsOf(token)[0] === name);

  #name(token: string, isInCall: boolean): Term {
    const parts = partsOf(token);
    const [name = "", owner] = parts.map((part) => part.toLowerCase()).reverse();
    const isOwner = ({ name }: Table): boolean =>
      name === owner ||
      this.#flat.some((word, at) => word === name && this.#flat[at + (this.#flat[at + 1] === "as" ? 2 : 1)] === owner);
    const columns = [this.tables.filter(isOwner), this.tables.filter((table) => this.names(table.name))]
      .flat()
      .flatMap(({ columns }) => columns);
    const byLabel = (): Column | undefined =>
      /["`\]]$/.test(token) && !this.#isAlias(name)
        ? columns.find(({ label }) => looseName(label) === looseName(name))
        : undefined;
    const column = columns.find((one) => one.name === name || one.written === name) ?? byLabel();
    if (!column || token.endsWith("*")) return operand(token);
    this.uses.add(column);
    if (column.written === name || (!isInCall && !owner && this.#isAlias(name))) return operand(token);
    const prefix = owner ? `${token.slice(0, token.indexOf("."))}.` : "";
    const sql = prefix + column.name;
    return {
      sql,
      isOperand: true,
      column,
      cells: column.written && !this.isNested ? prefix + column.written : sql,
      uses: [column],
    };
  }

  #call(name: string, inner: Term[], window: string): Term {
    const args = splitAtCommas(inner);
    const [first = []] = args;
    const asNumber = (terms: Term[]): string => `as_number(${sqlOf(terms)})`;
    const type = sqlOf(first.slice(-1));
    let sql = `${name} ( ${sqlOf(inner)} )${window}`;
    if (ON_NUMBERS.test(name)) sql = `${name}(${args.map(asNumber)})${window}`;
    if (name === "cast" && /^(date|datetime|timestamp)$/i.test(type))
      sql = `${/^date$/i.test(type) ? "date" : "datetime"}(${sqlOf(first.slice(0, -2))})`;
    else if (name === "cast" && !/^(text|(var)?char)/i.test(type))
      sql = `CAST(${asNumber(first.slice(0, -2))} AS ${type})`;
    const given = inner.find(({ column }) => column)?.column;
    if (ON_DATES.test(name) && given && !/date|time/.test(given.kind) && !/'(unixepoch|auto)'/.test(sql))
      throw new Refusal(`${given.name} holds no dates, so ${name} cannot read it.`);
    const term = { ...operand(sql, ...inner), call: name, inner };
    const mixed = term.uses?.find(
      (column) => column.unitColumn && (column.unitOf || (first.length === 1 && given === column)),
    );
    if (!mixed || !AGGREGATES.test(name) || args.length > 1) return term;
    const reason = `${mixed.name} has several units, which cannot be added or compared. Add GROUP BY ${mixed.unitColumn}, and select that too.`;
    if (window || this.isNested) return term;
    const units = `count(DISTINCT CASE WHEN (${sqlOf(first.slice(-1))}) <> 0 THEN ${mixed.unitColumn} END)`;
    return {
      ...term,
      sql: `CASE WHEN ${units} > 1 THEN refuse(${literal(reason)} || substr(count(*), 1, 0)) ELSE ${sql} END`,
      uses: [],
    };
  }

  /** Operands, each with its sign, its arguments and its window, and what stands between them. */
  #terms(tokens: Token[], isInCall: boolean): Term[] {
    const terms: Term[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const [token = "", next] = [tokens[at], tokens[at + 1]];
      let term: Term;
      if (Array.isArray(token)) {
        const inner = this.rewrite(token.slice(1, -1), isInCall);
        term = { ...operand(`${token[0]} ${sqlOf(inner)} ${token.at(-1)}`, ...inner), inner };
        if (token[0] === "(" && inner.length === 1 && keywordOf(terms.at(-1)) !== "IN") term = { ...inner[0], ...term };
      } else if (token[0] === "'") term = { ...operand(token), text: token.slice(1, -1).replaceAll("''", "'") };
      else if (/^\.?\d/.test(token)) term = { ...operand(token), number: token };
      else if (KEYWORDS.has(wordOf(token)) || !/^[\p{L}_"`[]/u.test(token)) term = { sql: token, isOperand: false };
      else if (Array.isArray(next) && next[0] === "(") {
        let window = "";
        for (at++; /^(FILTER|OVER)$/.test(wordOf(tokens[at + 1])); at += 2)
          window += ` ${tokens[at + 1]} ${sqlOf(this.#terms(tokens.slice(at + 2, at + 3), true))}`;
        term = this.#call(token.toLowerCase(), this.rewrite(next.slice(1, -1), true), window);
      } else term = keywordOf(terms.at(-1)) === "AS" ? operand(token) : this.#name(token, isInCall);
      if (term.isOperand && keywordOf(terms.at(-1)) === "-" && !terms.at(-2)?.isOperand) {
        terms.pop();
        term = term.number
          ? { ...operand(`-${term.sql}`), number: `-${term.sql}` }
          : operand(`calculate(0, '-', ${term.sql})`, term);
      }
      terms.push(term);
    }
    return terms;
  }

  #compare(left: Term, operator: string, right: Term): string {
    const seek = (sought: Sought): void => void this.sought.push(sought);
    const isTurned = operator !== "LIKE" && (left.text ?? left.number) !== undefined;
    const [a, b] = [left.column, right.column];
    const rows = (column: Column): number => this.tables.find(({ name }) => name === column.table)?.count ?? 0;
    // No index serves a function, so a large join has only SQLite's own folding, which knows ASCII.
    if (
      a?.kind === "text" &&
      b?.kind === "text" &&
      isEquality(operator) &&
      !a.keepsApart &&
      !b.keepsApart &&
      rows(a) * rows(b) < 1e6
    )
      return `(fold_case(${left.sql}) ${operator} fold_case(${right.sql}))`;
    return `(${isTurned ? compare(right, MIRRORED[operator] ?? operator, left, seek) : compare(left, operator, right, seek)})`;
  }

  /** The comparison that starts at this operand, and how many terms it takes. */
  #comparisonAt(terms: Term[], at: number): [sql: string, length: number] | undefined {
    const not = Number(keywordOf(terms[at + 1]) === "NOT");
    const [left, operator, right] = [terms[at] as Term, keywordOf(terms[at + 1 + not]), terms[at + 2 + not]];
    const [then, last] = [keywordOf(terms[at + 3 + not]), terms[at + 4 + not]];
    if (
      !left.isOperand ||
      !right?.isOperand ||
      /^(COLLATE|ESCAPE)$/.test(then) ||
      keywordOf(terms[at - 1]) === "COLLATE"
    )
      return undefined;
    const made = (sql: string, length: number): [string, number] => [not ? `(NOT (${sql}))` : `(${sql})`, length + not];
    if (COMPARISON.test(operator)) return made(this.#compare(left, operator, right), 3);
    if (operator === "BETWEEN" && then === "AND" && last?.isOperand)
      return made(`${this.#compare(left, ">=", right)} AND ${this.#compare(left, "<=", last)}`, 5);
    const listed = right.inner?.filter(({ sql }) => sql !== ",") ?? [];
    if (operator === "IN" && listed.length > 0 && listed.every(({ text, number }) => (text ?? number) !== undefined))
      return made(listed.map((one) => this.#compare(left, "=", one)).join(" OR "), 3);
    return undefined;
  }

  /** Empty cells sort last, and cells that have one value but must be kept apart are grouped as they were written. */
  #inClauses(terms: Term[]): Term[] {
    let [clause, isDistinct] = ["", false];
    return terms.map((term, at) => {
      const word = keywordOf(term);
      if (CLAUSE.test(word)) [clause, isDistinct] = [word, false];
      if (/^(preceding|following|current)$/i.test(term.sql) && !term.column) clause = "FRAME";
      isDistinct ||= word === "DISTINCT";
      const { column, cells = term.sql } = term;
      if (
        column &&
        (clause === "GROUP" || (isDistinct && !clause)) &&
        (column.keepsApart || column.misfits || column.unitOf)
      )
        return { ...term, sql: cells };
      const next = terms[at + 1];
      const endsKey =
        clause === "ORDER" && (term.isOperand || word === "ASC") && (!next || /^(,|LIMIT)$/.test(keywordOf(next)));
      return endsKey && keywordOf(terms[at - 1]) !== "NULLS" ? { ...term, sql: `${term.sql} NULLS LAST` } : term;
    });
  }

  rewrite(tokens: Token[], isInCall = false): Term[] {
    const calculated = (left: Term, operator: string, right: Term): string =>
      `calculate(${left.sql}, '${operator}', ${right.sql})`;
    let terms = joined(
      this.#terms(tokens, isInCall),
      /^(\|\||->>?)$/,
      (left, operator, right) => `(${left.sql} ${operator} ${right.sql})`,
    );
    terms = joined(joined(terms, /^[*/%]$/, calculated), /^[+-]$/, calculated);
    for (let at = 0; at < terms.length; at++) {
      const before = this.sought.length;
      const [sql, length = 0] = this.#comparisonAt(terms, at) ?? [];
      // A search for a text is of the cells as they were written, and ranks no value.
      if (!sql) continue;
      const [parts, sought] = [terms.slice(at, at + length), this.sought.slice(before)];
      terms.splice(at, length, { ...operand(sql, ...(sought.length > 0 ? [] : parts)), sought, plain: sqlOf(parts) });
    }
    return this.#inClauses(terms);
  }
}
