// The one reader of tables, for questions, batches and examples.
import { AgentError, counted } from "#plugin-api";
import { findLayout, isBlankRow, type Layout, SAMPLED_CHARACTERS } from "./layout.ts";
import { splitRow } from "./split.ts";

/** The whole lines that a layout is told by. */
export const openingOf = (text: string): string =>
  text.length > SAMPLED_CHARACTERS
    ? text.slice(0, text.lastIndexOf("\n", SAMPLED_CHARACTERS) + 1 || text.indexOf("\n") + 1 || undefined)
    : text;

/** What a database shell prints below its rows. */
const ROW_COUNT = /^\s*(\(\d+ [\p{L} ]+\)|\d+ rows? (in set|selected).*)\s*$/u;

export class TableReader {
  readonly layout: Layout;
  /** Where the next row starts. */
  position: number;

  constructor(text: string, wanted: string[] = []) {
    this.layout = findLayout(openingOf(text), wanted);
    this.position = this.layout.start;
  }

  /** The header's cells, or names for the columns of a table that has none. */
  get names(): string[] {
    return this.layout.header ?? Array.from({ length: this.layout.width }, (_, at) => `column ${at + 1}`);
  }

  /** What was assumed of the text. Throws if the delimiter cannot be told. */
  assumptions(name: string): string[] {
    const { delimiter, rival, titles, header } = this.layout;
    if (rival)
      throw new AgentError(
        "input",
        `The columns of ${name} could be divided by "${delimiter}" or by "${rival}". Say which in a first line of its own, such as: sep=${rival}`,
      );
    return [
      ...(titles.length > 0
        ? [`Left out of ${name} as its title: ${counted(titles.length, "line")} above the table.`]
        : []),
      ...(header ? [] : [`The first row of ${name} holds values and no names, so it is read as data.`]),
    ];
  }

  /**
   * The cells of the next row, which may be blank. Gives nothing at the end, or where more text is to come and may
   * change the row. `linesBefore` is for an error's message, where the start of the text has been dropped.
   */
  next(text: string, isAll: boolean, linesBefore = 0): string[] | undefined {
    const { layout } = this;
    while (this.position < text.length) {
      const { cells, end, isUnclosed, mayChange } = splitRow(text, this.position, layout);
      if (!isAll && (end > text.length || mayChange)) return undefined;
      if (isUnclosed) {
        const line = linesBefore + text.slice(0, this.position).split("\n").length;
        throw new AgentError(
          "input",
          `A quote in line ${line} of the table is never closed. Close it, or write it twice.`,
        );
      }
      const isCount =
        (layout.isFramed || layout.starts || cells.length < layout.width) &&
        end - this.position < 80 &&
        ROW_COUNT.test(text.slice(this.position, end));
      this.position = end;
      if (cells.length > 0 && !isCount) return cells;
    }
    return undefined;
  }

  /** Files that were joined with `cat` each bring their header. */
  repeatsHeader(cells: string[]): boolean {
    const { header } = this.layout;
    return (
      header?.every((name, at) => name.trim() === cells[at]?.trim()) === true && header.length > 1 && !isBlankRow(cells)
    );
  }
}
