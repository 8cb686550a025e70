// A number as people and spreadsheets write it.

export type DecimalMark = "." | ",";

export interface Amount {
  /** Its plain digits under each decimal mark with which it can be read. */
  digits: Partial<Record<DecimalMark, string>>;
  /** A currency, a percent sign, a measure, or nothing. */
  unit: string;
  /** Something follows that is no part of the value, as in `12 (3)`. */
  hasRemark: boolean;
}

/** Follows the numbers of a sheet's row in which a formula adds up a column. It is a space, so readers pass over it. */
export const SUM_MARK = "\u2008";

const LONGEST_CELL = 80;
const PLAIN = /^-?\d+$/;
const PLAIN_FRACTION = /^-?\d+\.\d\d?$/;
const REMARK = /(?<=\d.*?)\s*(?:\([^()]*\)|\[[^[\]]*\]|[*†‡]+)$/;
const SIGN = "[-+−–(]?";
const BEFORE = String.raw`[A-Z]{0,3}\p{Sc}|[A-Z]{3}|(?:kr|Rs|Rp|zł)\.?|S?Fr\.`;
const AFTER = String.raw`[\p{L}\p{Sc}%‰°][\p{L}\p{Sc}/²³]{0,11}\.?`;
const SHAPE = new RegExp(
  String.raw`^(${SIGN}) ?(${BEFORE})? *(${SIGN}) ?([.,]?\d(?:[\d.,'’ ]*\d)?)([eE][+-]?\d{1,2})?(?:[.,]-|\.)? ?([)-]?) ?(${AFTER})?([)-]?)$`,
  "u",
);
const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^(\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:\.(\d+))?$/,
  ",": /^(\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:,(\d+))?$/,
};

let currencyCodes: Set<string> | undefined;

export function isCurrencyCode(text: string): boolean {
  if (text.length !== 3) return false;
  currencyCodes ??= new Set(Intl.supportedValuesOf("currency"));
  return currencyCodes.has(text.toUpperCase());
}

export const isCurrency = (unit: string): boolean =>
  /\p{Sc}|^(kr|Rs|Rp|zł|Kč|S?Fr)$/u.test(unit) || isCurrencyCode(unit);

/** An ordinal's ending is no unit, and a plural is none of its own. */
const unitFrom = (written: string): string =>
  written.replace(/^(st|nd|rd|th)$|\.$/, "").replace(/(?<=^\p{Ll}{3,})s$/u, "");

export function readAmount(cell: string): Amount | undefined {
  if (PLAIN.test(cell)) return { digits: { ".": cell, ",": cell }, unit: "", hasRemark: false };
  if (PLAIN_FRACTION.test(cell)) return { digits: { ".": cell }, unit: "", hasRemark: false };
  if (cell.length > LONGEST_CELL) return undefined;
  const text = cell.replace(/[０-９．，－\s]/g, (character) => character.normalize("NFKC"));
  const bare = text.replace(REMARK, "");
  const [, first, before = "", second, body, exponent = "", third, after = "", fourth] = SHAPE.exec(bare) ?? [];
  const signs = `${first}${second}${third}${fourth}`;
  if (!body || !/^([-+−–]?|\(\))$/.test(signs) || (/^[A-Z]{3}$/.test(before) && !isCurrencyCode(before)))
    return undefined;
  const digits: Amount["digits"] = {};
  for (const mark of [".", ","] as const) {
    const [isForm, whole = "", fraction] = FORMS[mark].exec(body) ?? [];
    if (isForm)
      digits[mark] =
        `${/^\+?$/.test(signs) ? "" : "-"}${whole.replace(/\D/g, "") || 0}${fraction ? `.${fraction}` : ""}${exponent}`;
  }
  const unit = unitFrom(before + (before && after ? " " : "") + after);
  return digits["."] || digits[","] ? { digits, unit, hasRemark: bare !== text } : undefined;
}

const scaled = (base: string, factors: Record<string, number>): [string, Measure][] =>
  Object.entries(factors).flatMap(([names, factor]) =>
    names.split(" ").map((name): [string, Measure] => [name, { base, factor }]),
  );

export interface Measure {
  base: string;
  factor: number;
}

/** Units that differ only by a fixed factor. A lone `m` is not among them, since it may be metres or millions. */
export const MEASURES = new Map([
  ...scaled("ms", {
    ns: 1e-6,
    "us µs μs usec": 1e-3,
    "ms msec millisecond": 1,
    "s sec second": 1e3,
    "min minute": 6e4,
    "h hr hrs hour": 36e5,
  }),
  ...scaled("bytes", {
    "B byte": 1,
    "kB KB kb": 1e3,
    MB: 1e6,
    GB: 1e9,
    TB: 1e12,
    "Ki KiB": 2 ** 10,
    "Mi MiB": 2 ** 20,
    "Gi GiB": 2 ** 30,
    "Ti TiB": 2 ** 40,
  }),
]);
