// Takes from a model's rewrite of some lines only what it meant to change.

import { diffArrays } from "diff";
import { closest, distance } from "fastest-levenshtein";
import { firstBlock } from "#plugin-api";

const indentOf = (line = ""): string => /^[ \t]*/.exec(line)?.[0] ?? "";
/** A model writes a tab as spaces, and leaves the comma off what it takes for the last item. */
const gistOf = (line: string): string => line.trim().replace(/\s+/g, " ").replace(/,$/, "");
const sameText = (a: string, b: string): boolean => gistOf(a) === gistOf(b);
const isCloser = (line = ""): boolean => /^\s*[}\])]+[,;]?\s*$/.test(line);

/** A changed line, with the tabs that the old one had between as many words. */
function withGapsOf(old: string, line: string): string {
  const [gaps = [], own = []] = [old, line].map((text): string[] => text.trim().match(/\s+/g) ?? []);
  const hasLostTabs = gaps.some((gap) => gap.includes("\t")) && !line.trim().includes("\t");
  return hasLostTabs && gaps.length === own.length ? line.replace(/(?<=\S)\s+(?=\S)/g, () => gaps.shift() ?? "") : line;
}

const withLine = (old: string[], at: number, line: string): string[] =>
  old.with(at, withGapsOf(old[at] ?? "", indentOf(old[at]) + line.trim()));

const missingFrom = (others: string[], lines: string[]): string[] =>
  lines.filter((line) => !others.some((one) => sameText(one, line)));

/** Shown a few lines, a model closes the brackets that are open above them. */
function withoutClosers(old: string[], written: string[]): string[] {
  const balance = (lines: string[]): number =>
    (lines.join("").match(/[{[(]/g)?.length ?? 0) - (lines.join("").match(/[}\])]/g)?.length ?? 0);
  const kept = [...written];
  while (isCloser(kept.at(-1)) && balance(kept) < balance(old)) kept.pop();
  return kept;
}

/** Gives the lines from `start` up to `end` of a JSON file the commas that their next lines call for. */
export function withCommas(lines: string[], start: number, end: number): string[] {
  return lines.map((line, at) => {
    if (at < start || at >= end || !/[^\s{[:]\s*$/.test(line)) return line;
    const next = lines.slice(at + 1, at + 10).find((other) => other.trim());
    return line.replace(/,?\s*$/, next && !/^\s*[}\]]/.test(next) ? "," : "");
  });
}

/** The lines of a reply's code block. Without a fence, only a reply that has one of the old lines is sure to be no remark. */
export function linesIn(reply: string, old: string[]): string[] | undefined {
  const fenced = firstBlock(reply)?.code;
  const lines = (fenced ?? reply.trimEnd()).split("\n");
  return fenced !== undefined || old.some((line) => line.trim() && sameText(line, lines[0] ?? "")) ? lines : undefined;
}

/** The indentation that the file has for each that the model wrote, by the lines that it kept. */
function reindenter(old: string[], written: string[]): (line: string, replaced?: string) => string {
  const known = new Map(
    written.flatMap((line) => {
      const same = old.filter((one) => one.trim() && sameText(one, line));
      return same.length === 1 ? [[indentOf(line), indentOf(same[0])] as const] : [];
    }),
  );
  return (line, replaced) => {
    const indent = known.get(indentOf(line)) ?? (replaced === undefined ? indentOf(line) : indentOf(replaced));
    return line.trim() ? withGapsOf(replaced ?? "", indent + line.trimStart()) : line;
  };
}

/**
 * The old lines with the model's change. A small model leaves out blank lines and the lines at the edges, so those stay
 * if it has changed anything else.
 */
export function spliced(old: string[], reply: string[]): string[] {
  const written = withoutClosers(old, reply);
  const isAnchored = written.some((line) => line.trim() && old.some((one) => sameText(one, line)));
  const [only = "", other] = written.filter((line) => line.trim());
  const nearest = closest(
    only.trim(),
    old.map((line) => line.trim()),
  );
  // It may give only the line that it has changed.
  if (!isAnchored && !other && distance(nearest, only.trim()) * 2 < nearest.length) {
    const at = old.findIndex((line) => sameText(line, nearest));
    return withLine(old, at, only);
  }
  // It may also put that line last. A new order alone changes no line.
  const [gone, came] = [missingFrom(written, old), missingFrom(old, written)];
  const [was = "", now = ""] = [gone[0], came[0]];
  const isOneChanged = gone.length === 1 && came.length === 1 && old.length === written.length;
  if (
    isOneChanged &&
    distance(was.trim(), now.trim()) * 2 < was.trim().length &&
    old.indexOf(was) !== written.indexOf(now)
  )
    return withLine(old, old.indexOf(was), now);
  const parts = diffArrays(old, written, { comparator: sameText });
  if (parts.every(({ added, removed }) => !added && !removed))
    return old.every((line, at) => line.trimEnd() === written[at]?.trimEnd()) || old.length === 1 ? old : written;
  const reindent = reindenter(old, written);
  const isBlank = (at: number): boolean => parts[at]?.value.every((line) => !line.trim()) === true;
  const isAlone = (at: number): boolean => !parts[at + 1]?.added && !parts[at - 1]?.removed;
  const isSlip = (at: number): boolean =>
    isAlone(at) && (isBlank(at) || (parts[at]?.removed === true && (at === 0 || at === parts.length - 1)));
  const hasMoved = (at: number): boolean =>
    parts.some(
      ({ added, value }) =>
        added && value.some((line) => line.trim() && parts[at]?.value.some((one) => sameText(one, line))),
    );
  const isMeant = parts.some(({ added, removed }, at) => (added || removed) && !isSlip(at));
  const result: string[] = [];
  let position = 0;
  for (const [at, { added, removed, value }] of parts.entries()) {
    const own = added ? [] : old.slice(position, position + value.length);
    position += own.length;
    const isKept = isMeant && isSlip(at) && !hasMoved(at) && (removed || at === 0 || at === parts.length - 1);
    const replaced =
      parts[at - 1]?.removed && parts[at - 1]?.count === value.length
        ? old.slice(position - value.length, position)
        : [];
    if (added) result.push(...(isKept ? [] : value.map((line, place) => reindent(line, replaced[place]))));
    else if (!removed || isKept) result.push(...own);
  }
  return result;
}

/** The fewest whole lines that hold the change and stand only once in the file, and what they become. */
export function asReplacement(lines: string[], changed: string[]): { before: string; after: string } {
  let [start, tail] = [0, 0];
  const most = Math.min(lines.length, changed.length);
  while (start < most && lines[start] === changed[start]) start++;
  while (start + tail < most && lines.at(-1 - tail) === changed.at(-1 - tail)) tail++;
  const text = lines.join("\n");
  for (let step = 0; ; step++) {
    const [before, after] = [lines, changed].map((all) => all.slice(start, all.length - tail)) as [string[], string[]];
    const wanted = before.join("\n");
    const isOnce = wanted.trim() !== "" && after.length > 0 && text.indexOf(wanted) === text.lastIndexOf(wanted);
    if (isOnce || (start === 0 && tail === 0)) return { before: wanted, after: after.join("\n") };
    // In ever larger steps, since a file may have thousands of like lines.
    const more = Math.ceil(2 ** (step / 2 - 3));
    if (start > 0 && (step % 2 === 0 || tail === 0)) start = Math.max(0, start - more);
    else tail = Math.max(0, tail - more);
  }
}
