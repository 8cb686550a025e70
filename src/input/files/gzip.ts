import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { readBlob } from "../bytes.ts";
import { type Converter, unreadable } from "./reading.ts";

export async function* gunzipped(bytes: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Uint8Array> {
  try {
    yield* pipeline(bytes, createGunzip({ chunkSize: 2 ** 18 }), () => {});
  } catch (error) {
    throw unreadable(name, "a gzip file", error);
  }
}

export const readGzip: Converter = async (blob, name, reading, readInner) => {
  reading.limit.add(-blob.size, name);
  const inner = await readBlob(gunzipped(blob.stream(), name), `What ${name} unpacks to`, reading.limit);
  return readInner(inner, name, reading);
};
