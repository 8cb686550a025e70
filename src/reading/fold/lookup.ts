// The entries of a log that have some words, counted and folded.
import { breathe } from "../../base/abort.ts";
import type { RunContext } from "../../core/run-context.ts";
import { describe, spanOf, Tally, talliesOf, whole } from "./describe.ts";
import { type Entry, type Pattern, textOf } from "./log.ts";
import { byPlace, entryCount } from "./overview.ts";

const MOST_WORDS = 16;
const MOST_VALUES = 4;
const MOST_LISTED = 6;
const MOST_VALUES_OF_LIST = 80;
const MOST_TALLIED = 50;

/** Plain words, never a pattern: a model's regular expression could run for ever. */
export const wordsIn = (text: string): string[] =>
  text
    .replace(/<[^<>]*>/g, " ")
    .split(/[\s"'`=,;()[\]{}|*]+/)
    .map((word) => word.replace(/^[.:]+|[.:?!]+$/g, ""))
    .filter((word) => /[\p{L}\p{N}]/u.test(word));

/** 404 is not in 14042, nor in the time 12:00:01.404, and 10.0.0.1 is not in 10.0.0.12. */
function finderOf(word: string): RegExp {
  const before = /^\d/.test(word)
    ? word.includes(":")
      ? String.raw`(?:^|\D)`
      : String.raw`(?:^|[^\w.,]|\D[.,]|_)`
    : /^\w/.test(word)
      ? "(?:^|[^a-z])"
      : "";
  const after = /\d$/.test(word)
    ? word.includes(":")
      ? String.raw`(?!\d)`
      : String.raw`(?!\.?\d)`
    : /^[a-z]{1,3}$/i.test(word)
      ? "(?![a-z])"
      : "";
  return new RegExp(before + RegExp.escape(word) + after, "i");
}

/** The patterns with only those entries that have the most of the words, counting the first ones for more. */
async function matching(
  patterns: Pattern[],
  words: string[],
  signal: AbortSignal,
): Promise<{ used: string[]; found: Pattern[] }> {
  let found = patterns;
  const used: string[] = [];
  for (const word of words) {
    const finder = finderOf(word);
    const narrowed: Pattern[] = [];
    for (const pattern of found) {
      await breathe(signal);
      const entries = pattern.entries.filter((entry) => finder.test(textOf(entry)));
      if (entries.length > 0) narrowed.push({ ...pattern, entries });
    }
    if (narrowed.length === 0) continue;
    found = narrowed;
    used.push(word);
  }
  return { used, found: used.length > 0 ? found : [] };
}

/** The values that follow the same word in several patterns, such as the address after "from", counted together. */
function acrossPatterns(tallied: [Pattern, Map<number, Tally>][], mostValues: number): string[] {
  const places = tallied.flatMap(([{ pieces }, tallies]) =>
    [...tallies].map(([at, tally]) => ({ label: at === 0 ? "At the start" : `After "${pieces[at - 2]}"`, tally })),
  );
  return [...Map.groupBy(places, ({ label }) => label)].flatMap(([label, group]) => {
    if (group.length < 2 || /\0|""/.test(label)) return [];
    const sum = new Tally();
    for (const { tally } of group) sum.absorb(tally);
    const text = sum.describe(mostValues);
    return text.includes("×") ? `${label}, over all of them: ${text}` : [];
  });
}

export async function lookUp(
  { meter, run }: RunContext,
  patterns: Pattern[],
  { words, listsAll, sure = [] }: { words: string[]; listsAll?: boolean; sure?: string[] },
  budget: number,
): Promise<{ text: string; said: string; isEmpty?: boolean; isCut?: boolean }> {
  const wanted = [...new Map(words.map((word) => [word.toLowerCase(), word])).values()].slice(0, MOST_WORDS);
  const { used, found } = await matching(patterns, wanted, run.signal);
  const quoted = (some: string[]): string => some.map((word) => JSON.stringify(word)).join(" ");
  if (found.length === 0)
    return { text: `No entry has ${quoted(wanted)}.`, said: `no entry has ${quoted(wanted)}`, isEmpty: true };
  const count = entryCount(found);
  const mostValues = listsAll ? MOST_VALUES_OF_LIST : MOST_VALUES;
  const missed = wanted.filter((word) => !used.includes(word));
  const having = (some: number, words: string[]): string =>
    `${some} ${some === 1 ? "entry has" : "entries have"} ${quoted(words)}`;
  // A model may add words that the question does not ask for, so the count without them is told too.
  const wide = await matching(patterns, sure, run.signal);
  const said =
    entryCount(wide.found) > count
      ? `${having(entryCount(wide.found), wide.used)} in all. Among them, ${having(count, used)}`
      : having(count, used);
  const ends = found.flatMap(({ entries }) => [...new Set([entries[0], entries.at(-1)])] as Entry[]).sort(byPlace);
  const lines = [
    `Exactly ${said}${count > 1 ? ` (${spanOf(ends)})` : ""}.${missed.length > 0 ? ` None of them has ${quoted(missed)}.` : ""}`,
  ];
  let leavesOutValues = false;
  if (count <= MOST_LISTED)
    lines.push(
      ...found
        .flatMap(({ entries }) => entries)
        .sort(byPlace)
        .map(whole),
    );
  else {
    const tallied: [Pattern, Map<number, Tally>][] = [];
    for (const pattern of found.sort((a, b) => b.entries.length - a.entries.length).slice(0, MOST_TALLIED))
      tallied.push([pattern, await talliesOf(pattern, run.signal)]);
    // A range accounts for the numbers in it.
    leavesOutValues = tallied.some(([, tallies]) =>
      tallies.values().some(({ counts, range }) => !range && counts.size > mostValues + 1),
    );
    const peaks = tallied.flatMap(([, tallies]) =>
      [...tallies].flatMap(([at, { range }]) => (range && range.most > range.least ? { at, ...range } : [])),
    );
    // The last number of a line is mostly its measure, and the earlier ones are ids.
    const [peak] = tallied
      .flatMap(([{ entries }]) => peaks.findLast(({ holder }) => entries.includes(holder)) ?? [])
      .sort((a, b) => b.most - a.most);
    if (peak) lines.push(`The one with the largest value, ${peak.mostText}: ${whole(peak.holder)}`);
    if (found.length <= MOST_TALLIED) lines.push(...acrossPatterns(tallied, mostValues));
    lines.push(...tallied.map(([pattern, tallies]) => describe(pattern, tallies, mostValues)));
  }
  let left = budget;
  const kept = lines.filter((line, at) => {
    left -= meter.text(line);
    return at === 0 || left >= 0;
  });
  const isCut = kept.length < lines.length || found.length > MOST_TALLIED;
  const text = [...kept, ...(isCut ? ["Not all of them are shown."] : [])].join("\n");
  return { text, said, isCut: isCut || leavesOutValues };
}
