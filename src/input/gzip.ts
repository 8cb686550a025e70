import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { AgentError, messageOf } from "../base/errors.ts";

export async function* gunzipped(bytes: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Uint8Array> {
  try {
    yield* pipeline(bytes, createGunzip({ chunkSize: 2 ** 18 }), () => {});
  } catch (error) {
    if (error instanceof AgentError) throw error;
    throw new AgentError("input", `${name} is a gzip file that cannot be read: ${messageOf(error)}`);
  }
}
