// One row of a table's text, as cells. The text's line ends are plain.

export interface Dialect {
  /** None where the columns are lined up with spaces. */
  delimiter?: string;
  /** Where each such column starts. */
  starts?: number[];
  /** A database shell or Markdown has drawn lines around the cells, and quotes mean nothing. */
  isFramed?: boolean;
  /** The first line is quoted throughout, so quotes are meant between tabs too. */
  isQuoted?: boolean;
  /** The cells of a full row. */
  width: number;
}

export interface SplitRow {
  cells: string[];
  /** Where the next row starts. */
  end: number;
  /** A quote that runs on is never closed as it should be. */
  isUnclosed?: boolean;
  /** More text may yet close a quote that was taken for a character. */
  mayChange?: boolean;
}

/** A line that is drawn above, between or below rows, or a code block's fence. */
export const isRule = (line: string): boolean =>
  (/^[-=+|:\s\u2500-\u257f]+$/.test(line) && /[-=\u2500-\u257f]{3}|\|\s?:?-+:?\s?\|/.test(line)) ||
  /^```\w*\s*$/.test(line);

function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}

function linedUp(line: string, starts: number[]): string[] {
  if (starts.every((start) => start === 0 || start >= line.length || line[start - 1] === " "))
    return starts.map((start, at) => line.slice(start, starts[at + 1]));
  // A long value has pushed the others aside.
  const words = line.trim().split(/ +/);
  return words.length === starts.length ? words : line.trim().split(/ {2,}/);
}

function framed(line: string): string[] {
  const inner = line.replace(/^\s*[|│┃](.*)[|│┃]\s*$/, "$1");
  return inner.split(/(?<!\\)[|│┃]/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** As RFC 4180 has it, but a quote inside a cell is a character, and so are quotes that enclose only a part of one. */
function quoted(text: string, start: number, delimiter: string): SplitRow & { isStrict: boolean } {
  const cells: string[] = [];
  let [at, lineEnd, isStrict] = [start, endOfLine(text, start), true];
  for (;;) {
    let open = at;
    while (text[open] === " ") open++;
    let close = text[open] === '"' ? text.indexOf('"', open + 1) : undefined;
    while (close !== undefined && close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
    if (close === -1) return { cells, end: text.length + 1, isUnclosed: true, isStrict: false };
    const spansLines = close !== undefined && close > lineEnd;
    if (spansLines) lineEnd = endOfLine(text, close as number);
    let end = close ?? at;
    while (end < lineEnd && text[end] !== delimiter) end++;
    const isEnclosed = close !== undefined && text.slice(close + 1, end).trim() === "";
    if (spansLines && !isEnclosed) return { cells, end: lineEnd + 1, isUnclosed: true, isStrict: false };
    isStrict &&= isEnclosed || close === undefined;
    cells.push(isEnclosed ? text.slice(open + 1, close).replaceAll('""', '"') : text.slice(at, end));
    if (end === lineEnd) return { cells, end: end + 1, isStrict };
    at = end + 1;
  }
}

/** The row that begins at `start`. If it has no line end, its `end` is past the text's. */
export function splitRow(
  text: string,
  start: number,
  { delimiter, starts, isFramed, isQuoted, width }: Dialect,
): SplitRow {
  const end = endOfLine(text, start) + 1;
  const line = text.slice(start, end - 1);
  if (!delimiter || isFramed) return { cells: isRule(line) ? [] : starts ? linedUp(line, starts) : framed(line), end };
  const plain = line.split(delimiter);
  if (!line.includes('"')) return { cells: line.startsWith("```") && isRule(line) ? [] : plain, end };
  if (delimiter !== "\t" || isQuoted) return quoted(text, start, delimiter);
  // Most programs that write tabs quote nothing, so a full row stands unless its quotes are surely meant.
  const isFull = plain.length === width;
  const isNextFull = text.slice(end, endOfLine(text, end)).split(delimiter).length === width;
  const row = quoted(isFull && isNextFull ? text.slice(0, end) : text, start, delimiter);
  if (!isFull || (row.isStrict && row.cells.length === width)) return row;
  return { cells: plain, end, mayChange: !isNextFull && row.end > text.length };
}
