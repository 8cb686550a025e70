// How a table's text is laid out, by its first lines: what divides the cells, and where the header is.
import { onlyLookalike } from "#plugin-api";
import { readDuration, readMoment } from "./dates.ts";
import { readAmount } from "./numbers.ts";
import { type Dialect, isRule, type SplitRow, splitRow } from "./split.ts";

export interface Layout extends Dialect {
  /** None if the first row is data. */
  header?: string[];
  headerStart?: number;
  /** Where the rows start. */
  start: number;
  /** Where the text starts, below any empty rows and a `sep=` line. */
  top: number;
  /** The rows with text that stand above the table. */
  titles: string[][];
  /** The first rows. */
  rows: string[][];
  /** A `sep=` line names the delimiter. */
  isDeclared?: boolean;
  /** Another delimiter that fits as well. */
  rival?: string;
}

export const SAMPLED_CHARACTERS = 2 ** 16;
const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLED_ROWS = 60;
const MOST_TITLES = 30;
const LONGEST_NAME = 80;
/** Empty rows, and Excel's own way to name the delimiter. */
const PREAMBLE = /^(?:[ \t,;|]*\n)*(?:"?sep=(.)"?[ ,;]*\n)?/i;

export const isBlankRow = (cells: string[]): boolean => cells.every((cell) => !cell.trim());
const filledIn = (cells: string[]): number => cells.filter((cell) => cell.trim()).length;
/** Programs differ in whether they write the empty cells that end a row. */
export const reachOf = (cells: string[]): number => cells.findLastIndex((cell) => cell.trim()) + 1;

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? 0;

type Kind = "year" | "number" | "date" | "text" | "";

export function kindOf(cell = ""): Kind {
  const text = cell.trim();
  if (!/\d/.test(text)) return text && "text";
  if (/^(19|20)\d\d$/.test(text)) return "year";
  if (readMoment(text)) return "date";
  if (readDuration(text) !== undefined) return "number";
  const amount = readAmount(text);
  return amount && !amount.hasRemark && !/\p{Ll}{3}/u.test(amount.unit) ? "number" : "text";
}

