// Rows that sum up others. A row is one only if its label or its formula says so, and the arithmetic agrees.
import type { Conversion, Value } from "./columns.ts";

const TOTAL =
  /total|\bsum(s|me|men|ma|a)?\b|summe\b|gesamt|\bsomm[ae]\b|totaal|razem|celkem|toplam|yhteensä|összesen|\bi alt\b|итог|всего|合計|合计|总计|總計|小計|小计|합계/i;
const LONGEST_LABEL = 60;

export type Verdict = "total" | "doubtful" | undefined;
type Values = (Value | undefined)[];

/** The sums of some rows, column by column. */
class Sums {
  rows = 0;
  readonly values: number[] = [];

  /** A quick test that nearly every row fails. Rows that were rounded need not add up to the last digit. */
  isNear(values: Values, columns: number[]): boolean {
    for (const at of columns) {
      const sum = this.values[at] ?? 0;
      if (sum !== 0 && Math.abs(Number(values[at]) - sum) <= Math.abs(sum) / 50) return true;
    }
    return false;
  }

  add(values: Values, columns: number[]): void {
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
  #first?: [cells: string[], values: Values];

  constructor(private readonly columns: Conversion[]) {
    this.#numeric = columns.flatMap(({ kind }, at) => (kind === "number" ? at : []));
    this.#filled = columns.map(() => 0);
  }

  /** Judges the next row. A last one that has only the label of a total, or only its arithmetic, is doubtful. */
  next(cells: string[], values: Values, isLast: boolean, hasFormula: () => boolean): Verdict {
    const summed = [this.#all, this.#section].filter(
      (sums) => sums.isNear(values, this.#numeric) && this.#addsUp(values, sums.values, sums.rows),
    );
    if (summed.length > 0 && (hasFormula() || this.#isLabelled(cells, values, summed[0]?.rows ?? 0))) {
      this.#section = new Sums();
      return "total";
    }
    const { rows } = this.#all;
    const isDoubtful =
      isLast && rows > 1 && (summed.length > 0 || hasFormula() || this.#isLabelled(cells, values, rows));
    this.#first ??= [cells, values];
    this.#all.add(values, this.#numeric);
    this.#section.add(values, this.#numeric);
    for (let at = 0; at < values.length; at++) if (values[at] !== undefined) (this.#filled[at] as number)++;
    return isDoubtful ? "doubtful" : undefined;
  }

  /** The cells of the first row, if that sums up all the others. */
  leading(): string[] | undefined {
    const [cells = [], values = []] = this.#first ?? [];
    const [others, rows] = [this.#all.values.map((sum, at) => sum - Number(values[at] ?? 0)), this.#all.rows - 1];
    return rows > 1 && this.#isLabelled(cells, values, rows) && this.#addsUp(values, others, rows) ? cells : undefined;
  }

  /** A payment to the firm Total has a date, and all else that the other rows have. */
  #isLabelled(cells: string[], values: Values, rows: number): boolean {
    const labels = cells.filter((cell, at) => cell && (this.columns[at]?.kind === "text" || values[at] === undefined));
    const lacks = this.#filled.some(
      (count, at) => count >= rows && count >= this.#all.rows - 1 && values[at] === undefined,
    );
    const isDated = this.columns.some(({ kind }, at) => kind === "date" && values[at] !== undefined);
    return (lacks || !isDated) && labels.some((label) => label.length < LONGEST_LABEL && TOTAL.test(label));
  }

  #addsUp(values: Values, sums: number[], rows: number): boolean {
    return this.#numeric.some((at) => {
      const [value, sum] = [Number(values[at] ?? 0), sums[at] ?? 0];
      const rounding = (rows * 10 ** -(String(value).split(".")[1]?.length ?? 0)) / 2;
      return value !== 0 && Math.abs(value - sum) <= Math.min(rounding, Math.abs(sum) / 50) + Math.abs(value) * 1e-11;
    });
  }
}

export const labelOf = (cells: string[]): string => cells.find(Boolean) ?? "";
