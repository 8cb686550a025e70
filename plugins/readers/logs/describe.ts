// Patterns in words, with exact counts.
import { breathe, shorten } from "#plugin-api";
import { type Entry, withoutTime } from "./entries.ts";
import { type Pattern, piecesOf, shownText, VARIES } from "./patterns.ts";
import { Tally } from "./tally.ts";
import { timeIn } from "./timestamps.ts";

const LONGEST_LINE = 400;
const TRACE_ENDS = 4;
/** Up to this many entries of a pattern come whole. */
const MOST_WHOLE = 2;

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
