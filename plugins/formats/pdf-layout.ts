// A page's pieces of text as lines. A table gets a bar before each cell, so that an empty one moves no other.

/** As PDF.js gives it. */
export interface Item {
  str: string;
  transform: number[];
  width: number;
}

interface Span {
  start: number;
  end: number;
}

/** Text with no wide gap in it. The measures are along its own direction, however the page is turned. */
interface Cell extends Span {
  text: string;
  angle: number;
  baseline: number;
  size: number;
  /** Its place in the order in which the page is drawn. */
  order: number;
}

/** In the height of the letters. */
const [WORD_GAP, CELL_GAP, SAME_LINE, PARAGRAPH_GAP] = [0.15, 0.9, 0.45, 1.9];
/** A longer piece is likely a line of a column of prose, which is not read across. */
const LONGEST_CELL = 30;
const MOST_LINES_BETWEEN_ROWS = 2;
const MOST_COLUMNS = 100;
const MOST_PROSE_COLUMNS = 3;

const overlap = (a: Span, b: Span): number => Math.min(a.end, b.end) - Math.max(a.start, b.start);

const isLevel = (a: Cell, b: Cell): boolean =>
  a.angle === b.angle && Math.abs(a.baseline - b.baseline) <= Math.max(a.size, b.size) * SAME_LINE;

