// What a column holds, judged on all of its cells.
import {
  type DayOrder,
  HOURS,
  inUtc,
  lastMonthOfNextYear,
  NEXT_YEAR,
  NO_YEAR,
  readDuration,
  readMoment,
} from "../../lib/table/dates.ts";
import { type DecimalMark, isCurrency, isCurrencyCode, MEASURES, readAmount } from "../../lib/table/numbers.ts";
import { foldCase } from "./functions.ts";
import type { Rows } from "./rows.ts";

export type Value = string | number | bigint;

/** How a column's cells become values. */
export interface Conversion {
  kind: "number" | "date" | "time" | "text";
  /** Gives nothing for a cell that is not of the column's kind. */
  read(cell: string): Value | undefined;
  /** Some value is not its cell, so the cells are stored too. */
  changesCells: boolean;
  /** Cells that differ may have one value, so they are grouped and matched as they were written. */
  keepsApart?: boolean;
  /** One for the whole column, or a way to read each cell's where they differ. */
  unit?: string;
  unitOf?(cell: string): string;
  hasTimes?: boolean;
  lacksYear?: boolean;
  /** Where it lacks the year: gives a date the one that stands for it here. */
  withYear?(iso: string): string;
  isCurrencyCode?: boolean;
  /** A cell has bytes that were not UTF-8. */
  isDamaged?: boolean;
  assumption?: string;
}

