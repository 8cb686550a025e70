// What a new text does to an old one.

import { timesIn } from "./text.ts";

const LONGEST_DIFF_MS = 300;
const CONTEXT_LINES = 2;

/** As on old Macs. In any other text, a lone CR is no line end. */
const endsLinesInCr = (text: string): boolean => text.includes("\r") && !text.includes("\n");

/** Without a byte order mark, and with plain line ends. */
export const plainText = (text: string): string =>
  text.replace(/^\ufeff/, "").replaceAll(endsLinesInCr(text) ? "\r" : "\r\n", "\n");

export const linesOf = (text: string): string[] => (text ? plainText(text).replace(/\n$/, "").split("\n") : []);

/** Slices are compared, since that is many times faster than characters. */
function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let step = 2 ** 16; step >= 1; step /= 16)
    while (length + step <= most && isSame(length, length + step)) length += step;
  return length;
}

/**
 * Two texts without the whole lines that they share at their start and end, but for `margin` of them. So a small edit of a
 * large file costs little. `head` and `tail` are the lengths that were taken off.
 * @example changedLines("a\nb\nc\n", "a\nx\nc\n") // { before: "b\n", after: "x\n", head: 2, tail: 2 }
 */
export function changedLines(
  a: string,
  b: string,
  margin = 0,
): { before: string; after: string; head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  const lineStart = (at: number): number => (at > 0 ? a.lastIndexOf("\n", at - 1) + 1 : 0);
  const lineEnd = (at: number): number => a.indexOf("\n", at) + 1 || a.length;
  let head = lineStart(sharedLength(most, (from, to) => a.slice(from, to) === b.slice(from, to)));
  const shared = sharedLength(
    most - head,
    (from, to) => a.slice(a.length - to, a.length - from) === b.slice(b.length - to, b.length - from),
  );
  const startsLine = (text: string): boolean =>
    text.length - shared === head || text[text.length - shared - 1] === "\n";
  let end = startsLine(a) && startsLine(b) ? a.length - shared : lineEnd(a.length - shared);
  for (let lines = 0; lines < margin; lines++) [head, end] = [lineStart(head - 1), lineEnd(end)];
  const tail = a.length - end;
  return { before: a.slice(head, end), after: b.slice(head, b.length - tail), head, tail };
}

/**
 * A text with each `before` replaced, whatever its line ends. All else keeps its bytes.
 * @example replaced("a\r\nb\r\n", "a\n", "a\nc\n") // { text: "a\r\nc\r\nb\r\n", places: 1 }
 */
export function replaced(text: string, before: string, after: string): { text: string; places: number } {
  const plain = (piece: string): string =>
    piece.replace(/^\ufeff/, "").replace(endsLinesInCr(text) ? /\r\n?/g : /\r\n/g, "\n");
  const [from, to, whole] = [plain(before), plain(after), plainText(text)];
  if (!from) return { text: text || to, places: text ? 0 : 1 };
  const pieces = whole.split(from);
  const result = pieces.join(to);
  return { text: whole === text ? result : withBytesOf(text, result), places: pieces.length - 1 };
}

/** Where in a text its plain form has reached `length`. */
function exactOffset(text: string, length: number): number {
  let offset = length + Number(text.startsWith("\ufeff"));
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** A plain text with the byte order mark and the line ends of the one that it replaces. A new line ends as its neighbour does. */
export function withBytesOf(old: string, content: string): string {
  if (endsLinesInCr(old)) return withBytesOf(old.replaceAll("\r", "\n"), content).replaceAll("\n", "\r");
  const split = (text: string): string[] => text.split(/(?<=\n)/);
  const { before, after, head } = changedLines(plainText(old), content);
  const [start, end] = [exactOffset(old, head), exactOffset(old, head + before.length)];
  const exact = split(old.slice(start, end));
  const known = new Map(split(before).map((line, at) => [line, exact[at]]));
  const next = old.indexOf("\n", start);
  const usual = old[(next < 0 ? start - 1 : next) - 1] === "\r" ? "\r\n" : "\n";
  const middle = split(after).map((line) => known.get(line) ?? line.replace(/\n$/, usual));
  return old.slice(0, start) + middle.join("") + old.slice(end);
}

/**
 * The lines that differ, each with its number, and how many they are.
 * @example (await diffOf("a\n", "b\n")).preview // "1 -a\n1 +b"
 */
export async function diffOf(
  before: string,
  after: string,
): Promise<{ preview: string; lines: { added: number; removed: number } }> {
  const { structuredPatch } = await import("diff");
  const [old = "", now = ""] = [before, after].map((text) =>
    endsLinesInCr(text) ? text.replaceAll("\r", "\r\n") : text,
  );
  const changed = changedLines(old, now, CONTEXT_LINES);
  const options = { context: CONTEXT_LINES, timeout: LONGEST_DIFF_MS };
  const patch = structuredPatch("", "", changed.before, changed.after, "", "", options);
  if (!patch) {
    const [added, removed] = [linesOf(changed.after).length, linesOf(changed.before).length];
    return { preview: `${removed} of its lines are replaced by ${added}.`, lines: { added, removed } };
  }
  const skipped = timesIn(old.slice(0, changed.head), "\n");
  for (const hunk of patch.hunks) [hunk.oldStart, hunk.newStart] = [hunk.oldStart + skipped, hunk.newStart + skipped];
  const width = String(
    Math.max(
      0,
      ...patch.hunks
        .slice(-1)
        .flatMap((hunk) => [hunk.oldStart + hunk.oldLines - 1, hunk.newStart + hunk.newLines - 1]),
    ),
  ).length;
  const lines = { added: 0, removed: 0 };
  const hunks = patch.hunks.map(({ oldStart, newStart, lines: all }) => {
    const numbered = all
      .filter((line) => !line.startsWith("\\"))
      .map((line) => {
        const number = line[0] === "-" ? oldStart : newStart;
        if (line[0] !== "+") oldStart++;
        if (line[0] !== "-") newStart++;
        if (line[0] !== " ") lines[line[0] === "+" ? "added" : "removed"]++;
        return `${String(number).padStart(width)} ${line.replace(/\r$|\ufeff/g, "")}`;
      });
    return numbered.join("\n");
  });
  return { preview: hunks.join("\n…\n") || "Nothing changes.", lines };
}
