// The cells of a sheet, from Excel or OpenDocument, and the CSV that they make.
import type { Attachment, ConvertContext } from "#plugin-api";
import { SUM_MARK } from "../../lib/table/numbers.ts";
import { partName } from "../notices.ts";
import type { Cell } from "./cell-format.ts";
import { Omissions } from "./omissions.ts";

export type Range = [top: number, left: number, bottom: number, right: number];

export const BYTES_PER_CELL = 4;
const MOST_MERGE_NOTES = 5;

export const quoted = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export const columnLetters = (column: number): string =>
  column < 0 ? "" : columnLetters(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));

export function placeOf(address = ""): [row: number, column: number] {
  let [column, at] = [0, 0];
  for (; address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return [Number(address.slice(at)) - 1, column - 1];
}

/** Whether a formula adds up a range of its own column. `letters` name that column. */
export const sumsColumn = (formula: string, letters: string): boolean =>
  new RegExp(
    String.raw`^(\w+:)?=?\+?(SUM\(|SUBTOTAL\((9|109)[,;])(\[?\.?\$?${letters}\$?\d+[:,;+]|\w*\[[^.\]]+\]\)$)`,
    "i",
  ).test(formula);

/** Rows and columns count from 0. */
export class Sheet {
  readonly omissions: Omissions;
  readonly merges: Range[] = [];
  readonly hiddenRows = new Set<number>();
  readonly hiddenColumns = new Set<number>();
  /** The rows in which a formula adds up a column. */
  readonly sumRows = new Set<number>();
  /** Comments and text boxes. */
  readonly notes: string[] = [];
  readonly #rows: (Cell | undefined)[][] = [];
  #width = 0;

  constructor(
    readonly name: string,
    whole: Omissions,
    private readonly ctx: ConvertContext,
  ) {
    this.omissions = new Omissions(whole);
  }

  set(row: number, column: number, cell: Cell): void {
    if (!cell.shown) return;
    const { limit, name } = this.ctx;
    this.#width = Math.max(this.#width, column + 1);
    const area = this.#width * Math.max(this.#rows.length, row + 1);
    if (!(area * BYTES_PER_CELL <= limit.bytes)) throw limit.exceededBy(`${name}, with ${area} cells,`);
    this.#rows[row] ??= [];
    this.#rows[row][column] = cell;
  }

  /** A merged label holds for each of its rows. An amount stays in the first, or it would be added up several times. */
  #fillMerges(): void {
    for (const [top, left, bottom, right] of this.merges) {
      const first = this.#rows[top] ?? [];
      const cell = first[left];
      const isLabel =
        !cell?.isNumber ||
        (/^\d{4}(-\d\d-\d\d.*)?$/.test(cell.value ?? cell.shown) &&
          first.slice(0, left).every((other) => !other?.isNumber)) ||
        first.findIndex(Boolean) === left;
      let isShared = false;
      for (let row = top; row <= Math.min(bottom, this.#rows.length - 1); row++) {
        const cells = this.#rows[row];
        if (!cells) continue;
        cells.fill(undefined, row === top ? left + 1 : left, right + 1);
        if (row === top || !cell || !cells.some(Boolean)) continue;
        if (isLabel) cells[left] = cell;
        else isShared = true;
      }
      if (isShared && this.notes.length < MOST_MERGE_NOTES)
        this.notes.push(
          `[${cell?.shown} in ${columnLetters(left)}${top + 1} is one cell that spans ${bottom - top + 1} rows]`,
        );
    }
  }

  /** Gives nothing if it shows nothing. */
  attachment(): Attachment | undefined {
    const { name: file, limit } = this.ctx;
    this.#fillMerges();
    const used = new Set<number>();
    this.#rows.forEach((cells, row) => {
      if (this.hiddenRows.has(row)) this.omissions.add("hidden row");
      else for (let at = 0; at < cells.length; at++) if (cells[at]) used.add(at);
    });
    const filled = [...used].sort((a, b) => a - b);
    const shownColumns = filled.filter((at) => !this.hiddenColumns.has(at));
    this.omissions.add("hidden column", filled.length - shownColumns.length);
    // One empty column, and one empty row, is kept wherever blocks stand apart.
    const columns = shownColumns.flatMap((at, place) =>
      place > 0 && !used.has(at - 1) && !this.hiddenColumns.has(at - 1) ? [at - 1, at] : at,
    );
    const [texts, values]: [string[], string[]] = [[], []];
    let [size, isApart] = [0, false];
    for (let row = 0; row < this.#rows.length; row++) {
      if (this.hiddenRows.has(row)) continue;
      const own = this.#rows[row];
      const cells = own ? columns.map((at) => own[at]) : [];
      if (!cells.some(Boolean)) {
        isApart = texts.length > 0;
        continue;
      }
      const gap = isApart ? "\n" : "";
      const mark = this.sumRows.has(row) ? SUM_MARK : "";
      const text = `${gap}${cells.map((cell) => quoted(cell?.shown ?? "")).join(",")}\n`;
      const isPlain = !mark && cells.every((cell) => (cell?.value ?? cell?.shown) === cell?.shown);
      texts.push(text);
      values.push(
        isPlain
          ? text
          : `${gap}${cells.map((cell) => quoted((cell?.value ?? cell?.shown ?? "") + (cell?.isNumber ? mark : ""))).join(",")}\n`,
      );
      isApart = false;
      size += text.length;
      // One long text may be shared by any number of cells.
      if (size > limit.bytes) throw limit.exceededBy(`What ${file} unpacks to`);
    }
    const name = partName(file, `sheet ${this.name}`);
    const notes = [...this.notes, String(this.omissions)].filter(Boolean).join("\n");
    if (texts.length === 0)
      return this.notes.length > 0 ? { name, text: `${notes}\n`, kind: "document", file } : undefined;
    return {
      name,
      text: texts.join(""),
      values: values.join(""),
      kind: "sheet",
      file,
      sheet: this.name,
      ...(notes && { notes }),
    };
  }
}
