// The sheets of an Excel workbook.
import { getFormatFromId } from "numfmt";
import { breathe } from "#plugin-api";
import { type Archive, openPart, relationsOf, targetsOf } from "./archive.ts";
import { type Cell, type CellFormat, cellFormat, LOCAL_DATE } from "./cell-format.ts";
import { drawnParagraphs } from "./graphics.ts";
import type { OfficeFile } from "./index.ts";
import { columnLetters, placeOf, type Range, Sheet, sumsColumn } from "./sheet.ts";
import { textOfRuns } from "./text.ts";
import {
  attribute,
  child,
  children,
  descendants,
  type Element,
  isOn,
  isTrue,
  parseXml,
  relationId,
  textIn,
  valueAt,
} from "./xml.ts";

interface Workbook {
  strings: Cell[];
  formats: CellFormat[];
}

const CHUNK_BYTES = 2 ** 18;
const LAST_COLUMN = 16_384;
const GENERAL = cellFormat("", false);

/**
 * Calls `visit` for each `item` of a long list, and gives the document without them. They are parsed a chunk at a time,
 * since the tree of a whole sheet would take thirty times its size.
 */
async function eachItem(
  bytes: Buffer | undefined,
  item: string,
  signal: AbortSignal,
  visit: (element: Element) => void,
): Promise<Element | undefined> {
  if (!bytes?.length) return undefined;
  const opening = new RegExp(`<((?:\\w+:)?${item})[\\s/>]`).exec(bytes.toString("latin1", 0, CHUNK_BYTES));
  const closing = `</${opening?.[1]}>`;
  const end = bytes.lastIndexOf(closing) + closing.length;
  let rest = bytes;
  if (opening && end > closing.length) {
    for (let start = opening.index; start < end; ) {
      await breathe(signal);
      const next = bytes.indexOf(closing, start + CHUNK_BYTES);
      const stop = next < 0 ? end : next + closing.length;
      children(parseXml(`<all>${bytes.toString("utf8", start, stop)}</all>`), item).forEach(visit);
      start = stop;
    }
    rest = Buffer.concat([bytes.subarray(0, opening.index), bytes.subarray(end)]);
  }
  const document = parseXml(rest);
  descendants(document, item).forEach(visit);
  return document;
}

/** XML has no way to write some characters, so Excel has its own. */
const unescaped = (text: string): string =>
  text
    .replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "");

function richText(holder?: Element): string {
  const runs = children(holder, "r").map((run) => {
    const position = valueAt(run, "rPr", "vertAlign");
    return {
      text: textIn(child(run, "t")),
      position:
        position === "superscript" ? ("raised" as const) : position === "subscript" ? ("lowered" as const) : undefined,
      isStruck: isOn(child(run, "rPr", "strike")),
    };
  });
  return unescaped(textIn(child(holder, "t")) + textOfRuns(runs));
}

function formatsOf(styles: Element | undefined, is1904: boolean): CellFormat[] {
  const codes = new Map(
    children(child(styles, "numFmts")).map((one) => [Number(attribute(one, "numFmtId")), attribute(one, "formatCode")]),
  );
  // The built-in formats from 27 are the dates of East Asian locales, and 5 to 8 have the reader's own currency.
  const builtIn = (id: number): string =>
    id === 14 || id === 22 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)
      ? LOCAL_DATE
      : (getFormatFromId(id >= 5 && id <= 8 ? id + 32 : id) ?? "");
  const known = new Map<number, CellFormat>();
  return children(child(styles, "cellXfs")).map((style) => {
    const id = Number(attribute(style, "numFmtId") ?? 0);
    const format = known.get(id) ?? cellFormat(codes.get(id) ?? builtIn(id), is1904);
    known.set(id, format);
    return format;
  });
}

