// People put several tables on one sheet, below and beside each other, with titles and notes between them.
import { isBlankRow, kindOf, type Layout, reachOf, roleOf } from "../../lib/table/layout.ts";
import { TableReader } from "../../lib/table/reader.ts";
import { splitRow } from "../../lib/table/split.ts";

export interface Block {
  /** With its title lines. */
  text: string;
  notes: string[];
}

/** The rows between two empty ones. Only the first few are kept. */
interface Stretch {
  start: number;
  end: number;
  rows: string[][];
  count: number;
}

const SAMPLED_ROWS = 16;
const MOST_TABLES = 50;
const HAS_GAP = /\n[ \t,;|]*\n(?=[ \t,;|\n]{0,9999}[^ \t,;|\n])/;

const filledOf = (cells: string[]): string[] => cells.map((cell) => cell.trim()).filter(Boolean);
export const lineOf = (cells: string[]): string => filledOf(cells).join(" ").replace(/\s+/g, " ");

const isLone = (cells: string[]): boolean => filledOf(cells).length === 1 && /text|year/.test(kindOf(lineOf(cells)));
const isValue = (cell?: string): boolean => /number|date|year/.test(kindOf(cell));

function* stretchesOf(text: string, layout: Layout): Generator<Stretch> {
  let stretch: Stretch | undefined;
  for (let start = layout.top; start < text.length; ) {
    const { cells, end } = splitRow(text, start, layout);
    if (cells.length > 0 && isBlankRow(cells)) {
      if (stretch) yield stretch;
      stretch = undefined;
    } else {
      stretch ??= { start, end, rows: [], count: 0 };
      stretch.end = end;
      if (cells.length > 0 && stretch.count++ < SAMPLED_ROWS) stretch.rows.push(cells);
    }
    start = end;
  }
  if (stretch) yield stretch;
}

const hasFigure = (cells: string[]): boolean => cells.some((cell) => kindOf(cell) === "number");
const namesColumns = (cells: string[], below: string[][]): boolean =>
  !isLone(cells) && !hasFigure(cells) && roleOf(cells, below) === "header";

/** An empty row may stand between a header and its rows. */
function* withHeaders(stretches: Iterable<Stretch>): Generator<Stretch> {
  let held: Stretch | undefined;
  for (const stretch of stretches) {
    const { rows, end, count } = stretch;
    const isHead = held && held.count === held.rows.length && !held.rows.some(hasFigure) && hasFigure(rows[0] ?? []);
    if (held && isHead && namesColumns(held.rows.at(-1) ?? [], rows))
      held = { start: held.start, end, rows: [...held.rows, ...rows], count: held.count + count };
    else {
      if (held) yield held;
      held = stretch;
    }
  }
  if (held) yield held;
}

/** Without the lines of a title, and the headings that stand over several columns. */
function bodyOf(rows: string[][]): string[][] {
  const isHeading = (cells: string[], [next = [], ...below]: string[][]): boolean =>
    !hasFigure(cells) && filledOf(cells).length < filledOf(next).length && namesColumns(next, below);
  return rows.slice(
    Math.max(
      0,
      rows.findIndex((cells, at) => !isLone(cells) && !isHeading(cells, rows.slice(at + 1))),
    ),
  );
}

/** `table` has the first rows of the one above, from its header. */
function isNote({ rows, count }: Stretch, [header = [], ...table]: string[][]): boolean {
  const typed = header.flatMap((_, at) =>
    table.filter((cells) => isValue(cells[at])).length * 2 > table.length ? at : [],
  );
  const isRemark = (cells: string[]): boolean =>
    typed.length > 0 && filledOf(cells).length * 2 <= filledOf(header).length && !cells.some(isValue);
  return count === rows.length && rows.every((cells) => isLone(cells) || isRemark(cells));
}

function startsTable([first = [], ...below]: string[][], table: string[][], hasTitle: boolean): boolean {
  const [header = [], ...rows] = table;
  if (below.length === 0) return false;
  // Files that were joined each bring their header, and no title.
  if (lineOf(first) === lineOf(header)) return hasTitle;
  const isRowLike = (cell: string, at: number): boolean =>
    kindOf(cell) === "number" ||
    (cell.trim() !== "" && rows.some((cells) => cells[at] === cell) && cell !== header[at]);
  const role = roleOf(first, below);
  if (first.some(isRowLike) || role === "data") return false;
  // A row whose figure is a word, such as "pending", looks like a header too. So do the rows of a table of texts.
  const isAlike = first.every((cell, at) => !cell.trim() === !header[at]?.trim()) && reachOf(first) === reachOf(header);
  const hasValues = first.some((cell, at) => isValue(cell) && rows.some((cells) => kindOf(cells[at]) === kindOf(cell)));
  if (role === "header") return hasTitle || !hasValues || !isAlike;
  return reachOf(first) > Math.max(...table.map(reachOf)) || (hasTitle && !isAlike && table.length > 1);
}

