// What a call does to a file's text.
import { changedLines, linesOf, plainText, replaced, type ToolCall, withBytesOf } from "#plugin-api";

/** Gives a test that says yes to each item as often as the list has it. */
function drawFrom(items: string[]): (item: string) => boolean {
  const left = new Map<string, number>();
  for (const item of items) left.set(item, (left.get(item) ?? 0) + 1);
  return (item) => (left.set(item, (left.get(item) ?? 0) - 1).get(item) ?? 0) >= 0;
}

/** The lines of `before` that `after` lacks, wherever they have moved. */
export function removedLines(before: string, after: string): string[] {
  const changed = changedLines(plainText(before), plainText(after));
  const isKept = drawFrom(linesOf(changed.after));
  return linesOf(changed.before).filter((line) => !isKept(line));
}

const PIECE = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+|\S/gu;
const FILLED_LINE = /\S[^\r\n]*/g;

/** It stops counting there, which keeps a small edit of a large file quick. */
const hasAtLeast = (text: string, pattern: RegExp, count: number): boolean =>
  count === 0 ||
  !text
    .matchAll(pattern)
    .drop(count - 1)
    .next().done;

/** Whether most of the lines or of the words go. A line that keeps half of its words was changed, and is not lost. */
export function losesMost(before: string, after: string): boolean {
  const piecesOf = (line: string): string[] => line.match(PIECE) ?? [];
  const isKept = drawFrom(removedLines(after, before).flatMap(piecesOf));
  const removed = removedLines(before, after).map(piecesOf);
  const lost = removed.map((pieces) => pieces.filter((piece) => !isKept(piece)).length);
  const lostLines = removed.filter(({ length }, at) => (lost[at] ?? 0) * 2 > length).length;
  const lostPieces = lost.reduce((sum, count) => sum + count, 0);
  return !hasAtLeast(before, FILLED_LINE, lostLines * 2) || !hasAtLeast(before, PIECE, lostPieces * 2);
}

const SMALL_EDIT = { lines: 2, characters: 600 };

/** A line or two go. To replace all of a file that has more than one is no edit of it. */
export function isSmallEdit(before: string, after: string): boolean {
  const removed = removedLines(before, after).filter((line) => line.trim());
  const keepsSome = removed.length === 1 || hasAtLeast(before, FILLED_LINE, removed.length + 1);
  return keepsSome && removed.length <= SMALL_EDIT.lines && removed.join("").length <= SMALL_EDIT.characters;
}

/** A model drops a file's BOM, its carriage returns and its last line break. That stands only if it is the whole change. */
export function withLineEndsOf(old: string, content: string): string {
  if (!old || !content || plainText(old).trimEnd() === plainText(content).trimEnd()) return content;
  return withBytesOf(
    old,
    plainText(old).endsWith("\n") ? plainText(content).replace(/(?<!\n)$/, "\n") : plainText(content),
  );
}

/** The text that a call's edits would leave, or why they cannot be made as they are meant. */
export function tryEdits({ roles, arguments: args }: ToolCall, old: string): { text: string } | { fault: string } {
  const { list, before = "", after = "" } = roles.edit ?? {};
  let text = old;
  for (const edit of (list ? [args[list] ?? []].flat() : [args]) as Record<string, unknown>[]) {
    const [from = "", to = ""] = [before, after].map((key) => String(edit?.[key] ?? ""));
    // A server may match an empty text at the very start, and join the new one to the first line.
    if (!from && text)
      return {
        fault: `this edit has no ${before}. To add a line, give the line before it as ${before}, and both lines as ${after}.`,
      };
    const result = replaced(text, from, to);
    const isForAll = Object.keys({ ...args, ...edit }).some((key) => /all$|replacements|occurrences/i.test(key));
    if (result.places === 0) return { fault: `this ${before} is not in the file.` };
    if (result.places > 1 && !isForAll)
      return { fault: `this ${before} fits in ${result.places} places. Give it with the lines around it.` };
    text = result.text;
  }
  return { text };
}
