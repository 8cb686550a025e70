// What SQLite's own functions do wrong in silence, these do right or refuse. Their source is sent to the query's
// process, so each of the two may use nothing from outside itself.
import type { DatabaseSync, SQLInputValue, SQLOutputValue, StatementSync } from "node:sqlite";

/** A text without its case or its width, in any script. */
export function foldCase(text: string): string {
  return /[\u0080-\uffff]/.test(text)
    ? text
        .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
        .toUpperCase()
        .toLowerCase()
        .normalize("NFC")
        .replaceAll("ς", "σ")
        .replaceAll("i\u0307", "i")
    : text.toLowerCase();
}

export function addFunctions(database: DatabaseSync, fold: typeof foldCase): void {
  /** A whole number, and how many of its digits stand after the point. */
  type Decimal = [digits: bigint, places: number];

  function decimalOf(value: SQLOutputValue): Decimal {
    if (typeof value === "bigint") return [value, 0];
    if (typeof value === "number" && Math.abs(value) < 1e12 && Math.round(value * 100) / 100 === value)
      return [BigInt(Math.round(value * 100)), 2];
    const [, whole, fraction = "", exponent = "0"] =
      /^([-+]?\d+)(?:\.(\d+))?(?:e([-+]?\d{1,3}))?$/i.exec(String(value)) ?? [];
    if (whole === undefined) {
      const advice = /^\d{4}-\d\d-\d\d|^\d\d:\d\d/.test(String(value))
        ? " For the days between two dates, use julianday(a) - julianday(b)."
        : "";
      throw new Error(`'${String(value).slice(0, 40)}' is a text, and cannot be calculated with.${advice}`);
    }
    const [digits, places] = [BigInt(whole + fraction), fraction.length - Number(exponent)];
    return places < 0 ? [digits * 10n ** BigInt(-places), 0] : [digits, places];
  }

  /** A sum with more digits than a number holds is a text. */
  function toValue([digits, places]: Decimal): SQLInputValue {
    const size = String(digits < 0n ? -digits : digits).padStart(places + 1, "0");
    const fraction = size.slice(size.length - places).replace(/0+$/, "");
    const text = `${digits < 0n ? "-" : ""}${size.slice(0, size.length - places)}${fraction && `.${fraction}`}`;
    if (!fraction) return BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : text;
    return fraction.length <= 4 && String(Number(text)) !== text ? text : Number(text);
  }

  function plus([a, aPlaces]: Decimal, [b, bPlaces]: Decimal, sign = 1n): Decimal {
    if (aPlaces === bPlaces) return [a + sign * b, aPlaces];
    const places = Math.max(aPlaces, bPlaces);
    return [a * 10n ** BigInt(places - aPlaces) + sign * b * 10n ** BigInt(places - bPlaces), places];
  }

  const options = { deterministic: true, useBigIntArguments: true };
  const define = (name: string, work: (...values: SQLOutputValue[]) => SQLInputValue): void =>
    database.function(name, { ...options, varargs: true }, (...values) =>
      values.includes(null) ? null : work(...values),
    );

  define("refuse", (reason) => {
    throw new Error(String(reason));
  });
  define("as_number", (value) => (typeof value === "string" ? toValue(decimalOf(value)) : (value as number)));
  define("calculate", (left, operator, right) => {
    const [a, b] = [decimalOf(left ?? null), decimalOf(right ?? null)];
    if (operator === "*") return toValue([a[0] * b[0], a[1] + b[1]]);
    if (operator === "+" || operator === "-") return toValue(plus(a, b, operator === "+" ? 1n : -1n));
    if (b[0] === 0n) return null;
    const [x, y] = [plus(a, [0n, b[1]]), plus(b, [0n, a[1]])];
    if (operator === "%") return toValue([x[0] % y[0], x[1]]);
    return x[0] % y[0] === 0n ? toValue([x[0] / y[0], 0]) : Number(x[0]) / Number(y[0]);
  });

  type Running = { sum: Decimal; count: number };
  const adding =
    (sign: bigint) =>
    (running: Running, value: SQLOutputValue): Running =>
      value === null
        ? running
        : { sum: plus(running.sum, decimalOf(value), sign), count: running.count + Number(sign) };
  const results: Record<string, (running: Running) => SQLInputValue> = {
    sum: ({ sum, count }) => (count > 0 ? toValue(sum) : null),
    total: ({ sum }) => toValue(sum),
    avg: ({ sum, count }) => (count > 0 ? Number(toValue(sum)) / count : null),
  };
  for (const [name, result] of Object.entries(results))
    database.aggregate(name, {
      ...options,
      start: { sum: [0n, 0], count: 0 },
      step: adding(1n),
      inverse: adding(-1n),
      result,
    } as never);

  define("fold_case", (text) => fold(String(text)));
  define("lower", (text) => String(text).toLowerCase());
  define("upper", (text) => String(text).toUpperCase());
  const patterns = new Map<string, RegExp>();
  database.function("like", { ...options, varargs: true }, (pattern, text, escapes = "\0") => {
    if (pattern === null) return null;
    const key = `${escapes}${pattern}`;
    if (!patterns.has(key)) {
      const pieces = fold(String(pattern)).match(new RegExp(`${RegExp.escape(String(escapes))}.|%+|.`, "gsu")) ?? [];
      const sources = pieces.map((piece) =>
        piece[0] === "%" ? ".*" : piece === "_" ? "." : RegExp.escape([...piece].at(-1) ?? ""),
      );
      patterns.set(key, new RegExp(`^${sources.join("")}$`.replace(/^\^\.\*|(?<!\\)\.\*\$$/g, ""), "s"));
    }
    // An empty cell is unlike every text, so NOT LIKE keeps its row.
    return text !== null && patterns.get(key)?.test(fold(String(text))) ? 1n : 0n;
  });

  // SQLite answers NULL to a date, a modifier or a format that it does not know, and older versions know fewer.
  const plain = new (database.constructor as typeof DatabaseSync)(":memory:");
  const statements = new Map<string, StatementSync>();
  function builtIn(name: string, ...values: SQLOutputValue[]): SQLInputValue {
    // SQLite takes a small number for a day before the year 1, though it is more likely a spreadsheet's.
    const [moment, ...modifiers] = values.slice(Number(name === "strftime"));
    if (Number(moment) < 1_721_426 && !modifiers.includes("unixepoch"))
      throw new Error(`${moment} is a number, and no date. A spreadsheet's day n is date('1899-12-30', n || ' days').`);
    const sql = `SELECT ${name}(${values.map(() => "?")}) AS value`;
    if (!statements.has(sql)) statements.set(sql, plain.prepare(sql));
    const value = statements.get(sql)?.get(...values)?.value ?? null;
    if (value !== null) return value;
    const given = values.map((one) => `'${String(one).slice(0, 40)}'`).join(", ");
    throw new Error(`${name}(${given}) has no value. A date is written as 2026-01-31, and a modifier as '+1 month'.`);
  }
  for (const name of ["date", "time", "datetime", "julianday"]) define(name, (...values) => builtIn(name, ...values));
  const months = "January February March April May June July August September October November December".split(" ");
  const days = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
  define("strftime", (format, ...moment) => {
    const part = (code: string): string => String(builtIn("strftime", `%${code}`, ...moment));
    const more: Record<string, () => string | undefined> = {
      y: () => part("Y").slice(2),
      B: () => months[Number(part("m")) - 1],
      b: () => more.B?.()?.slice(0, 3),
      A: () => days[Number(part("w"))],
      a: () => more.A?.()?.slice(0, 3),
      u: () => String(Number(part("w")) || 7),
      F: () => part("Y-%m-%d"),
    };
    return builtIn(
      "strftime",
      String(format).replace(/%(.)/g, (all, code) => more[code]?.() ?? all),
      ...moment,
    );
  });

  // A model knows these from other databases.
  for (const [name, place] of Object.entries({ year: 1, month: 2, day: 3, hour: 4, minute: 5 }))
    define(name, (moment) => {
      const part = /^(?:(\d{4})-(\d\d)-(\d\d) ?)?(?:(\d\d):(\d\d))?/.exec(String(moment))?.[place];
      if (part === undefined) throw new Error(`'${String(moment).slice(0, 40)}' has no ${name}.`);
      return BigInt(part);
    });
}
