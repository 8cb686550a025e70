// Shows the first cells of a workbook that the prompt names, each with its address, which a small model cannot work out.
import type { Context, Orientation } from "#plugin-api";
import { fileNamesIn } from "../../lib/named.ts";
import { dataIn, tryRead, withinBudget } from "../../lib/reads.ts";

const MOST_WORKBOOKS = 2;
const MOST_SHEETS = 3;
const MOST_CELLS = 90;

const numberOf = (column: string): number =>
  [...column].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);

const columnAt = (number: number): string =>
  number > 0 ? columnAt(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "";

async function cellsOf(server: string, path: string, sheet: string, ctx: Context): Promise<string[]> {
  const page = dataIn(await tryRead(server, "read_range", { path, sheet, max_cells: MOST_CELLS }, ctx));
  const [, column, row] = /^([A-Z]+)(\d+)/.exec(page?.range ?? "") ?? [];
  if (!column || !Array.isArray(page.values)) return [];
  const rows = page.values.map((cells: unknown[], down: number) =>
    cells
      .flatMap((cell, across) =>
        cell === null ? [] : `${columnAt(numberOf(column) + across)}${Number(row) + down}=${JSON.stringify(cell)}`,
      )
      .join(" "),
  );
  return [...rows, ...(page.next_range ? [`More cells are in ${page.next_range}.`] : [])];
}

async function describeWorkbook(server: string, path: string, ctx: Context): Promise<string[]> {
  const { sheets } = dataIn(await tryRead(server, "describe_workbook", { path }, ctx)) ?? {};
  if (!Array.isArray(sheets)) return [];
  const lines: string[] = [];
  for (const [at, { name }] of sheets.entries())
    lines.push(`${path} has the sheet ${name}`, ...(at < MOST_SHEETS ? await cellsOf(server, path, name, ctx) : []));
  return [withinBudget(lines.join("\n"), path, ctx)];
}

export const orient = (server: string): Orientation => ({
  async lookUp({ prompt }, ctx) {
    const texts: string[] = [];
    for (const path of fileNamesIn(prompt)
      .filter((name) => /\.xls[xm]$/i.test(name))
      .slice(0, MOST_WORKBOOKS))
      texts.push(...(await describeWorkbook(server, path, ctx)));
    return { texts, hasContent: true };
  },
});
