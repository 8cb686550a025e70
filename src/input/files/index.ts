// What a file is, is told here once, from its bytes. Each converter is loaded only for its kind.
import { createReadStream } from "node:fs";
import { AgentError } from "../../base/errors.ts";
import type { Attachment } from "../../core/messages.ts";
import { readBlob } from "../bytes.ts";
import { binaryInput, checkedText } from "../text.ts";
import { type Converter, ENVELOPE, type FileReading, origins, type ReadDocument } from "./reading.ts";

export const SNIFFED_BYTES = 16_384;
const DEEPEST = 5;
const IMAGES = ["png", "apng", "jpg", "webp", "gif"];

const CONVERTERS: Record<string, (() => Promise<Converter>) | undefined> = {
  pdf: async () => (await import("./pdf.ts")).readPdf,
  xlsx: async () => (await import("./workbook.ts")).readWorkbook,
  xlsm: async () => (await import("./workbook.ts")).readWorkbook,
  docx: async () => (await import("./word.ts")).readWord,
  docm: async () => (await import("./word.ts")).readWord,
  eml: async () => (await import("./mail.ts")).readMail,
  mbox: async () => (await import("./mail.ts")).readMailbox,
  gz: async () => (await import("./gzip.ts")).readGzip,
};

/** It opens with headers, among which are a sender and one that only a mail program writes. */
function isMail(opening: string): boolean {
  const [headers = ""] = opening.split(/\r?\n\r?\n/, 1);
  const isOfProgram = /^(message-id|mime-version|received|return-path|content-(type|transfer-encoding)) ?:/im;
  // A long row of servers may push the sender out of the opening.
  return /^[!-9;-~]+ ?:/.test(headers) && /^(From|Received) ?:/im.test(headers) && isOfProgram.test(headers);
}

export interface FileType {
  /** Its usual extension. Plain text has none. */
  ext?: string;
  mime?: string;
  isBinary: boolean;
}

export async function typeOf(blob: Blob): Promise<FileType> {
  const opening = await blob.slice(0, SNIFFED_BYTES).text();
  if (ENVELOPE.test(opening)) return { ext: "mbox", isBinary: false };
  if (isMail(opening)) return { ext: "eml", isBinary: false };
  const isBinary = opening.includes("\0");
  // The program that made a PDF may have printed a few lines ahead of it.
  if (/^%PDF-|\n%PDF-\d\.\d\s+%\ufffd/.test(opening.slice(0, 1024))) return { ext: "pdf", isBinary };
  // A text is spared the time that the library takes to load.
  if (!isBinary && !opening.slice(0, 8).includes("\ufffd")) return { isBinary };
  const type = await (await import("file-type")).fileTypeFromBlob(blob).catch(() => undefined);
  return { ...type, isBinary };
}

function commandFor(name: string, { ext }: FileType, { converters = {} }: FileReading): [string, string[]] | undefined {
  const all = Object.entries(converters).sort(([a], [b]) => b.length - a.length);
  return all.find(([ending]) => name.toLowerCase().endsWith(ending)) ?? all.find(([ending]) => ending === `.${ext}`);
}

/** Whether it takes a converter, and has one. */
export const isConvertible = (name: string, type: FileType, reading: FileReading): boolean =>
  !!(CONVERTERS[type.ext ?? ""] ?? commandFor(name, type, reading));

function refusal(name: string, { ext }: FileType): AgentError {
  const advice = "Save it in another form, or name a command for it under `converters` in the config.";
  if (ext === "cfb")
    return new AgentError("input", `${name} is an Office file that is encrypted, or of the old kind. ${advice}`);
  if (ext === "zip") return new AgentError("input", `${name} is a zip archive, or a damaged Office file. ${advice}`);
  return ext ? new AgentError("input", `${name} is a .${ext} file, which is not read. ${advice}`) : binaryInput(name);
}

/** A file as the model is to get it. A workbook gives a text for each sheet, and a mail one for each attachment. */
export const readDocument: ReadDocument = async (blob, name, outer) => {
  const reading = { ...outer, depth: (outer.depth ?? 0) + 1 };
  if (reading.depth > DEEPEST) throw new AgentError("input", `${name} is packed more than ${DEEPEST} deep.`);
  const type = await typeOf(blob);
  const command = commandFor(name, type, reading);
  if (command) return (await import("./command.ts")).readByCommand(blob, name, reading, ...command);
  const { ext = "", mime: mimeType = "", isBinary } = type;
  if (IMAGES.includes(ext)) return [{ name, text: "", images: [{ data: (await blob.bytes()).toBase64(), mimeType }] }];
  const convert = await CONVERTERS[ext]?.();
  if (convert) return convert(blob, name, reading, readDocument);
  if (isBinary) throw refusal(name, type);
  return [{ name, text: checkedText(await blob.text(), name, reading.notice) }];
};

/** Under the name that it was given by. */
export async function readPath(path: string, reading: FileReading): Promise<Attachment[]> {
  const blob = await readBlob(createReadStream(path), path, reading.limit);
  if (blob.size === 0) reading.notice("input_empty", `${path} is empty.`);
  const parts = await readDocument(blob, path, reading);
  if (isConvertible(path, await typeOf(blob), reading))
    for (const [at, part] of parts.entries()) origins.set(part, { name: path, blob, isFirst: at === 0 });
  return parts;
}
