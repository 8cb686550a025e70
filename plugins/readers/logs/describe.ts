// Patterns in words, with exact counts.
import { breathe, shorten } from "#plugin-api";
import { MEASURES } from "../../lib/table/numbers.ts";
import { type Entry, withoutTime } from "./entries.ts";
import { type Pattern, piecesOf, shownText, VARIES } from "./patterns.ts";
import { timeIn } from "./timestamps.ts";

const LONGEST_LINE = 400;
const LONGEST_VALUE = 60;
const TRACE_ENDS = 4;
const MOST_COUNTED_VALUES = 20_000;
/** Up to this many entries of a pattern come whole. */
const MOST_WHOLE = 2;
const MOST_WEIGHED_VALUES = 12;
const RARER = 20;

/** How often each value stands in one place. */
class Tally {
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

/** A tally for each place that varies. */
export async function talliesOf({ pieces, entries }: Pattern, signal: AbortSignal): Promise<Map<number, Tally>> {
  const tallies = new Map(pieces.flatMap((piece, at) => (piece === VARIES ? [[at, new Tally()] as const] : [])));
  if (tallies.size === 0) return tallies;
  for (const [index, entry] of entries.entries()) {
    if (index % 1024 === 0) await breathe(signal);
    const own = piecesOf(entry);
    for (const [at, tally] of tallies) tally.add(own[at] ?? "");
  }
  return tallies;
}

const placeOf = ({ source, line }: Entry): string => `${source.name === "stdin" ? "" : `${source.name}, `}line ${line}`;

/** As it is written. A long trace keeps both ends, since its cause may stand at either. */
export function whole(entry: Entry): string {
  const lines = shownText(entry)
    .split("\n")
    .map((line, at) => shorten(at > 0 && entry.level ? withoutTime(line) : line, LONGEST_LINE))
    .filter((line) => /[^\s^~]/.test(line));
  const dropped = lines.length - 2 * TRACE_ENDS;
  const causes = lines
    .slice(TRACE_ENDS, -TRACE_ENDS)
    .filter((line) => line.startsWith("Caused by"))
    .slice(-1);
  if (dropped > 1) lines.splice(TRACE_ENDS, dropped, `  (${dropped - causes.length} more lines)`, ...causes);
  return `(${placeOf(entry)}) ${lines.join("\n")}`;
}

const whenOf = (entry?: Entry): string =>
  entry ? (timeIn(shownText(entry))?.replace(/(?<=:\d\d)[.,]\d+| ?[+-]\d\d:?\d\d$/g, "") ?? placeOf(entry)) : "";

/** The day is not said twice. */
export function spanOf(entries: Entry[]): string {
  const [first, last] = [whenOf(entries[0]), whenOf(entries.at(-1))];
  const day = /^(.*?\D)\d\d:\d\d:\d\d(?!:)/.exec(first)?.[1] ?? "";
  return `first ${first}, last ${day && last.startsWith(day) ? last.slice(day.length) : last}`;
}

export function describe({ pieces, entries }: Pattern, tallies: Map<number, Tally>, mostValues: number): string {
  if (entries.length <= MOST_WHOLE) return entries.map(whole).join("\n");
  const template = pieces.map((piece, at) => tallies.get(at)?.describe(mostValues) ?? piece).join("");
  const [first] = entries;
  const trace = first && shownText(first).includes("\n") ? `\nThe first of them: ${whole(first)}` : "";
  return `${entries.length} times (${spanOf(entries)}): ${template}${trace}`;
}
