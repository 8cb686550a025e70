import { createReadStream } from "node:fs";
import type { Attachment } from "../core/messages.ts";
import { readBlob } from "./bytes.ts";
import { type Notice, type SizeLimit, textOf } from "./text.ts";

const IMAGE_TYPES = new Set(["image/png", "image/jpeg", "image/webp", "image/gif"]);

/** A text file, a PDF or an image, under the name that it was given by. */
export async function readAttachment(path: string, limit: SizeLimit, notice: Notice): Promise<Attachment> {
  const blob = await readBlob(createReadStream(path), path, limit);
  const mimeType = Bun.file(path.toLowerCase()).type;
  if (IMAGE_TYPES.has(mimeType))
    return { name: path, text: "", images: [{ data: (await blob.bytes()).toBase64(), mimeType }] };
  if (blob.size === 0) notice("input_empty", `${path} is empty.`);
  return { name: path, text: await textOf(blob, path, notice) };
}
