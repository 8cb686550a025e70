// The smallest PDFs and workbooks that readers take, for benchmarks and tests.
import { zipSync } from "fflate";

export type Drawn = [x: number, y: number, text: string];
type Cell = string | number | undefined | { day: number } | { xml: string };

export const zipped = (parts: Record<string, string>): Uint8Array =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)])));

/**
 * A page is a text, or a list of `[x, y, text]`. A text in angle brackets is Chinese in hex, in a font that names one of
 * the standard maps. Readers rebuild a missing table of offsets, so none is written.
 */
export function pdf(...pages: (string | Drawn[])[]): string {
  const chinese =
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]>>";
  const drawn = ([x, y, text]: Drawn): string =>
    text.startsWith("<") ? `BT /C 12 Tf ${x} ${y} Td ${text} Tj ET` : `BT /F 12 Tf ${x} ${y} Td (${text}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${5 + 2 * at} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    chinese,
    ...pages.flatMap((page, at) => {
      const content = page && (Array.isArray(page) ? page : [[20, 700, page] as Drawn]).map(drawn).join("\n");
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R/C 4 0 R>>>>/Contents ${6 + 2 * at} 0 R>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  return `%PDF-1.4\n${objects.map((body, at) => `${at + 1} 0 obj\n${body}\nendobj\n`).join("")}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const contentTypes = (part: string, type: string): string =>
  `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/></Types>`;
export const relations = (all: string[][]): string =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${all.map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`).join("")}</Relationships>`;

/** The parts that say what kind of Office file an archive is. */
export const packageOf = (main: string, type: string): Record<string, string> => ({
  "[Content_Types].xml": contentTypes(main, type),
  "_rels/.rels": relations([["officeDocument", main]]),
});

/** Each slide is the XML of its shapes. `more` adds or replaces parts. */
export function pptx(slides: string[], more: Record<string, string> = {}): Uint8Array {
  return zipped({
    ...packageOf("ppt/presentation.xml", "presentationml.presentation"),
    "ppt/presentation.xml": `<presentation><sldIdLst>${slides.map((_, at) => `<sldId id="${256 + at}" r:id="r${at}"/>`).join("")}</sldIdLst></presentation>`,
    "ppt/_rels/presentation.xml.rels": relations(slides.map((_, at) => ["slide", `slides/${at}.xml`])),
    ...Object.fromEntries(
      slides.map((shapes, at) => [`ppt/slides/${at}.xml`, `<sld><cSld><spTree>${shapes}</spTree></cSld></sld>`]),
    ),
    ...more,
  });
}

export const textShape = (...lines: string[]): string =>
  `<sp><nvSpPr/><txBody>${lines.map((line) => `<p><r><t>${line}</t></r></p>`).join("")}</txBody></sp>`;

/** A cell is a text, a number, nothing, `{ day }` in Excel's count, or `{ xml }`. `more` adds or replaces parts. */
export function xlsx(sheets: Record<string, Cell[][] | string>, more: Record<string, string> = {}): Uint8Array {
  function cell(value: Cell, place: string): string {
    if (value === undefined) return "";
    if (typeof value === "string") return `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
    if (typeof value === "number") return `<c r="${place}"><v>${value}</v></c>`;
    if ("xml" in value) return value.xml.replace("<c", `<c r="${place}"`);
    return `<c r="${place}" s="1"><v>${value.day}</v></c>`;
  }
  const row = (cells: Cell[], top: number): string =>
    `<row r="${top + 1}">${cells.map((value, at) => cell(value, `${String.fromCharCode(65 + at)}${top + 1}`)).join("")}</row>`;
  const all = Object.entries(sheets);
  return zipped({
    ...packageOf("xl/workbook.xml", "spreadsheetml.sheet"),
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONS}"><sheets>${all.map(([name], at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...all.map((_, at) => ["worksheet", `worksheets/sheet${at}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      all.map(([, rows], at) => [
        `xl/worksheets/sheet${at}.xml`,
        `<worksheet><sheetData>${typeof rows === "string" ? rows : rows.map(row).join("")}</sheetData></worksheet>`,
      ]),
    ),
    ...more,
  });
}
