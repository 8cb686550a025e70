import { shorten } from "#plugin-api";
import { MEASURES } from "../../lib/table/numbers.ts";

const LONGEST_VALUE = 60;
const MOST_COUNTED_VALUES = 20_000;
const MOST_WEIGHED_VALUES = 12;
const RARER = 20;

/** How often each value stands in one place. */
export class Tally {
  readonly counts = new Map<string, number>();
  total = 0;
  isFull = false;
  /** Only while every value is a number, perhaps with a unit. */
  range?: { least: number; most: number; leastText: string; mostText: string } | null;

  add(value: string): void {
    const count = this.counts.get(value);
    this.total++;
    if (count || this.counts.size < MOST_COUNTED_VALUES) this.counts.set(value, (count ?? 0) + 1);
    else this.isFull = true;
    if (this.range === null || count) return;
    const [, number, unit = ""] = /^:?(-?\d+(?:\.\d+)?)([a-zµ%]{0,3})$/i.exec(value) ?? [];
    if (number === undefined) {
      this.range = null;
      return;
    }
    const amount = Number(number) * (MEASURES.get(unit)?.factor ?? 1);
    this.range ??= { least: amount, most: amount, leastText: value, mostText: value };
    if (amount < this.range.least) Object.assign(this.range, { least: amount, leastText: value });
    if (amount > this.range.most) Object.assign(this.range, { most: amount, mostText: value });
  }

  /** A value that stands out is counted. Of others only the range, or one example, is worth its tokens. */
  describe(most: number): string {
    const { counts, total, range } = this;
    const values = [...counts].sort((a, b) => b[1] - a[1]);
    const [first = "", top = 0] = values[0] ?? [];
    if (counts.size === 1) return shorten(first, 2 * LONGEST_VALUE);
    const isSpread = counts.size > most + 1 && (top < 3 || (range ? top < total / 4 : top < total / 50));
    if (isSpread)
      return range ? `<${range.leastText} to ${range.mostText}>` : `<such as ${shorten(first, LONGEST_VALUE)}>`;
    // A value that hardly ever comes, among a few that always do, is the news.
    const odd = counts.size <= MOST_WEIGHED_VALUES ? values.slice(most).filter(([, count]) => count * RARER < top) : [];
    const shown = counts.size > most + 1 ? [...values.slice(0, most), ...odd.slice(-most)] : values;
    const others = counts.size - shown.length;
    const listed = shown.map(([value, count]) => `${shorten(value, LONGEST_VALUE)} ×${count}`);
    return `<${listed.join(", ")}${others > 0 ? `, ${this.isFull ? "many" : others} others` : ""}>`;
  }
}
