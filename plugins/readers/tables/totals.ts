// Rows that sum up others. The arithmetic decides, and a label only helps to tell it from chance.
import type { Conversion, Value } from "./columns.ts";

const TOTAL = /total|\bsum|gesamt|insgesamt|somm|totaal|razem|celkem|toplam|итог|всего|合計|合计|总计|小计|합계/i;
/** Of fewer rows, or with fewer digits, a row may be the sum by chance, as 3 is of 1 and 2. */
const FEWEST_ADDENDS = 3;
const FEWEST_DIGITS = 3;
/** A total that has nothing but its arithmetic to show for it stands among the last rows. */
const LAST_ROWS = 6;

export type Verdict = "total" | "doubtful" | undefined;

/** The sums of some rows, column by column. */
class Sums {
  rows = 0;
  readonly values: number[] = [];

  /** A quick test that nearly every row fails. Rows that were rounded need not add up to the last digit. */
  isNear(values: (Value | undefined)[], columns: number[]): boolean {
    for (const at of columns) {
      const sum = this.values[at] ?? 0;
      if (sum !== 0 && Math.abs(Number(values[at]) - sum) <= Math.abs(sum) / 50) return true;
    }
    return false;
  }

  add(values: (Value | undefined)[], columns: number[]): void {
    this.rows++;
    for (const at of columns) this.values[at] = (this.values[at] ?? 0) + Number(values[at] ?? 0);
  }
}

export class TotalFinder {
  readonly #numeric: number[];
  readonly #all = new Sums();
  #section = new Sums();
  /** How many rows have a value in each column. */
  readonly #filled: number[];
  #first?: [cells: string[], values: (Value | undefined)[]];

  constructor(private readonly columns: Conversion[]) {
    this.#numeric = columns.flatMap(({ kind }, at) => (kind === "number" ? at : []));
    this.#filled = columns.map(() => 0);
  }

  /** Judges the next row, below which `left` more stand. */
  next(cells: string[], values: (Value | undefined)[], left: number): Verdict {
    const isLate = left < LAST_ROWS;
    const verdicts = [this.#all, this.#section].map((sums) =>
      sums.isNear(values, this.#numeric) ? this.#judge(cells, values, sums.values, sums.rows, isLate) : undefined,
    );
    if (verdicts.includes("total")) {
      this.#section = new Sums();
      return "total";
    }
    this.#first ??= [cells, values];
    this.#all.add(values, this.#numeric);
    this.#section.add(values, this.#numeric);
    for (let at = 0; at < values.length; at++) if (values[at] !== undefined) (this.#filled[at] as number)++;
    const isNamedSo = left === 0 && this.#all.rows > 1 && TOTAL.test(labelOf(cells)) && labelOf(cells).length < 20;
    return left === 0 && (verdicts.includes("doubtful") || isNamedSo) ? "doubtful" : undefined;
  }

  /** The cells of the first row, if that sums up all the others. */
  leading(): string[] | undefined {
    const [cells = [], values = []] = this.#first ?? [];
    const others = this.#all.values.map((sum, at) => sum - Number(values[at] ?? 0));
    return this.#judge(cells, values, others, this.#all.rows - 1, false) === "total" ? cells : undefined;
  }

  #judge(cells: string[], values: (Value | undefined)[], sums: number[], rows: number, isLate: boolean): Verdict {
    const isSum = (at: number, slack = 0): boolean => {
      const value = Number(values[at] ?? 0);
      return value !== 0 && Math.abs(value - (sums[at] ?? 0)) <= slack + Math.abs(value) * 1e-11;
    };
    if (rows === 0) return undefined;
    const rounding = (at: number): number => (rows * 10 ** -(String(values[at]).split(".")[1]?.length ?? 0)) / 2;
    const labels = cells.filter((cell, at) => cell && (this.columns[at]?.kind === "text" || values[at] === undefined));
    const lacks = this.#filled.some(
      (count, at) => count >= rows && count >= this.#all.rows - 1 && values[at] === undefined,
    );
    const isDated = this.columns.some(({ kind }, at) => kind === "date" && values[at] !== undefined);
    const isNamed = labels.some((label) => label.length < 40 && TOTAL.test(label));
    if (
      isNamed &&
      (lacks || !isDated) &&
      this.#numeric.some((at) => isSum(at, Math.min(rounding(at), Math.abs(sums[at] ?? 0) / 50)))
    )
      return "total";
    const summed = this.#numeric.filter((at) => isSum(at));
    if (summed.length === 0 || rows < 2 || isDated) return undefined;
    const given = this.#numeric.filter((at) => Number(values[at] ?? 0) !== 0);
    if (lacks && labels.length <= 1 && summed.length * 2 >= given.length && (isLate || rows >= FEWEST_ADDENDS))
      return "total";
    if (!isLate || summed.length < given.length) return undefined;
    const digits = summed.reduce((sum, at) => sum + String(values[at]).replace(/\D|0+$/g, "").length, 0);
    return rows >= FEWEST_ADDENDS && digits >= FEWEST_DIGITS ? "total" : "doubtful";
  }
}

export const labelOf = (cells: string[]): string => cells.find(Boolean) ?? "";