function cellsOf(items: Item[]): Cell[] {
  const cells: Cell[] = [];
  let isSpaced = false;
  for (const { str: text, transform, width } of items) {
    if (!text.trim()) {
      isSpaced ||= text !== "";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
    const turn = Math.atan2(b, a);
    const [start, baseline] = [x * Math.cos(turn) + y * Math.sin(turn), y * Math.cos(turn) - x * Math.sin(turn)];
    const cell = {
      text,
      start,
      end: start + width,
      baseline,
      angle: Math.round(turn * 10),
      size: Math.hypot(c, d),
      order: cells.length,
    };
    const last = cells.at(-1);
    const gap = last && isLevel(last, cell) ? -overlap(last, cell) / Math.max(last.size, cell.size) : Infinity;
    // A bullet or a number opens its line, however far it stands from it.
    const isMarker = gap < Infinity && /^([^\p{L}\p{N}\p{Sc}-]|\(?\w{1,2}[.)])$/u.test(last?.text ?? "");
    if (last && (gap < CELL_GAP || isMarker)) {
      last.text += (isSpaced || gap > WORD_GAP ? " " : "") + text;
      Object.assign(last, { start: Math.min(last.start, start), end: Math.max(last.end, cell.end) });
    } else cells.push(cell);
    isSpaced = false;
  }
  return cells;
}

const isLong = ({ text }: Cell): boolean => text.length > LONGEST_CELL;

/** Whether long lines stand side by side that were not drawn in turn. The cells are given from the top down. */
function hasProseColumns(cells: Cell[]): boolean {
  const long = cells.filter(isLong);
  const isBeside = (cell: Cell, at: number, above = long[at - 1]): boolean =>
    !!above &&
    overlap(above, cell) < 0 &&
    Math.abs(above.order - cell.order) > 1 &&
    above.baseline - cell.baseline < cell.size;
  return long.filter((cell, at) => isBeside(cell, at)).length >= 2;
}

/** A page is read from the top down. One with columns of prose is read as it is drawn, which is the only sign of their order. */
function rowsOf(cells: Cell[]): Cell[][] {
  const downwards = cells.toSorted((a, b) => a.angle - b.angle || b.baseline - a.baseline);
  const levels: Cell[][] = [];
  for (const cell of downwards) {
    const level = levels.at(-1);
    if (level && isLevel(level[0] as Cell, cell)) level.push(cell);
    else levels.push([cell]);
  }
  function asDrawn(level: Cell[]): Cell[][] {
    level.sort((a, b) => a.order - b.order);
    const isRow = level.length > MOST_PROSE_COLUMNS && level.filter(isLong).length * 3 <= level.length;
    return isRow ? [level] : [...Map.groupBy(level, ({ order }, at) => order - at).values()];
  }
  const rows = hasProseColumns(downwards)
    ? levels.flatMap(asDrawn).sort(([a], [b]) => (a?.order ?? 0) - (b?.order ?? 0))
    : levels;
  return rows.map((row) => row.sort((a, b) => a.start - b.start));
}

const touched = (columns: Span[], cell: Cell): Span[] => columns.filter((column) => overlap(column, cell) > 0);

/** The fullest rows decide, so that a heading over two columns does not join them. */
function columnsOf(rows: Cell[][]): Span[] {
  const columns: (Span & { rows: Set<Cell[]> })[] = [];
  for (const row of rows.toSorted((a, b) => b.length - a.length))
    for (const cell of row) {
      const [own, other] = touched(columns, cell) as typeof columns;
      if (!own && columns.length < MOST_COLUMNS)
        columns.push({ start: cell.start, end: cell.end, rows: new Set([row]) });
      else if (own && !other)
        Object.assign(own, { start: Math.min(own.start, cell.start), end: Math.max(own.end, cell.end) }).rows.add(row);
    }
  // A heading at the left of its column need not touch the figures at the right of it.
  return columns
    .sort((a, b) => a.start - b.start)
    .filter((column, at) => {
      const left = columns[at - 1];
      const isBelowHeading =
        left?.rows.size === 1 && left.rows.has(rows[0] as Cell[]) && !column.rows.has(rows[0] as Cell[]);
      if (isBelowHeading) left.end = column.end;
      return !isBelowHeading;
    });
}

function lineOf(row: Cell[], columns: Span[]): string {
  const texts = columns.map(() => [] as string[]);
  for (const cell of row) {
    const shares = columns.map((column) => overlap(column, cell));
    texts[shares.indexOf(Math.max(...shares))]?.push(cell.text.trim());
  }
  return `| ${texts.map((own) => own.join(" ")).join(" | ")} |`;
}

/** Rows of several cells that follow each other, with the single lines of a cell that wraps between them. */
function tablesIn(rows: Cell[][]): Cell[][][] {
  const tables: Cell[][][] = [];
  let last = -Infinity;
  for (const [at, row] of rows.entries()) {
    if (row.length < 2) continue;
    const isNext = at - last <= MOST_LINES_BETWEEN_ROWS + 1 && rows[last]?.[0]?.angle === row[0]?.angle;
    const open = isNext ? tables.at(-1) : undefined;
    const fits =
      open &&
      (at === last + 1 || row.every((cell) => open.slice(-20).some((above) => touched(above, cell).length > 0)));
    if (fits) open.push(row);
    else tables.push([row]);
    last = at;
  }
  return tables;
}

export class PageWriter {
  /** A table may go on from the page before, with no heading. */
  #earlier: Span[][] = [];

  textOf(items: Item[]): string {
    const rows = rowsOf(cellsOf(items));
    const columns = new Map<Cell[], Span[]>();
    const used: Span[][] = [];
    for (const table of tablesIn(rows)) {
      const own = columnsOf(table);
      const goesOn = (earlier: Span[]): boolean =>
        earlier.length > own.length && table.every((row) => row.every((cell) => touched(earlier, cell).length === 1));
      const chosen = this.#earlier.find(goesOn) ?? (table.length > 1 ? own : undefined);
      if (!chosen) continue;
      for (const row of table) columns.set(row, chosen);
      used.unshift(chosen);
    }
    this.#earlier = used.slice(0, 3);
    const lines = rows.map((row, at) => {
      const [own, above, first] = [columns.get(row), rows[at - 1]?.[0], row[0] as Cell];
      if (own) return lineOf(row, own);
      const isApart = above && above.baseline - first.baseline > first.size * PARAGRAPH_GAP;
      return (isApart ? "\n" : "") + row.map(({ text }) => text.trim()).join("  ");
    });
    return lines.join("\n");
  }
}