function cellOf(element: Element, { strings, formats }: Workbook, sheet: Sheet): Cell | undefined {
  const { t: type, s: style = 0 } = element.attributes;
  if (type === "inlineStr" && child(element, "is")) return { shown: richText(child(element, "is")) };
  const stored = textIn(child(element, "v"));
  if (!stored)
    return type !== "str" && child(element, "f") ? { shown: sheet.omissions.mark("uncalculated formula") } : undefined;
  if (type === "s") return strings[Number(stored)];
  if (type === "b") return { shown: isTrue(stored) ? "TRUE" : "FALSE" };
  if (type === "d") return { shown: stored.replace(/T00:00:00(\.0+)?Z?$/, "").replace("T", " ") };
  if ((type && type !== "n") || !Number.isFinite(Number(stored))) return { shown: unescaped(stored) };
  return (formats[Number(style)] ?? GENERAL)(stored);
}

async function readCells(bytes: Buffer | undefined, book: Workbook, sheet: Sheet, signal: AbortSignal): Promise<void> {
  let row = -1;
  const rest = await eachItem(bytes, "row", signal, (element) => {
    row = Number(element.attributes.r ?? row + 2) - 1;
    if (isTrue(element.attributes.hidden)) sheet.hiddenRows.add(row);
    let column = -1;
    for (const one of children(element, "c")) {
      column = one.attributes.r ? placeOf(one.attributes.r)[1] : column + 1;
      const cell = cellOf(one, book, sheet);
      if (cell) sheet.set(row, column, cell);
      const formula = textIn(child(one, "f"));
      if (/^\W?SU/i.test(formula) && sumsColumn(formula, columnLetters(column))) sheet.sumRows.add(row);
    }
  });
  for (const { attributes } of descendants(rest, "col"))
    if (isTrue(attributes.hidden))
      for (let at = Math.max(1, Number(attributes.min)); at <= Math.min(Number(attributes.max), LAST_COLUMN); at++)
        sheet.hiddenColumns.add(at - 1);
  for (const merge of descendants(rest, "mergeCell")) {
    const [from, to = from] = attribute(merge, "ref")?.split(":") ?? [];
    sheet.merges.push([...placeOf(from), ...placeOf(to)] as Range);
  }
}

/** What lies on top of the cells. */
async function readOverlays(archive: Archive, path: string, sheet: Sheet): Promise<void> {
  const relations = await relationsOf(archive, path);
  for (const comment of descendants(await archive.xml(targetsOf(relations, "comments")[0]), "comment"))
    sheet.notes.push(
      `[comment on ${attribute(comment, "ref")}] ${richText(child(comment, "text")).replace(/\s+/g, " ").trim()}`,
    );
  const drawing = await archive.xml(targetsOf(relations, "drawing")[0]);
  const texts = descendants(drawing, "txBody").map((box) => drawnParagraphs(box).join(" "));
  for (const text of new Set(texts)) if (text) sheet.notes.push(`[text box] ${text}`);
  sheet.omissions.add("picture", descendants(drawing, "pic").length);
  for (const { name } of descendants(drawing, "graphicData").flatMap((data) => children(data)))
    sheet.omissions.add(name.endsWith("chart") ? "chart" : "diagram");
}

export async function* readWorkbook({
  archive,
  path,
  omissions,
  ctx,
}: OfficeFile): AsyncGenerator<Sheet | { hidden: string }> {
  const { xml, relations } = await openPart(archive, path);
  const is1904 = isTrue(attribute(child(xml, "workbookPr"), "date1904"));
  const book: Workbook = {
    strings: [],
    formats: formatsOf(await archive.xml(targetsOf(relations, "styles")[0]), is1904),
  };
  await eachItem(await archive.bytes(targetsOf(relations, "sharedStrings")[0] ?? ""), "si", ctx.signal, (item) =>
    book.strings.push({ shown: richText(item) }),
  );
  for (const entry of children(child(xml, "sheets"), "sheet")) {
    const name = unescaped(attribute(entry, "name") ?? "");
    if (/hidden/i.test(attribute(entry, "state") ?? "")) {
      yield { hidden: name };
      continue;
    }
    const target = relations.get(relationId(entry))?.target ?? "";
    const bytes = await archive.bytes(target);
    if (!bytes) throw new Error(`its sheet ${name} is missing`);
    const sheet = new Sheet(name, omissions, ctx);
    await readCells(bytes, book, sheet, ctx.signal);
    await readOverlays(archive, target, sheet);
    yield sheet;
  }
}
