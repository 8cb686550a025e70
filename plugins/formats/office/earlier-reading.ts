// Word and Excel files as 0.3.0 read them, with its libraries. This is loaded only to resume a batch that it stored.
import { unzipSync, zipSync } from "fflate";
import mammoth from "mammoth";
import readSheets from "read-excel-file/node";
import type { Attachment, ConvertContext } from "#plugin-api";
import { textOfHtml } from "../html.ts";
import { partName } from "../notices.ts";
import { BYTES_PER_CELL, columnLetters, placeOf, quoted } from "./sheet.ts";

const STYLES = ["comment-reference => sup", "p[style-name='Title'] => h1:fresh", "strike => s"];
/** Excel's day 0. A cell of less than `FIRST_DAY` is a time of day or a duration. */
const EPOCH = Date.UTC(1899, 11, 30);
const FIRST_DAY = Date.UTC(1900, 2, 1);

function momentOf(date: Date): string {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  const written = new Date(ms).toISOString().slice(0, 19).replace("T", " ");
  if (ms >= FIRST_DAY || ms < EPOCH) return written.replace(" 00:00:00", "");
  return String(Math.floor((ms - EPOCH) / 3_600_000)).padStart(2, "0") + written.slice(13);
}

const cellOf = (value: unknown): string =>
  quoted(value instanceof Date ? momentOf(value) : String(value ?? "").replaceAll("\r\n", "\n"));

const numberOf = (stored: string): string =>
  /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));

/** The library needs each cell's address, and fills in every cell up to the last that has a value. */
function checkedSheet(xml: string, { name, limit }: ConvertContext): string {
  let [row, column, height, width] = [-1, -1, 0, 0];
  const addressed = xml.replace(/<(row|c)(?=[ />])([^<>]*)>/g, (tag, element: string, rest: string) => {
    const given = / r="([A-Z]{0,3}\d+)"/.exec(rest)?.[1];
    if (element === "row") [row, column] = [given ? placeOf(given)[0] : row + 1, -1];
    else column = given ? placeOf(given)[1] : column + 1;
    if (!rest.endsWith("/") && element === "c") [height, width] = [Math.max(height, row), Math.max(width, column)];
    return given || element === "row" ? tag : `<c r="${columnLetters(column)}${row + 1}"${rest}>`;
  });
  if (height * width * BYTES_PER_CELL > limit.bytes) throw limit.exceededBy(name);
  return addressed;
}

async function checkedArchive(blob: Blob, ctx: ConvertContext): Promise<Buffer> {
  let size = 0;
  const parts = unzipSync(await blob.bytes(), {
    filter({ name, originalSize }) {
      const isXml = /\.(xml|rels)$/i.test(name);
      if (isXml) size += originalSize;
      if (size > ctx.limit.bytes) throw ctx.limit.exceededBy(ctx.name);
      return isXml;
    },
  });
  for (const [path, bytes] of Object.entries(parts))
    if (path.includes("worksheets/")) parts[path] = Buffer.from(checkedSheet(new TextDecoder().decode(bytes), ctx));
  return Buffer.from(zipSync(parts, { level: 0 }));
}

export async function docx(blob: Blob, ctx: ConvertContext): Promise<Attachment[]> {
  const { value } = await mammoth.convertToHtml(
    { buffer: await checkedArchive(blob, ctx) },
    { styleMap: STYLES, convertImage: mammoth.images.imgElement(async () => ({ src: "" })) },
  );
  return [{ name: ctx.name, text: `${textOfHtml(value, { hasGrids: true })}\n` }];
}

export async function xlsx(blob: Blob, ctx: ConvertContext): Promise<Attachment[]> {
  const sheets = await readSheets(await checkedArchive(blob, ctx), { parseNumber: numberOf, trim: false });
  return sheets.flatMap(({ sheet, data = [] }) => {
    const starts = data.map((row) => row.findIndex((cell) => cell !== null));
    const margin = starts.reduce((least, start) => (start < 0 ? least : Math.min(least, start)), Infinity);
    const rows = data.filter((_row, at) => starts[at] !== -1);
    const text = rows.map((row) => `${row.slice(margin).map(cellOf).join(",")}\n`).join("");
    return text ? { name: partName(ctx.name, `sheet ${sheet}`), text } : [];
  });
}