/** What a row says of itself, by the kinds of the cells below it. Years and days may name columns of figures. */
export function roleOf(row: string[], below: string[][]): "header" | "data" | undefined {
  const pairs = row.map((cell, at) => {
    const cells = below.map((other) => other[at]?.trim()).filter(Boolean);
    const [kind, alike = []] = [...Map.groupBy(cells, kindOf)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    const recurs = cells.includes(cell.trim()) && !below.some((other) => other.join() === row.join());
    return { own: kindOf(cell), theirs: alike.length * 2 > cells.length ? kind : undefined, recurs };
  });
  const isName = ({ own, theirs }: (typeof pairs)[number]): boolean =>
    own !== "" && own !== "number" && theirs !== undefined && theirs !== "text" && own !== theirs;
  const isValue = ({ own, theirs, recurs }: (typeof pairs)[number]): boolean =>
    own === "text" ? recurs : own !== "" && (own === theirs || (theirs === undefined && own !== "year"));
  if (pairs.some(isName) && !pairs.some(({ own, theirs }) => own === "date" && theirs === "date")) return "header";
  return pairs.some(isValue) ? "data" : undefined;
}

function sampleRows(sample: string, from: number, dialect: Dialect): (SplitRow & { start: number })[] {
  const rows: (SplitRow & { start: number })[] = [];
  for (let start = from; start < sample.length && rows.length < SAMPLED_ROWS; ) {
    const row = splitRow(sample, start, dialect);
    if (row.isUnclosed) break;
    if (!isBlankRow(row.cells)) rows.push({ ...row, start });
    start = row.end;
  }
  return rows;
}

const hasFields = (header: string[], wanted: string[]): boolean =>
  wanted.every((field) => header.some((name) => onlyLookalike(name.trim(), [field])));

/** The table begins with the first row that is as wide and as full as the others, unless a plain header follows that. */
function readAs(sample: string, from: number, dialect: Omit<Dialect, "width">, wanted: string[]): Layout {
  const given = { ...dialect, isQuoted: /^"[^"\n]*"(\t"[^"\n]*")+$/.test(sample.slice(from).split("\n", 1)[0] ?? "") };
  const guess =
    given.delimiter === "\t"
      ? median(
          sample
            .split("\n", SAMPLED_ROWS)
            .map((line) => line.split("\t").length)
            .filter((count) => count > 1),
        )
      : 0;
  const split = sampleRows(sample, from, { ...given, width: guess });
  const rows = split.map(({ cells }) => cells);
  const divided = rows.filter((cells) => cells.length > 1);
  const [reach, filled] = [median(divided.map(reachOf)), median(divided.map(filledIn))];
  const roleAt = (at: number): ReturnType<typeof roleOf> => roleOf(rows[at] ?? [], rows.slice(at + 1));
  const isFull = (cells: string[]): boolean =>
    cells.length >= reach && (filledIn(cells) * 2 > filled || (reach === 2 && !cells[0]));
  const isComplete = (cells: string[] = []): boolean =>
    reachOf(cells) >= reach && filledIn(cells.slice(1)) === reachOf(cells) - 1;
  let at = Math.max(0, rows.slice(0, MOST_TITLES).findIndex(isFull));
  if (!isComplete(rows[at])) {
    const next = rows.findIndex(
      (cells, place) => place > at && place < MOST_TITLES && (isComplete(cells) || roleAt(place) === "data"),
    );
    if (next > 0 && roleAt(next) === "header" && roleAt(at) !== "data") at = next;
  }
  // Headings that stand over several columns leave some without a name, which the next row gives.
  const lower = rows[at + 1] ?? [];
  if (
    roleAt(at) === "header" &&
    roleAt(at + 1) === "header" &&
    lower.every((cell) => /^(text|)$/.test(kindOf(cell))) &&
    filledIn(lower) > filledIn(rows[at] ?? [])
  )
    at++;
  const role = roleAt(at);
  // Rows that have one cell more than the line above them, or a comma each, are no table under a title.
  const isSentence = rows[at]?.slice(1).every((cell) => cell.startsWith(" ")) && !given.starts;
  const above = rows[at - 1] ?? [];
  // Where most lines from there on are undivided too, it is one column, and some of its lines hold the delimiter.
  const below = rows.slice(at + 1);
  const isOneColumn =
    rows.slice(0, at).every((cells) => cells.length === 1) &&
    ((role !== "header" && isSentence) || below.filter((cells) => cells.length > 1).length * 2 <= below.length);
  if (isOneColumn && !(wanted.length > 0 && hasFields(rows[at] ?? [], wanted))) at = 0;
  else if (
    at > 0 &&
    role !== "header" &&
    (isSentence ||
      rows.length === at + 1 ||
      (role === "data" && above.length >= reach - 1 && isComplete([...above, "x"])))
  )
    at--;
  const { cells = [], start = from, end = from } = split[at] ?? {};
  const isHeader =
    roleAt(at) !== "data" ||
    (wanted.length > 0 && hasFields(cells, wanted)) ||
    (given.isFramed && isRule(sample.slice(end).split("\n", 1)[0] ?? ""));
  return isHeader
    ? {
        ...given,
        width: cells.length,
        header: cells,
        headerStart: start,
        start: end,
        top: from,
        titles: rows.slice(0, at),
        rows: rows.slice(at + 1),
      }
    : {
        ...given,
        width: Math.max(...rows.slice(at).map(({ length }) => length)),
        start,
        top: from,
        titles: rows.slice(0, at),
        rows: rows.slice(at),
      };
}

