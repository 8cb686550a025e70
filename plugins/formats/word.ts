import mammoth from "mammoth";
import { AgentError, type Attachment, type ConvertContext } from "#plugin-api";
import { textOfHtml } from "./html.ts";
import { countOf, noteLeftOut, unreadable } from "./notices.ts";
import { type Archive, bytesOf, openArchive } from "./office.ts";

const STYLES = ["comment-reference => sup", "p[style-name='Title'] => h1:fresh", "strike => s"];

const xmlOf = ({ parts }: Archive, pattern: RegExp): string[] =>
  Object.entries(parts).flatMap(([path, bytes]) => (pattern.test(path) ? new TextDecoder().decode(bytes) : []));

/** With its headings, lists, tables, footnotes and comments, and with tracked changes as if accepted. */
export const readWord = async (blob: Blob, ctx: ConvertContext): Promise<Attachment[]> => {
  const { name } = ctx;
  try {
    const archive = await openArchive(blob, ctx);
    const { value } = await mammoth.convertToHtml(
      { buffer: bytesOf(archive) },
      { styleMap: STYLES, convertImage: mammoth.images.imgElement(async () => ({ src: "" })) },
    );
    const text = textOfHtml(value, { hasGrids: true });
    if (!text.trim()) throw new AgentError("input", `${name} is a Word document with no text.`);
    const margins = (pattern: RegExp): number => xmlOf(archive, pattern).filter((xml) => /<w:t[ >]/.test(xml)).length;
    noteLeftOut(ctx, {
      picture: archive.count(/media\/./),
      chart: archive.count(/charts\/chart[^/]*\.xml$|diagrams\/data/),
      equation: countOf(xmlOf(archive, /document\d*\.xml$/).join(""), /<m:oMath[ >]/g),
      "page header": margins(/header\d*\.xml$/),
      "page footer": margins(/footer\d*\.xml$/),
    });
    return [{ name, text: `${text}\n`, kind: "document" }];
  } catch (error) {
    throw unreadable(name, "a Word document", error);
  }
};
