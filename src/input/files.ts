// Tells what a file is, and hands it to the command or the converter for its kind.
import { createReadStream } from "node:fs";
import { untilAborted } from "../base/abort.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import type { ConvertContext, Converter } from "../core/converter.ts";
import type { Attachment } from "../core/messages.ts";
import { readBlob } from "./bytes.ts";
import { type FileReading, origins } from "./file-reading.ts";
import { binaryInput, checkedText } from "./text.ts";

export const SNIFFED_BYTES = 16_384;
const DEEPEST = 5;
const IMAGES = ["png", "apng", "jpg", "webp", "gif"];

export interface FileKind {
  /** The usual extension of a binary file. */
  ext?: string;
  mime?: string;
  isBinary: boolean;
  converter?: Converter;
  command?: [extension: string, words: string[]];
  /** Whether it is packed, or has a command or a converter. */
  isConvertible: boolean;
}

const failure = (name: string, converter: Converter, error: unknown): AgentError =>
  error instanceof AgentError
    ? error
    : new AgentError(
        "input",
        `${name} cannot be read: its converter ${converter.name} failed: ${shorten(messageOf(error), 400)}`,
      );

export async function kindOfFile(
  blob: Blob,
  name: string,
  { converters, commands = {} }: FileReading,
): Promise<FileKind> {
  const opening = await blob.slice(0, SNIFFED_BYTES).text();
  const isBinary = opening.includes("\0");
  // A text is spared the time that the library takes to load.
  const isText = !isBinary && !opening.slice(0, 8).includes("\ufffd");
  const type = isText ? undefined : await (await import("file-type")).fileTypeFromBlob(blob).catch(() => undefined);
  const converter = converters.find((one) => {
    try {
      return one.suits({ name, opening, type: type?.ext });
    } catch (error) {
      throw failure(name, one, error);
    }
  });
  const all = Object.entries(commands).sort(([a], [b]) => b.length - a.length);
  const command =
    all.find(([ending]) => name.toLowerCase().endsWith(ending)) ??
    all.find(([ending]) => ending === `.${type?.ext ?? converter?.name}`) ??
    // A pipe has no name. If its bytes say nothing either, and only one command is there, that one is meant.
    (name === "stdin" && isBinary && !type && !converter && all.length === 1 ? all[0] : undefined);
  return { ...type, isBinary, converter, command, isConvertible: !!(converter || command) || type?.ext === "gz" };
}

function refusal(name: string, { ext }: FileKind): AgentError {
  const key = name === "stdin" ? ` A pipe has no name, so its key there is .${ext}.` : "";
  const advice = `Save it in another form, or name a command for it under \`converters\` in the config.${key}`;
  if (ext === "cfb")
    return new AgentError("input", `${name} is an Office file that is encrypted, or of the old kind. ${advice}`);
  return ext ? new AgentError("input", `${name} is a .${ext} file, which is not read. ${advice}`) : binaryInput(name);
}

export function convertContext(name: string, reading: FileReading): ConvertContext {
  const { prompt = "", signal, limit, depth = 0 } = reading;
  return {
    name,
    prompt,
    signal,
    limit,
    isFirst: depth === 0,
    notice: (message, code = "plugin") => reading.notice(code, message),
    convert: (file, inner) => readDocument(file, inner, { ...reading, depth: depth + 1 }),
  };
}

export async function convertWith(
  converter: Converter,
  blob: Blob,
  name: string,
  reading: FileReading,
): Promise<Attachment[]> {
  try {
    const made = await untilAborted(converter.convert(blob, convertContext(name, reading)), reading.signal);
    if (typeof made === "string") return [{ name, text: made, kind: "document" }];
    if (Array.isArray(made) && made.every((part) => typeof part?.name === "string" && typeof part.text === "string"))
      return made;
    throw new Error("it gave neither a text nor a list of { name, text }");
  } catch (error) {
    throw failure(name, converter, error);
  }
}

/** A file as the model is to get it. A workbook gives a text for each sheet, and a mail one for each attachment. */
export async function readDocument(blob: Blob, name: string, reading: FileReading): Promise<Attachment[]> {
  const { depth = 0, limit } = reading;
  if (depth >= DEEPEST) throw new AgentError("input", `${name} is packed more than ${DEEPEST} deep.`);
  const kind = await kindOfFile(blob, name, reading);
  const { ext = "", mime: mimeType = "", converter, command } = kind;
  if (command) return (await import("./convert-command.ts")).readByCommand(blob, name, reading, ...command);
  if (converter) {
    const parts = await convertWith(converter, blob, name, reading);
    for (const part of parts) delete part.fields;
    return parts;
  }
  if (IMAGES.includes(ext)) return [{ name, text: "", images: [{ data: (await blob.bytes()).toBase64(), mimeType }] }];
  if (ext === "gz") {
    limit.add(-blob.size, name);
    const bytes = (await import("./gzip.ts")).gunzipped(blob.stream(), name);
    return readDocument(await readBlob(bytes, `What ${name} unpacks to`, limit), name, {
      ...reading,
      depth: depth + 1,
    });
  }
  if (kind.isBinary) throw refusal(name, kind);
  return [{ name, text: checkedText(await blob.text(), name, reading.notice) }];
}

/** Under the name that it was given by. */
export async function readPath(path: string, reading: FileReading): Promise<Attachment[]> {
  const blob = await readBlob(createReadStream(path), path, reading.limit);
  if (blob.size === 0) reading.notice("input_empty", `${path} is empty.`);
  const parts = await readDocument(blob, path, reading);
  if ((await kindOfFile(blob, path, reading)).isConvertible)
    for (const [at, part] of parts.entries()) origins.set(part, { name: path, blob, isFirst: at === 0 });
  return parts;
}
