// The places of a file that a task may be about. Words only rank them, and the model chooses.

import { rank, shorten, wordsApart } from "#plugin-api";

/** The lines from `start` up to `end`. */
export interface Place {
  start: number;
  end: number;
  /** How it is offered to the model. */
  label: string;
  /** The lines that open the sections, functions or keys that it stands in, the outermost first. */
  headings: string[];
}

export const AT_THE_END = "(a new line at the end)";

const MOST_OFFERED = 4;
const LEAST_SHARE = 0.5;
const HEADING_WEIGHT = 0.7;
const AROUND = 1;
const MOST_HEADINGS = 3;
const MOST_BELOW_HEADING = 8;
const LONGEST_LABEL = 80;
const LONGEST_LINE = 500;
const LONGEST_REWRITTEN = 2500;

const indentOf = (line: string): number => /^[ \t]*/.exec(line)?.[0].replaceAll("\t", "    ").length ?? 0;

/** How deep a line stands. A section is above every margin, and a heading of Markdown the higher the fewer its marks. */
function depthOf(line: string, path: string): number {
  if (/^\[\[?[^[\],]+\]\]?\s*$/.test(line)) return -1;
  const marks = /\.(md|markdown|txt|org)$/i.test(path) ? /^#{1,6}(?= )/.exec(line)?.[0].length : undefined;
  return marks ? marks - 8 : indentOf(line);
}

/** For each line, those that it stands under. A table's rows stand under its header. */
function headingsOf(lines: string[], path: string): number[][] {
  if (/\.[ct]sv$/i.test(path)) return lines.map((_, at) => (at > 0 ? [0] : []));
  let open: number[] = [];
  return lines.map((line, at) => {
    if (!line.trim()) return open.slice(0, -1);
    const above = open.filter((other) => depthOf(lines[other] as string, path) < depthOf(line, path));
    // An item of a list is known by its first line, and a lone bracket tells nothing.
    const isFirstKey = /^\s*\{\s*$/.test(lines[at - 1] ?? "") && at > 1;
    open = [...above, at];
    if (isFirstKey) lines[at - 1] = `${" ".repeat(indentOf(lines[at - 1] as string))}{ ${line.trim()}`;
    return above;
  });
}

export const wholeOf = (lines: string[]): Place => ({
  start: 0,
  end: lines.length,
  label: "(all of the lines)",
  headings: [],
});

/** The best first, and then the places that any task may mean. `isOpen` says which lines may still be changed. */
export async function placesIn(
  given: string[],
  path: string,
  words: string,
  isOpen: (line: string) => boolean,
  signal: AbortSignal,
): Promise<Place[]> {
  const lines = [...given];
  const above = headingsOf(lines, path);
  const titlesOf = (at: number): string[] =>
    (above[at] ?? []).map((other) => lines[other]?.trim() ?? "").filter((title) => /[\p{L}\p{N}]/u.test(title));
  const spaced = (text: string): string => `${text} ${wordsApart(text)}`;
  const all = given.flatMap((line, at) => (line.trim() && line.length <= LONGEST_LINE ? at : []));
  const own = new Map(
    (await rank(all, (at) => spaced(lines[at] ?? ""), words, signal)).map(({ item, score }) => [item, score]),
  );
  const scored = all
    .filter((at) => isOpen(given[at] as string) && /[\p{L}\p{N}]/u.test(given[at] as string))
    .map((at) => ({
      at,
      score:
        (own.get(at) ?? 0) +
        (above[at] ?? []).reduce((sum, other) => sum + HEADING_WEIGHT * (own.get(other) ?? 0), 0) *
          (own.get(at) ? 1 : 0.5),
    }))
    .sort((a, b) => b.score - a.score);

  function around(at: number, label: string): Place {
    const isUnder = (other: number): boolean => above[other]?.includes(at) === true && !/\.[ct]sv$/i.test(path);
    // The like line of the next section must not be in view.
    const isBeside = (other: number): boolean =>
      given[other] !== undefined &&
      given[other].trim() !== "" &&
      given[other].length <= LONGEST_LINE &&
      String(above[other]) === String(above[at]) &&
      !above[other + 1]?.includes(other);
    let [start, end] = [at, at + 1];
    if (isUnder(end)) while (end <= at + MOST_BELOW_HEADING && isUnder(end) && given[end]?.trim()) end++;
    else {
      while (at - start < AROUND && isBeside(start - 1)) start--;
      while (end - at <= AROUND && isBeside(end)) end++;
    }
    return {
      start,
      end,
      label,
      headings: (above[at] ?? []).slice(-MOST_HEADINGS).map((other) => given[other] as string),
    };
  }

  const labelOf = (at: number): string => {
    const titles = /\.[ct]sv$/i.test(path) ? [] : titlesOf(at).slice(-2);
    return [...titles, given[at]?.trim() ?? ""]
      .map((text) => shorten(text.replaceAll('"', "").replace(/\s+/g, " "), LONGEST_LABEL))
      .join(" > ");
  };
  const best: Place[] = [];
  for (const { at, score } of scored) {
    if (score <= (scored[0]?.score ?? 0) * LEAST_SHARE || best.length === MOST_OFFERED) break;
    // Lines that would be rewritten together are one place.
    if (best.some(({ start, end }) => at >= start && at < end)) continue;
    if (best.some(({ start }) => above[start]?.at(-1) === at && start - at <= MOST_BELOW_HEADING)) continue;
    const label = labelOf(at);
    best.push(around(at, best.some((other) => other.label === label) ? `${label} (line ${at + 1})` : label));
  }
  const [first, last] = [all[0] ?? 0, all.at(-1) ?? 0];
  return [
    ...best,
    ...(isOpen(given[last] ?? "") ? [around(last, AT_THE_END)] : []),
    ...(isOpen(given[first] ?? "") ? [around(first, "(the first line of the file)")] : []),
    ...(given.join("\n").length <= LONGEST_REWRITTEN && given.every(isOpen) ? [wholeOf(given)] : []),
  ];
}
