// The built-in kinds of file. Each loads its code only for a file of its kind.
import type { Converter, Plugin } from "#plugin-api";
import { ENVELOPE, isMail } from "./mail-start.ts";

const split: Converter["split"] = async function* (bytes, { limit }) {
  yield* (await import("./mail.ts")).messagesIn(bytes, limit);
};

/** With their templates and the forms that hold macros. The first bytes of any of them may say no more than `zip`. */
const ARCHIVES = {
  xlsx: ["xlsx", "xlsm", "xltx", "xltm"],
  docx: ["docx", "docm", "dotx", "dotm"],
  pptx: ["pptx", "pptm", "ppsx", "ppsm", "potx", "potm"],
  odt: ["odt", "ott"],
  ods: ["ods", "ots"],
  odp: ["odp", "otp"],
  zip: ["zip"],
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
  ...Object.entries(ARCHIVES).map(
    ([name, types]): Converter => ({
      name,
      suits: ({ type = "" }) => types.includes(type),
      convert: async (file, ctx) => (await import("./office/index.ts")).readOffice(file, ctx, name),
    }),
  ),
];

/** Reads mail, PDF, Office and OpenDocument files, and drops what a prompt does not need of web pages, subtitles and diffs. */
export const formats = (): Plugin => ({
  name: "formats",
  order: "last",
  converters,
  beforeRead: async (input, ctx) => ({ attachments: await (await import("./markup.ts")).withoutMarkup(input, ctx) }),
});
