// An Office file is a zip archive. The sizes that it declares may be lies, so it is unpacked here, against the limit.

import { Unzip, UnzipInflate, zipSync } from "fflate";
import { breathe, type ConvertContext } from "#plugin-api";

/** It unpacks to at most a thousand times this. */
const CHUNK_BYTES = 16_384;

export interface Archive {
  /** The XML parts alone. */
  parts: Record<string, Uint8Array>;
  /** How many of all its entries have such a name. */
  count(pattern: RegExp): number;
}

export async function openArchive(blob: Blob, { name, limit, signal }: ConvertContext): Promise<Archive> {
  const parts: Archive["parts"] = Object.create(null);
  const names: string[] = [];
  limit.add(-blob.size, name);
  const unzip = new Unzip((entry) => {
    names.push(entry.name);
    if (!/\.(xml|rels)$/i.test(entry.name)) return;
    const chunks: Uint8Array[] = [];
    entry.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      limit.add(chunk.length, `What ${name} unpacks to`);
      chunks.push(chunk);
      if (isLast) parts[entry.name] = Buffer.concat(chunks.splice(0));
    };
    entry.start();
  });
  unzip.register(UnzipInflate);
  const packed = await blob.bytes();
  for (let at = 0; at < packed.length; at += CHUNK_BYTES) {
    await breathe(signal);
    unzip.push(packed.subarray(at, at + CHUNK_BYTES), at + CHUNK_BYTES >= packed.length);
  }
  // Cut between two entries, an archive would seem whole.
  if (!Buffer.from(packed.subarray(-(2 ** 16) - 22)).includes("PK\x05\x06")) throw new Error("its end is missing");
  return {
    parts,
    count: (pattern) => names.filter((one) => pattern.test(one)).length,
  };
}

/** Not compressed, for a library to read. */
export function bytesOf({ parts }: Archive): Buffer {
  const { buffer, byteOffset, length } = zipSync({ ...parts }, { level: 0 });
  return Buffer.from(buffer, byteOffset, length);
}
