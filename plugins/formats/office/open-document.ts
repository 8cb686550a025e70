// OpenDocument's texts, slides and sheets.
import { posix } from "node:path";
import { breathe } from "#plugin-api";
import { writeDuration } from "../../lib/table/dates.ts";
import { amountOf, type Cell, plainNumber } from "./cell-format.ts";
import type { OfficeFile } from "./index.ts";
import { OpenBody, type OpenDocument, partsOf } from "./open-body.ts";
import { OpenStyles } from "./open-styles.ts";
import { columnLetters, Sheet, sumsColumn } from "./sheet.ts";
import { slideText } from "./slides.ts";
import { type Block, onOneLine, paragraphOf, textOfBlocks } from "./text.ts";
import { attribute, child, children, descendants, type Element, nameOf, textIn } from "./xml.ts";

const LAST_COLUMN = 16_384;

async function open({ archive }: OfficeFile): Promise<OpenDocument> {
  if (descendants(await archive.xml("META-INF/manifest.xml"), "encryption-data").length > 0)
    throw new Error("it needs a password");
  const [content, shared] = [await archive.xml("content.xml"), await archive.xml("styles.xml")];
  if (!content) throw new Error("its part content.xml is missing");
  const objects: OpenDocument["objects"] = new Map();
  for (const address of descendants(content, "object").map((one) => attribute(one, "href")))
    if (address) objects.set(address, await archive.xml(posix.join(address, "content.xml")));
  return {
    content,
    styles: new OpenStyles(shared, content),
    masters: children(child(shared, "master-styles"), "master-page"),
    objects,
  };
}

export async function readOpenText(file: OfficeFile): Promise<string> {
  const document = await open(file);
  const body = new OpenBody(document, file.omissions);
  const blocks: Block[][] = [];
  for (const [at, element] of children(child(document.content, "body", "text")).entries()) {
    if (at % 256 === 0) await breathe(file.ctx.signal);
    blocks.push(body.block(element));
  }
  function margins(kind: string): Block[] {
    const all = document.masters
      .flatMap((master) => children(master))
      .filter((one) => nameOf(one).startsWith(kind) && attribute(one, "display") !== "false");
    return [...new Set(all.map((one) => onOneLine(body.blocks(one))))]
      .filter(Boolean)
      .map((text) => ({ text: `[page ${kind}] ${text}` }));
  }
  return textOfBlocks([...margins("header"), ...blocks.flat(), ...body.notes, ...margins("footer")]);
}

export async function readOpenSlides(file: OfficeFile): Promise<string[]> {
  const document = await open(file);
  const { content, styles, masters } = document;
  const presentation = child(content, "body", "presentation");
  const declared = new Map(
    children(presentation)
      .filter(({ name }) => name.endsWith("-decl"))
      .map((one) => [attribute(one, "name"), textIn(one)]),
  );
  const seen = new Set<string>();
  const texts: string[] = [];
  for (const [at, page] of children(presentation, "page").entries()) {
    await breathe(file.ctx.signal);
    const setting = (name: string): string | undefined => styles.property(page, "drawing-page", name);
    if (setting("visibility") === "hidden") {
      texts.push(slideText(at + 1, paragraphOf(file.omissions.mark("hidden slide")), []));
      continue;
    }
    const body = new OpenBody(document, file.omissions);
    body.fields.set("page-number", String(at + 1));
    for (const name of ["header", "footer", "date-time"])
      body.fields.set(name, declared.get(attribute(page, `use-${name}-name`) ?? "") ?? "");
    const blocks = body.blocks(page);
    // The fixed text of a master stands on each of its slides, and is given with the first.
    const master = masters.find((one) => attribute(one, "name") === attribute(page, "master-page-name"));
    for (const shape of setting("background-objects-visible") === "false" ? [] : children(master)) {
      const role = attribute(shape, "class");
      if (child(shape, "image") || (role && setting(`display-${role}`) !== "true")) continue;
      for (const block of body.block(shape)) if (!seen.has(block.text) && seen.add(block.text)) blocks.push(block);
    }
    const notes = children(child(page, "notes")).filter((one) => (attribute(one, "class") ?? "notes") === "notes");
    texts.push(
      slideText(
        at + 1,
        [...blocks, ...body.notes],
        notes.flatMap((one) => body.block(one)),
      ),
    );
  }
  return texts;
}

