// A comparison of a column with a value, made so that it means what its writer meant.

import { literal } from "../../lib/sql/tokens.ts";
import { NO_YEAR, readMoment } from "../../lib/table/dates.ts";
import { foldCase } from "./functions.ts";
import type { Column } from "./load.ts";

/** An operand, or a keyword or a sign between operands. */
export interface Term {
  sql: string;
  isOperand: boolean;
  /** It is this column and nothing more. `cells` is then the SQL for its cells as they were written. */
  column?: Column;
  cells?: string;
  /** It is a constant. */
  text?: string;
  number?: string;
  /** The columns that it names. */
  uses?: Column[];
  /** It is a bracket, or a call with this name, around these. */
  call?: string;
  inner?: Term[];
  /** It is a comparison, which the model wrote so. */
  plain?: string;
  sought?: Sought[];
}

/** A text that a query looks for in a column. `condition` finds the rows that have it. */
export interface Sought {
  column: Column;
  text: string;
  condition: string;
}

export class Refusal extends Error {}

export const isEquality = (operator: string): boolean => /^(==?|!=|<>)$/.test(operator);

/** A day or a time with no more precision than it was given. */
function boundOf(column: Column, text: string, operator: string): string | undefined {
  const given = /^\d{4}(-\d\d)?$|^\d{4}-\d\d-\d\d \d\d$/.test(text)
    ? text
    : (column.read(text) ?? readMoment(text)?.iso.dayFirst)?.toString();
  const iso = (given && column.withYear?.(given)) ?? given;
  if (!iso || (column.kind === "time" && iso[2] !== ":")) return undefined;
  // "At 10:00" is that minute, but "until 10:00" ends with its first second.
  return isEquality(operator) && /(^|[ T])\d\d?:\d\d$/.test(text) ? iso.slice(0, -3) : iso;
}

function withMoment(left: Term, column: Column, operator: string, text: string): string | undefined {
  const bound = boundOf(column, text, operator);
  if (!bound) return undefined;
  const isClock = bound[2] === ":";
  if (isClock && column.kind === "date" && !column.hasTimes)
    throw new Refusal(`${column.name} has days, and no times.`);
  const skipped = isClock && column.kind === "date" ? 11 : !column.lacksYear && bound.startsWith(NO_YEAR) ? 4 : 0;
  const wanted = isClock ? bound : bound.slice(skipped);
  const value = column.kind === "date" && wanted.length > 10 ? `(${left.sql} || ' 00:00:00')` : left.sql;
  return `substr(${value}, ${skipped + 1}, ${wanted.length}) ${operator} ${literal(wanted)}`;
}

/** The SQL for `left operator right`. `seek` hears of each text that is looked for. */
export function compare(left: Term, operator: string, right: Term, seek: (sought: Sought) => void): string {
  const { column, cells = left.sql } = left;
  const constant = right.text ?? right.number;
  const plain = `${left.sql} ${operator} ${right.sql}`;
  const isLike = operator === "LIKE";
  if (!column) {
    if (isLike || constant === undefined) return plain;
    // strftime gives '03', which is neither 3 nor '3'.
    const isPart = /^strftime \( '%[a-z]'/i.test(left.sql);
    if (
      /^-?\d+(\.\d+)?$/.test(constant) &&
      (isPart || (right.number && left.call) || /^(count|sum|avg|year|month|day|hour)$/.test(left.call ?? ""))
    )
      return isEquality(operator) && !isPart && right.number
        ? `(${plain}) ${/^=/.test(operator) ? "OR" : "AND"} ${left.sql} ${operator} ${literal(constant)}`
        : `as_number(${left.sql}) ${operator} ${constant}`;
    if (isPart && right.text) throw new Refusal(`${left.sql} gives digits, and never ${right.sql}.`);
    if (left.call === "time" && right.text)
      return `${left.sql} ${operator} ${literal(readMoment(constant)?.iso.dayFirst ?? constant)}`;
    return isEquality(operator) && right.text
      ? `fold_case(${left.sql}) ${operator} ${literal(foldCase(constant))}`
      : plain;
  }
  if (constant === undefined) {
    if (isLike) return `${cells} LIKE ${right.sql}`;
    const isText =
      column.kind === "text" &&
      !isEquality(operator) &&
      (right.column?.kind === "number" || /^(count|sum|avg)$/.test(right.call ?? ""));
    return isText ? `as_number(${left.sql}) ${operator} ${right.sql}` : plain;
  }
  const isOwn = cells === left.sql;
  const found = (test: (value: string, written: string) => string): string => {
    seek({ column, text: constant, condition: test(column.name, column.written ?? column.name) });
    return test(left.sql, cells);
  };
  if (isLike) {
    const orValue = column.kind !== "text" && !isOwn;
    return found((value, written) => `${written} LIKE ${right.sql}${orValue ? ` OR ${value} LIKE ${right.sql}` : ""}`);
  }
  if (column.kind === "date" || column.kind === "time") {
    const sql = withMoment(left, column, operator, constant);
    if (sql) return sql;
  } else if (column.kind === "number") {
    const value = right.number ?? column.read(constant);
    const isSpelt =
      column.keepsApart &&
      isEquality(operator) &&
      (right.text !== undefined
        ? String(value) !== constant || constant.includes(".")
        : constant.includes(".") && !column.assumption);
    if (value !== undefined && !isSpelt && !(column.unitOf && right.text && isEquality(operator)))
      return `${left.sql} ${operator} ${value}`;
  } else if (!isEquality(operator)) return right.number ? `as_number(${left.sql}) ${operator} ${right.sql}` : plain;
  if (!isEquality(operator)) throw new Refusal(`${column.name} holds ${column.kind}s, and ${right.sql} is none.`);
  const is = /^=/.test(operator);
  if (constant === "") return `${cells} IS ${is ? "" : "NOT "}NULL`;
  const match = found((_, written) =>
    column.keepsApart && column.kind === "text"
      ? `${written} IS ${literal(constant)}`
      : `fold_case(${written}) IS ${literal(foldCase(constant))}`,
  );
  return is ? match : `NOT (${match})`;
}
