// The built-in kinds of file. Each loads its code only for a file of its kind.
import type { Converter, Plugin } from "#plugin-api";
import { ENVELOPE, isMail } from "./mail-start.ts";

const split: Converter["split"] = async function* (bytes, { limit }) {
  yield* (await import("./mail.ts")).messagesIn(bytes, limit);
};

const converters: Converter[] = [
  {
    name: "mbox",
    suits: ({ opening }) => ENVELOPE.test(opening),
    convert: async (file, ctx) => (await import("./mail.ts")).readMailbox(file, ctx),
    split,
  },
  {
    name: "eml",
    suits: ({ opening }) => isMail(opening),
    convert: async (file, ctx) => (await import("./mail.ts")).readMail(file, ctx),
    split,
  },
  {
    name: "pdf",
    // The program that made a PDF may have printed a few lines ahead of it.
    suits: ({ opening, type }) => type === "pdf" || /^%PDF-|\n%PDF-\d\.\d\s+%\ufffd/.test(opening.slice(0, 1024)),
    convert: async (file, ctx) => (await import("./pdf.ts")).readPdf(file, ctx),
  },
  {
    name: "xlsx",
    suits: ({ type }) => type === "xlsx" || type === "xlsm",
    convert: async (file, ctx) => (await import("./workbook.ts")).readWorkbook(file, ctx),
  },
  {
    name: "docx",
    suits: ({ type }) => type === "docx" || type === "docm",
    convert: async (file, ctx) => (await import("./word.ts")).readWord(file, ctx),
  },
];

/** Reads mail, PDF, Excel and Word files, and drops what a prompt does not need of web pages, subtitles and diffs. */
export const formats = (): Plugin => ({
  name: "formats",
  order: "last",
  converters,
  beforeRead: async (input, ctx) => ({ attachments: await (await import("./markup.ts")).withoutMarkup(input, ctx) }),
});