/** The file has each cell's shown text beside its value. */
function cellOf(element: Element, shown: string): Cell {
  const [type, stored] = [attribute(element, "value-type"), attribute(element, "value")];
  const number = (value: string): Cell => ({ shown: shown || value, value, isNumber: true });
  if (element.attributes["calcext:value-type"] === "error") return { shown };
  if (type === "date")
    return number((attribute(element, "date-value") ?? "").replace(/T00:00:00$/, "").replace("T", " "));
  if (type === "time") {
    const [, sign, days = 0, hours = 0, minutes = 0, seconds = 0] =
      /^(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?/.exec(attribute(element, "time-value") ?? "") ?? [];
    const length = Number(days) * 24 + Number(hours) + Number(minutes) / 60 + Number(seconds) / 3600;
    // As in a CSV, the column tells a time of day from a duration.
    return number(writeDuration(sign ? -length : length));
  }
  if (type === "boolean") return { shown, value: attribute(element, "boolean-value") };
  if (stored === undefined || type === "string") return { shown: shown || (attribute(element, "string-value") ?? "") };
  return number(shown ? amountOf(Number(stored), shown, type === "percentage") : plainNumber(stored));
}

const timesOf = (element: Element, name: string): number =>
  Math.max(1, Number(attribute(element, `number-${name}`)) || 1);
const isHidden = (element: Element): boolean => /collapse|filter/.test(attribute(element, "visibility") ?? "");

function readRow(element: Element, top: number, sheet: Sheet, body: OpenBody): void {
  const bottom = top + timesOf(element, "rows-repeated");
  let left = 0;
  for (const one of children(element)) {
    const right = left + timesOf(one, "columns-repeated");
    const lines: string[] = [];
    for (const inner of children(one))
      if (nameOf(inner) === "annotation")
        sheet.notes.push(`[comment on ${columnLetters(left)}${top + 1}] ${onOneLine(body.blocks(inner))}`);
      else if (nameOf(inner) === "p") lines.push(textOfBlocks(body.block(inner)));
      else readShape(inner, sheet, body);
    const formula = attribute(one, "formula");
    const isUnsolved = formula && lines.length === 0 && !attribute(one, "value-type");
    const cell = isUnsolved ? { shown: sheet.omissions.mark("uncalculated formula") } : cellOf(one, lines.join("\n"));
    if (cell.shown)
      for (let row = top; row < bottom; row++) {
        for (let column = left; column < right; column++) sheet.set(row, column, cell);
        if (isHidden(element)) sheet.hiddenRows.add(row);
      }
    if (formula && sumsColumn(formula, columnLetters(left))) sheet.sumRows.add(top);
    const [height, width] = [timesOf(one, "rows-spanned"), timesOf(one, "columns-spanned")];
    if (height * width > 1) sheet.merges.push([top, left, top + height - 1, left + width - 1]);
    left = right;
  }
}

function readShape(shape: Element, sheet: Sheet, body: OpenBody): void {
  const text = onOneLine(body.block(shape));
  if (text) sheet.notes.push(text.startsWith("[") ? text : `[text box] ${text}`);
}

export async function* readOpenSheets(file: OfficeFile): AsyncGenerator<Sheet | { hidden: string }> {
  const document = await open(file);
  for (const table of children(child(document.content, "body", "spreadsheet"), "table")) {
    const name = attribute(table, "name") ?? "";
    if (document.styles.property(table, "table", "display") === "false") {
      yield { hidden: name };
      continue;
    }
    const sheet = new Sheet(name, file.omissions, file.ctx);
    const body = new OpenBody(document, sheet.omissions);
    let [row, column] = [0, 0];
    for (const one of partsOf(table, "table-column"))
      for (const end = Math.min(column + timesOf(one, "columns-repeated"), LAST_COLUMN); column < end; column++)
        if (isHidden(one)) sheet.hiddenColumns.add(column);
    for (const [at, one] of partsOf(table, "table-row").entries()) {
      if (at % 256 === 0) await breathe(file.ctx.signal);
      readRow(one, row, sheet, body);
      row += timesOf(one, "rows-repeated");
    }
    for (const shape of children(child(table, "shapes"))) readShape(shape, sheet, body);
    yield sheet;
  }
}
