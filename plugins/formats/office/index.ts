// Office and OpenDocument files. All are zip archives, whose directory tells their kind.
import { AgentError, type Attachment, type ConvertContext, firstOf } from "#plugin-api";
import { withEarlierParts } from "../earlier-parts.ts";
import { noteLeftOut, unreadable } from "../notices.ts";
import { type Archive, openArchive, relationsOf, targetsOf } from "./archive.ts";
import { Omissions } from "./omissions.ts";
import type { Sheet } from "./sheet.ts";
import { attribute, children } from "./xml.ts";

export interface OfficeFile {
  archive: Archive;
  /** Its main part. */
  path: string;
  omissions: Omissions;
  ctx: ConvertContext;
}

interface Kind {
  noun: string;
  /** Matches the media type of the main part. */
  type: RegExp;
  read(file: OfficeFile): Promise<Attachment[]>;
}

const MOST_NAMED = 5;

/** A text with nothing but marks in brackets would have the model answer from nothing. */
const hasWords = (text: string): boolean =>
  /[^\s|#-]/.test(text.replace(/\[(picture|slide|hidden slide|page \w+)[^\]]*\]/g, ""));

const asText = (text: string, { ctx }: OfficeFile): Attachment[] =>
  hasWords(text) ? [{ name: ctx.name, text: `${text}\n`, kind: "document" }] : [];

const asSlides = (texts: string[], file: OfficeFile): Attachment[] =>
  asText(texts.join("\n\n\f"), file).map((attachment) => ({ ...attachment, hasSlides: true }));

async function asSheets(sheets: AsyncIterable<Sheet | { hidden: string }>, { ctx }: OfficeFile): Promise<Attachment[]> {
  const [attachments, hidden]: [Attachment[], string[]] = [[], []];
  for await (const sheet of sheets)
    if ("hidden" in sheet) hidden.push(JSON.stringify(sheet.hidden));
    else attachments.push(...[sheet.attachment() ?? []].flat());
  const [first] = attachments;
  if (hidden.length > 0) {
    const named = `the hidden ${hidden.length > 1 ? "sheets" : "sheet"} ${firstOf(hidden, MOST_NAMED)}`;
    ctx.notice(`Left out of ${ctx.name}: ${named}.`, "input_skipped");
    if (first) first.notes = `${first.notes ?? ""}\n[Left out: ${named}]`.trim();
  }
  return attachments;
}

const KINDS: Record<string, Kind> = {
  docx: {
    noun: "a Word document",
    type: /wordprocessingml|ms-word/,
    read: async (file) => asText(await (await import("./word.ts")).readWord(file), file),
  },
  xlsx: {
    noun: "a workbook",
    type: /spreadsheetml|ms-excel\.\w+\.macroEnabled\.main\+xml/,
    read: async (file) => asSheets((await import("./workbook.ts")).readWorkbook(file), file),
  },
  pptx: {
    noun: "a presentation",
    type: /presentationml|ms-powerpoint/,
    read: async (file) => asSlides(await (await import("./slides.ts")).readSlides(file), file),
  },
  odt: {
    noun: "a text document",
    type: /opendocument\.text/,
    read: async (file) => asText(await (await import("./open-document.ts")).readOpenText(file), file),
  },
  ods: {
    noun: "a workbook",
    type: /opendocument\.spreadsheet/,
    read: async (file) => asSheets((await import("./open-document.ts")).readOpenSheets(file), file),
  },
  odp: {
    noun: "a presentation",
    type: /opendocument\.presentation/,
    read: async (file) => asSlides(await (await import("./open-document.ts")).readOpenSlides(file), file),
  },
};

async function mainPartOf(archive: Archive): Promise<[path: string, type: string]> {
  const [path] = targetsOf(await relationsOf(archive, ""), "officeDocument");
  if (!path) return ["", String((await archive.bytes("mimetype")) ?? "")];
  const types = children(await archive.xml("[Content_Types].xml"));
  const entry =
    types.find((one) => attribute(one, "PartName")?.toLowerCase() === `/${path.toLowerCase()}`) ??
    types.find((one) => path.endsWith(`.${attribute(one, "Extension")}`));
  return [path, attribute(entry, "ContentType") ?? ""];
}

/** `seeming` is the kind that its first bytes suggest. Those may belong to another file that is stored inside it. */
export async function readOffice(blob: Blob, ctx: ConvertContext, seeming: string): Promise<Attachment[]> {
  const { name } = ctx;
  let noun = KINDS[seeming]?.noun ?? "a zip archive";
  try {
    const archive = await openArchive(blob, ctx);
    const [path, type] = await mainPartOf(archive);
    const [extension, kind] = Object.entries(KINDS).find(([, one]) => one.type.test(type)) ?? [];
    if (!kind)
      throw new AgentError(
        "input",
        `${name} is a zip archive of a kind that is not read. Unpack it, or name a command for it under \`converters\` in the config.`,
      );
    noun = kind.noun;
    const omissions = new Omissions();
    const attachments = await kind.read({ archive, path, omissions, ctx });
    noteLeftOut(ctx, omissions.counts);
    if (attachments.length === 0)
      throw new AgentError("input", `${name} is ${noun} with no ${noun === "a workbook" ? "values" : "text"}.`);
    if (extension !== "docx" && extension !== "xlsx") return attachments;
    // What 0.3.0 could not read, it has not stored.
    return withEarlierParts(attachments, async () =>
      (await import("./earlier-reading.ts"))[extension](blob, ctx).catch(() => attachments),
    );
  } catch (error) {
    throw unreadable(name, noun, error);
  }
}