/** Equal cells are looked at once, as long as there are no more than these between them. */
const REMEMBERED = 4096;
/** A column with more is of names or ids, whose groups nobody asks for. */
const MOST_SPELLINGS = 20_000;
const MOST_UNITS = 8;
const NOTHING = /^(\p{Sc}? ?[-–—−]+ ?\p{Sc}?|n\/?a|#n\/a|null|nil|nan|\?)$/iu;
const SHORT_AND_PLAIN = /^-?\d{1,9}(\.\d{1,5})?$/;
const WHOLE = /^[1-9]\d{0,14}$/;
const NAMES_IDS = /(^|[^a-z])(id|key|code|token|sku|hash|symbol)s?$/i;
const NAMES_VERSIONS = /(^|[^a-z])(version|ver)$/i;
const TRUTHS = new Map([
  ["true", 1],
  ["false", 0],
]);

const isNothing = (cell: string): boolean => cell.length <= 6 && NOTHING.test(cell);

/** Gives nothing where a double or a 64-bit integer would lose digits that matter. */
function numberFrom(digits: string): number | bigint | undefined {
  const number = Number(digits);
  if (digits.length <= 15) return number;
  if (/^-?\d+$/.test(digits))
    return Number.isSafeInteger(number)
      ? number
      : BigInt.asIntN(64, BigInt(digits)) === BigInt(digits)
        ? BigInt(digits)
        : undefined;
  return Math.abs(number) < 1e9 || /e/i.test(digits) || String(number) === digits.replace(/\.?0+$/, "")
    ? number
    : undefined;
}

/** As a word is written at the start of a sentence, in a heading or in haste. */
const isWordLike = (text: string): boolean => !/\d|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(text);

export class ColumnSurvey {
  /** The cells that can be read with only this decimal mark, and an example that reads differently with each. */
  readonly onlyWith = { ".": 0, ",": 0 };
  /** The same for the order of day and month. */
  readonly onlyIn = { dayFirst: 0, monthFirst: 0 };
  #unsureNumber?: string;
  #unsureDay?: string;
  readonly #waiting = new Map<string, number>();
  readonly #counts = { filled: 0, numbers: 0, dates: 0, times: 0, durations: 0, truths: 0, codes: 0 };
  readonly #units = new Set<string>();
  readonly #offsets = new Set<number>();
  readonly #months = new Set<number>();
  /** The first spelling of each text without its case. */
  readonly #spellings = new Map<string, string>();
  #otherSpelling?: string;
  #paddedFraction?: string;
  #shortestFraction = Infinity;
  readonly #has = {
    code: false,
    remark: false,
    dress: false,
    gluedUnit: false,
    clock: false,
    year: false,
    idCase: false,
    damage: false,
  };

  add(cell: string): void {
    if (cell === "") return;
    // Most cells of a large table are such, and tell nothing but their count.
    if (WHOLE.test(cell)) {
      this.#counts.filled++;
      this.#counts.numbers++;
      this.#units.add("");
      return;
    }
    this.#waiting.set(cell, (this.#waiting.get(cell) ?? 0) + 1);
    if (this.#waiting.size === REMEMBERED) this.finish();
  }

  /** Call it after the last cell. */
  finish(): void {
    for (const [cell, count] of this.#waiting) this.#look(cell, count);
    this.#waiting.clear();
  }

  #look(cell: string, count: number): void {
    const [counts, has] = [this.#counts, this.#has];
    has.damage ||= cell.includes("\ufffd");
    if (!isNothing(cell)) counts.filled += count;
    if (
      cell.length <= 80 &&
      /[\d０-９]/.test(cell) &&
      (this.#lookAtMoment(cell, count) || this.#lookAtAmount(cell, count))
    )
      return;
    has.dress = true;
    if (readDuration(cell) !== undefined) counts.durations += count;
    if (isCurrencyCode(cell)) counts.codes += count;
    if (this.#spellings.size === MOST_SPELLINGS || cell.length > 80) return;
    const folded = foldCase(cell);
    if (TRUTHS.has(folded)) counts.truths += count;
    const first = this.#spellings.get(folded) ?? cell;
    this.#spellings.set(folded, first);
    if (first === cell) return;
    this.#otherSpelling = cell;
    has.idCase ||= !isWordLike(cell) || !isWordLike(first);
  }

  #lookAtMoment(cell: string, count: number): boolean {
    const moment = /^-?\d*\.?\d*$/.test(cell) ? undefined : readMoment(cell);
    if (!moment) return false;
    const { dayFirst, monthFirst } = moment.iso;
    const iso = (dayFirst ?? monthFirst) as string;
    this.#counts[iso[2] === ":" ? "times" : "dates"] += count;
    if (!dayFirst || !monthFirst) this.onlyIn[dayFirst ? "dayFirst" : "monthFirst"] += count;
    else if (dayFirst !== monthFirst) this.#unsureDay ??= cell;
    if (moment.offset !== undefined) this.#offsets.add(moment.offset);
    this.#has.dress ||= iso !== cell;
    this.#has.clock ||= iso.length > 10;
    if (iso.startsWith(NO_YEAR)) this.#months.add(Number(iso.slice(5, 7)));
    this.#has.year ||= !iso.startsWith(NO_YEAR);
    return true;
  }

  #lookAtAmount(cell: string, count: number): boolean {
    const amount = readAmount(cell);
    if (!amount) return false;
    const { ".": point, ",": comma } = amount.digits;
    const [digits, has] = [(point ?? comma) as string, this.#has];
    this.#counts.numbers += count;
    if (!point || !comma) this.onlyWith[point ? "." : ","] += count;
    else if (point !== comma) this.#unsureNumber ??= cell;
    if (this.#units.size <= MOST_UNITS || isCurrency(amount.unit)) this.#units.add(amount.unit);
    const number = numberFrom(digits);
    has.code ||= /^\+?0\d+$|^\+\d[\d ]{8,}$/.test(cell) || number === undefined;
    has.remark ||= amount.hasRemark;
    has.gluedUnit ||= /\d\p{L}+$/u.test(cell) && amount.unit !== "" && !isCurrency(amount.unit);
    has.dress ||= String(number) !== cell;
    const fraction = /^\d+\.(\d+)$/.exec(cell)?.[1];
    if (fraction) this.#shortestFraction = Math.min(this.#shortestFraction, fraction.length);
    if (fraction && /[1-9]0+$/.test(fraction)) this.#paddedFraction = cell;
    return true;
  }

  /** `usual` is what the table's other columns and its delimiter suggest, and is taken where this one's cells leave a doubt. */
  conversion(label: string, usual: { mark: DecimalMark; isMarkSure: boolean; order?: DayOrder }): Conversion {
    const { filled, numbers, dates, times, durations, truths } = this.#counts;
    const isMost = (count: number): boolean => count * 2 > filled;
    const typed =
      (truths === filled &&
        filled > 0 && {
          kind: "number" as const,
          changesCells: true,
          read: (cell: string) => TRUTHS.get(cell.toLowerCase()),
        }) ||
      // One cell past 24:00 shows that the others are no times of day either.
      (durations > 0 &&
        isMost(durations + times) && {
          kind: "number" as const,
          changesCells: true,
          read: readDuration,
          unit: HOURS,
        }) ||
      (isMost(numbers) && this.#numbers(label, usual.mark, usual.isMarkSure)) ||
      (isMost(Math.max(dates, times)) && this.#moments(label, dates > times ? "date" : "time", usual.order));
    return { ...(typed || this.#texts(label)), isDamaged: this.#has.damage };
  }

  #texts(label: string): Conversion {
    const { codes, filled } = this.#counts;
    const [spellings, other] = [this.#spellings, this.#otherSpelling];
    const plain = {
      kind: "text",
      read: (cell: string) => cell,
      changesCells: false,
      isCurrencyCode: codes === filled && spellings.size > 1,
    } as const;
    if (!other) return plain;
    if (this.#has.idCase || NAMES_IDS.test(label)) return { ...plain, keepsApart: true };
    const read = (cell: string): string => spellings.get(foldCase(cell)) ?? cell;
    return { ...plain, read, changesCells: true, assumption: `In ${label}, ${other} counts as ${read(other)}.` };
  }

  #numbers(label: string, usual: DecimalMark, isSure: boolean): Conversion | undefined {
    const { ".": points, ",": commas } = this.onlyWith;
    const [has, unsure, padded] = [this.#has, this.#unsureNumber, this.#paddedFraction];
    const mark = points === commas ? usual : points > commas ? "." : ",";
    // A sign that only some cells have is the others' too, but a word such as CR is not.
    const units = [...this.#units].filter(
      (unit, _, all) => unit || !all.every((one) => !one || one === "%" || isCurrency(one)),
    );
    const bases = new Set(units.filter(Boolean).map((unit) => MEASURES.get(unit)?.base));
    const base = units.length > 1 && !units.includes("") && bases.size === 1 ? [...bases][0] : undefined;
    const isMixed = units.length > 1 && !base;
    const isOdd =
      isMixed && !units.every((unit) => !unit || isCurrency(unit)) && (has.gluedUnit || units.length > MOST_UNITS);
    if (has.code || isOdd || NAMES_VERSIONS.test(label)) return undefined;
    function read(cell: string): number | bigint | undefined {
      if (mark === "." && !base && SHORT_AND_PLAIN.test(cell)) return Number(cell);
      const amount = readAmount(cell);
      const digits = amount?.digits[mark];
      const factor = base && MEASURES.get(amount?.unit ?? "")?.factor;
      return digits === undefined
        ? undefined
        : factor
          ? Number((Number(digits) * factor).toPrecision(15))
          : numberFrom(digits);
    }
    const isUneven =
      padded !== undefined && mark === "." && this.#shortestFraction < padded.length - padded.indexOf(".") - 1;
    const assumption =
      unsure && points === commas && !isSure
        ? `In ${label}, ${unsure} is read as ${read(unsure)}. Write it with no thousands mark if that is wrong.`
        : has.remark
          ? `In ${label}, what follows a number in brackets or as a footnote is no part of its value.`
          : undefined;
    return {
      kind: "number",
      read,
      changesCells: has.dress || mark === "," || this.#counts.dates + this.#counts.times > 0,
      keepsApart: has.remark || isUneven,
      unit: isMixed ? undefined : (base ?? units[0]),
      unitOf: isMixed ? (cell) => readAmount(cell)?.unit ?? "" : undefined,
      assumption,
    };
  }

  #moments(label: string, kind: "date" | "time", usual?: DayOrder): Conversion {
    const { dayFirst, monthFirst } = this.onlyIn;
    const order = dayFirst === monthFirst ? (usual ?? "dayFirst") : dayFirst > monthFirst ? "dayFirst" : "monthFirst";
    const [has, unsure, isZoned] = [this.#has, this.#unsureDay, this.#offsets.size > 1];
    const lacksYear = kind === "date" && !has.year;
    // Days with no time, such as birthdays, come back each year.
    const turn = lacksYear && has.clock ? lastMonthOfNextYear(this.#months) : 0;
    const withYear = (iso: string): string =>
      iso.replace(/^\d{4}/, Number(iso.slice(5, 7) || 12) <= turn ? NEXT_YEAR : NO_YEAR);
    function read(cell: string): string | undefined {
      const moment = readMoment(cell);
      const iso = moment?.iso[order];
      if (!iso || (iso[2] === ":") !== (kind === "time")) return undefined;
      return turn ? withYear(iso) : isZoned && moment.offset ? inUtc(iso, moment.offset) : iso;
    }
    const assumption =
      unsure && dayFirst === monthFirst && !usual
        ? `In ${label}, ${unsure} is read as ${read(unsure)}. Write dates year first if that is wrong.`
        : isZoned
          ? `The times in ${label} are of several zones, and are compared in UTC.`
          : undefined;
    const changesCells = has.dress || this.#counts[kind === "date" ? "dates" : "times"] < this.#counts.filled;
    return { kind, read, changesCells, hasTimes: has.clock, lacksYear, ...(lacksYear && { withYear }), assumption };
  }
}

/** The conversion of each column. One that leaves a doubt follows the others. */
export function conversionsOf(surveys: ColumnSurvey[], { labels, delimiter, isSheet }: Rows): Conversion[] {
  for (const survey of surveys) survey.finish();
  const only = <Choice extends string>(counts: Record<Choice, number>[], choices: Choice[]): Choice | undefined => {
    const [seen, other] = choices.filter((choice) => counts.some((count) => count[choice] > 0));
    return other ? undefined : seen;
  };
  const mark = only(
    surveys.map(({ onlyWith }) => onlyWith),
    [".", ","],
  );
  const order = only(
    surveys.map(({ onlyIn }) => onlyIn),
    ["dayFirst", "monthFirst"],
  );
  return surveys.map((survey, at) =>
    survey.conversion(labels[at] ?? "", {
      mark: delimiter && !isSheet ? (mark ?? (delimiter === ";" ? "," : ".")) : ".",
      isMarkSure: !delimiter || isSheet || mark !== undefined,
      order,
    }),
  );
}

/** Remembers the values of cells that come again. */
export function remembering(read: Conversion["read"]): Conversion["read"] {
  const known = new Map<string, Value | undefined>();
  return (cell) => {
    const value = known.get(cell) ?? read(cell);
    if (known.size < REMEMBERED) known.set(cell, value);
    return value;
  };
}
