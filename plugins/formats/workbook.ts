// Each sheet as a CSV whose numbers and dates have one meaning.

import readSheets from "read-excel-file/node";
import { AgentError, type Attachment, breathe, type ConvertContext } from "#plugin-api";
import { countOf, noteLeftOut, partName, unreadable } from "./notices.ts";
import { bytesOf, openArchive } from "./office.ts";

/** Excel's day 0. A cell of less than `FIRST_DAY` is a time of day or a duration. */
const EPOCH = Date.UTC(1899, 11, 30);
const FIRST_DAY = Date.UTC(1900, 2, 1);
const BYTES_PER_CELL = 4;

function momentOf(date: Date): string {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  const written = new Date(ms).toISOString().slice(0, 19).replace("T", " ");
  if (ms >= FIRST_DAY || ms < EPOCH) return written.replace(" 00:00:00", "");
  return String(Math.floor((ms - EPOCH) / 3_600_000)).padStart(2, "0") + written.slice(13);
}

/** Excel stores 0.1 + 0.2 with its noise, and shows 15 digits. */
const numberOf = (stored: string): string =>
  /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));

function cellOf(value: unknown): string {
  const text = value instanceof Date ? momentOf(value) : String(value ?? "").replaceAll("\r\n", "\n");
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const columnOf = (letters: string): number =>
  [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
const lettersOf = (column: number): string =>
  column > 0 ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";

/** A cell that follows another may leave out its address, which the library needs. */
function withAddresses(xml: string): string {
  let [row, column] = [0, 0];
  return xml.replace(/<(row|c)(?=[ />])([^<>]*)>/g, (tag, name: string, rest: string) => {
    const [given, letters = "", digits] = / r="([A-Z]{0,3})(\d+)"/.exec(rest) ?? [];
    if (name === "row") [row, column] = [given ? Number(digits) : row + 1, 0];
    else column = given ? columnOf(letters) : column + 1;
    return given || name === "row" ? tag : `<c r="${lettersOf(column)}${row}"${rest}>`;
  });
}

/** The library fills in every cell up to the last that has a value. */
function areaOf(xml: string): number {
  let [rows, columns] = [0, 0];
  for (const [, letters = "", row] of xml.matchAll(/ r="([A-Z]{1,3})(\d+)"[^<>/]{0,200}>/g)) {
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, columnOf(letters));
  }
  return rows * columns;
}

async function checkedBytes(blob: Blob, ctx: ConvertContext): Promise<Buffer> {
  const { name } = ctx;
  const archive = await openArchive(blob, ctx);
  const { parts, count } = archive;
  let [area, errors, unsolved] = [0, 0, 0];
  for (const path of Object.keys(parts).filter((path) => path.includes("worksheets/"))) {
    let xml = new TextDecoder().decode(parts[path]);
    if (/<c(?=[ />])(?![^<>]{0,200} r=)/.test(xml)) {
      xml = withAddresses(xml);
      parts[path] = Buffer.from(xml);
    }
    await breathe(ctx.signal);
    area += areaOf(xml);
    await breathe(ctx.signal);
    errors += countOf(xml, / t="e"/g);
    unsolved += countOf(xml, /<c(?![^<>]{0,200} t="str")[^<>]{0,200}><f[^<]*(?:<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/g);
  }
  if (area * BYTES_PER_CELL > ctx.limit.bytes) throw ctx.limit.exceededBy(`${name}, with ${area} cells,`);
  noteLeftOut(ctx, {
    picture: count(/media\/./),
    chart: count(/charts\/chart[^/]*\.xml$/),
    "comment list": count(/comments\d*\.xml$|comments\/comment\d*\.xml$/),
    "formula error": errors,
    "uncalculated formula": unsolved,
  });
  await breathe(ctx.signal);
  return bytesOf(archive);
}

export const readWorkbook = async (blob: Blob, ctx: ConvertContext): Promise<Attachment[]> => {
  const { name } = ctx;
  const sheets = await checkedBytes(blob, ctx)
    .then((bytes) => readSheets(bytes, { parseNumber: numberOf, trim: false }))
    .catch((error) => Promise.reject(unreadable(name, "a workbook", error)));
  await breathe(ctx.signal);
  const texts = sheets.flatMap(({ sheet, data = [] }): Attachment[] => {
    const rows = data.filter((row) => row.some((cell) => cell !== null));
    const margin = rows.reduce(
      (least, row) =>
        Math.min(
          least,
          row.findIndex((cell) => cell !== null),
        ),
      Infinity,
    );
    let size = 0;
    const lines = rows.map((row) => {
      const line = `${row.slice(margin).map(cellOf).join(",")}\n`;
      size += line.length;
      // One long text may be shared by any number of cells.
      if (size > ctx.limit.bytes) throw ctx.limit.exceededBy(`What ${name} unpacks to`);
      return line;
    });
    return size > 0
      ? [{ name: partName(name, `sheet ${sheet}`), text: lines.join(""), kind: "sheet", file: name, sheet }]
      : [];
  });
  if (texts.length === 0) throw new AgentError("input", `${name} is a workbook with no values.`);
  return texts;
};