/** Where the columns start in what `ps`, `kubectl` or a database shell prints: under a name, after a gap in every line. */
function startsOf(lines: string[]): number[] | undefined {
  const body = lines.filter((line) => line.trim() && !/^\s*\(?\d+ rows?\b/.test(line)).slice(0, SAMPLED_ROWS);
  const [header = "", rule = ""] = body;
  if (body.length < 3 || body.some((line) => line.includes("\t")) || !(isRule(rule) || /\S {2,}\S/.test(header)))
    return undefined;
  const isGap = (at: number): boolean => body.every((line) => (line[at] ?? " ") === " ");
  const starts = [0];
  let [gapEnd, isNamed] = [0, false];
  for (let at = 0; at < header.length; at++) {
    if (isGap(at)) gapEnd = at + 1;
    else if (header[at] !== " ") {
      const holdsValues =
        gapEnd > (starts.at(-1) as number) && body.slice(1).some((line) => line.slice(gapEnd, at + 2).trim());
      if (isNamed && holdsValues) starts.push(gapEnd);
      isNamed = true;
    }
  }
  return starts.length > (isRule(rule) ? 1 : 2) ? starts : undefined;
}

const fits = (cells: string[], { width }: Layout): boolean =>
  cells.length > 1 && reachOf(cells) <= width && cells.length * 2 > width;

/** It holds what looks like the end or the start of a quoted cell. */
const isMisquoted = (cell: string): boolean => /"[,;\t|]|[,;\t|]"/.test(cell);

/** Each is a reason to prefer a delimiter, the strongest first. A count of characters would take decimal commas for delimiters. */
const signsFor = (wanted: string[]): ((layout: Layout) => boolean)[] => [
  (layout) => layout.width > 1 && layout.rows.filter((cells) => fits(cells, layout)).length * 2 >= layout.rows.length,
  ({ width }) => width > 1,
  ({ header = [] }) => !header.some(isMisquoted),
  ({ header = [] }) => hasFields(header, wanted),
  ({ titles, rows }) => titles.length <= rows.length,
  ({ width, rows }) => rows[0]?.length === width,
  ({ width, rows }) => rows.every(({ length }) => length === width),
  ({ delimiter }) => delimiter === "\t",
  ({ titles }) => titles.length === 0,
  ({ rows }) => !rows[0]?.some(isMisquoted),
  ({ header, delimiter }) => !header && delimiter !== ",",
  // The comma of "Price, EUR" is punctuation.
  ({ header = [] }) => !header.some((name) => name.startsWith(" ")),
];

/** `sample` is the text's first whole lines, and `wanted` the columns that are asked for by name. */
export function findLayout(sample: string, wanted: string[] = []): Layout {
  const [preamble = "", declared] = PREAMBLE.exec(sample) ?? [];
  const as = (dialect: Omit<Dialect, "width">): Layout => readAs(sample, preamble.length, dialect, wanted);
  if (declared) return { ...as({ delimiter: declared }), isDeclared: true };
  const lines = sample.split("\n", SAMPLED_ROWS);
  const hasBars = (line = ""): boolean => /[|│┃]/.test(line) && !isRule(line);
  if (
    lines.some(
      (line, at) =>
        at < MOST_TITLES && hasBars(line) && /[-─━═=]/.test(lines[at + 1] ?? "") && isRule(lines[at + 1] ?? ""),
    )
  )
    return as({ delimiter: "|", isFramed: true });
  let layouts = DELIMITERS.filter((delimiter) => sample.includes(delimiter)).map((delimiter) => as({ delimiter }));
  for (const sign of signsFor(wanted)) if (layouts.some(sign)) layouts = layouts.filter(sign);
  const [best, rival] = layouts;
  if (best && best.width > 1 && best.titles.length === 0 && isTable(best)) return { ...best, rival: rival?.delimiter };
  const starts = startsOf(lines);
  const linedUp = starts && as({ starts });
  if (linedUp?.header && isTable(linedUp)) return linedUp;
  return best && best.width > 1 ? { ...best, rival: rival?.delimiter } : as({ delimiter: "," });
}

/** Whether a text that nobody has called a table looks like one. */
export function isTable(layout: Layout): boolean {
  const { header, rows, width, titles, starts, isFramed } = layout;
  const regular = rows.filter((cells) => fits(cells, layout));
  if (
    width < 2 ||
    regular.length < Math.max(1, titles.length / 4) ||
    regular.length < (rows.length - 2) * 0.8 ||
    regular.length * 2 <= rows.length - 1
  )
    return false;
  function isTyped(at: number): boolean {
    const kinds = regular.map((cells) => kindOf(cells[at])).filter(Boolean);
    return kinds.length * 3 > regular.length && kinds.filter((kind) => kind !== "text").length > kinds.length * 0.8;
  }
  const hasValues = Array.from({ length: Math.min(width, SAMPLED_ROWS) }, (_, at) => at).some(isTyped);
  if (!header) return hasValues && regular.length === rows.length - Number(rows.at(-1)?.length === 1);
  const names = header.map((name) => name.trim());
  const sentences = names.filter((name) => name.length > LONGEST_NAME || /\p{Ll}{2} \p{Ll}+[.!]$/u.test(name));
  const areNames = sentences.length * 5 < width && !names.some((name) => /^[[{<]|[{;]$|\d:\d\d:\d\d/.test(name));
  const areEven = regular.filter(({ length }) => length === width).length * 2 >= regular.length;
  const isPlain = titles.length === 0 && !starts && !header.some((name) => name.startsWith(" "));
  const isRepeated = regular.every((cells) => cells.join() === header.join());
  // In prose too a space follows each comma.
  const areSentences =
    !isPlain && !starts && regular.filter((cells) => /[.!?]$/.test(cells.join(""))).length * 2 > regular.length;
  return (
    areNames &&
    !isRepeated &&
    (isFramed
      ? titles.length < regular.length
      : (hasValues && (areEven || isPlain)) ||
        (areEven &&
          !areSentences &&
          (isPlain || (titles.length === 0 && names.every((name) => name.split(" ").length <= 2)))))
  );
}