function stacked(text: string, layout: Layout): Block[] {
  const whole = [{ text, notes: [] }];
  if (layout.width < 2 || !HAS_GAP.test(text)) return whole;
  const tables: { pieces: string[]; rows: string[][]; notes: string[] }[] = [];
  let apart: Stretch[] = [];
  let singles = 0;
  const setAside = (notes: Stretch[]): void => {
    for (const { rows } of notes) tables.at(-1)?.notes.push(...rows.map(lineOf));
  };
  for (const stretch of withHeaders(stretchesOf(text, layout))) {
    const { start, end, rows, count } = stretch;
    const last = tables.at(-1);
    singles = count === 1 ? singles + 1 : 0;
    // Some programs write an empty line after every row.
    if (singles === SAMPLED_ROWS || (singles > 1 && last?.rows.length === 1 && count === 1)) return whole;
    const body = bodyOf(rows);
    const isPreamble =
      !last && end <= (layout.headerStart ?? layout.start) && !(body.length > 2 && startsTable(body, [], false));
    if (isPreamble || isNote(stretch, last?.rows ?? [])) apart.push(stretch);
    else {
      const hasOwnTitle = body.length < rows.length;
      if (!last || startsTable(body, last.rows, hasOwnTitle || apart.length > 0)) {
        const titles = apart.splice(!last ? 0 : hasOwnTitle ? apart.length : -1);
        setAside(apart);
        tables.push({ pieces: [text.slice(titles[0]?.start ?? start, end)], rows: body, notes: [] });
      } else {
        setAside(apart);
        last.pieces.push(text.slice(start, end));
        if (last.rows.length < SAMPLED_ROWS) last.rows = [...last.rows, ...body];
      }
      apart = [];
    }
  }
  setAside(apart);
  const declared = layout.isFramed || layout.starts ? "" : `sep=${layout.delimiter}\n`;
  if (tables.length === 0 || tables.length > MOST_TABLES || (tables.length === 1 && !tables[0]?.notes.length))
    return whole;
  return tables.map(({ pieces, notes }) => ({ text: declared + pieces.join(""), notes }));
}

/** An empty column may only make room in one table. It parts two if they differ in height, or repeat their names. */
function sideBySide(block: Block): Block[] {
  const { text } = block;
  const reader = new TableReader(text);
  const { header = [], rows: sample, top } = reader.layout;
  const isGap = (at: number, rows: string[][]): boolean => rows.every((cells) => !cells[at]?.trim());
  const gaps = header.flatMap((_, at) =>
    at > 1 && at < reachOf(header) - 2 && isGap(at, [header, ...sample]) ? at : [],
  );
  if (gaps.length === 0) return [block];
  const rows: string[][] = [];
  reader.position = top;
  for (let cells = reader.next(text, true); cells; cells = reader.next(text, true)) rows.push(cells);
  const edges = [-1, ...gaps.filter((at) => isGap(at, rows)), Infinity];
  const sides = edges
    .slice(1)
    .map((edge, at) => rows.map((cells) => cells.slice((edges[at] as number) + 1, edge)))
    .filter((side) => !side.every(isBlankRow));
  const named = rows.findIndex((cells) => lineOf(cells) === lineOf(header));
  const heights = new Set(sides.map((side) => side.findLastIndex((cells) => !isBlankRow(cells))));
  const keys = new Set(sides.map((side) => side[named]?.[0]?.trim()));
  const hasLabels = (side: string[][]): boolean =>
    filledOf(side[named] ?? []).length > 1 && /text|date/.test(kindOf(side[named + 1]?.[0]));
  if (sides.length < 2 || !sides.every(hasLabels) || (heights.size === 1 && keys.size > 1)) return [block];
  const csvOf = (side: string[][]): string =>
    side.map((cells) => `${cells.map((cell) => cell && `"${cell.replaceAll('"', '""')}"`)}\n`).join("");
  return sides.map((side, at) => ({ text: `sep=,\n${csvOf(side)}`, notes: at === 0 ? block.notes : [] }));
}

export const blocksOf = (text: string): Block[] => stacked(text, new TableReader(text).layout).flatMap(sideBySide);
