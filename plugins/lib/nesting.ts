// Indentation, as a page's snapshot, YAML and code use it.

/** A tree whose lines are further apart than this is no longer read as one. */
const FARTHEST_CHARACTERS = 1_000_000;

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** The lines that the one at this offset is nested in, the outermost first. */
export function linesAbove(text: string, offset: number): string[] {
  const found: string[] = [];
  let end = text.lastIndexOf("\n", offset - 1);
  let depth = text.slice(end + 1, end + 200).search(/[^ \t]/);
  while (depth > 0 && end > Math.max(0, offset - FARTHEST_CHARACTERS)) {
    const start = text.lastIndexOf("\n", end - 1) + 1;
    const line = text.slice(start, end);
    if (line.trim() && indentOf(line) < depth) {
      found.unshift(line);
      depth = indentOf(line);
    }
    end = start - 1;
  }
  return found;
}
