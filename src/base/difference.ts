// What a new text does to an old one.

const LONGEST_DIFF_MS = 300;

/** Without a byte order mark, and with plain line ends. */
export const plainText = (text: string): string => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");

export const linesOf = (text: string): string[] => (text ? plainText(text).replace(/\n$/, "").split("\n") : []);

/**
 * A text with each `before` replaced, whatever its line ends. All else keeps its bytes.
 * @example replaced("a\r\nb\r\n", "a\n", "a\nc\n") // { text: "a\r\nc\r\nb\r\n", places: 1 }
 */
export function replaced(text: string, before: string, after: string): { text: string; places: number } {
  const [from, to, whole] = [plainText(before), plainText(after), plainText(text)];
  if (!from) return { text: text || to, places: text ? 0 : 1 };
  const places = whole.split(from).length - 1;
  const result = whole.replaceAll(from, () => to);
  return { text: whole === text ? result : withBytesOf(text, result), places };
}

/** A plain text with the byte order mark and the line ends of the one that it replaces. A new line ends as its neighbour does. */
export function withBytesOf(old: string, content: string): string {
  const split = (text: string): string[] => text.split(/(?<=\n)/);
  const [exact, before, after] = [split(old.replace(/^\ufeff/, "")), split(plainText(old)), split(content)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const known = new Map(before.slice(head, before.length - tail).map((line, at) => [line, exact[head + at]]));
  const usual = /\r?\n$/.exec(exact[head] ?? "") ?? /\r?\n$/.exec(exact[head - 1] ?? "");
  const middle = after
    .slice(head, after.length - tail)
    .map((line) => known.get(line) ?? line.replace(/\n$/, usual?.[0] ?? "\n"));
  return [
    old.startsWith("\ufeff") ? "\ufeff" : "",
    ...exact.slice(0, head),
    ...middle,
    ...exact.slice(exact.length - tail),
  ].join("");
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
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: LONGEST_DIFF_MS });
  if (!patch) {
    const [added, removed] = [linesOf(after).length, linesOf(before).length];
    return { preview: `Its ${removed} lines are replaced by ${added}.`, lines: { added, removed } };
  }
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
