import { AgentError } from "../base/errors.ts";
import { systemReason } from "../system/files.ts";
import type { SizeLimit } from "./text.ts";

/** Reads a stream to its end, and refuses it as soon as it passes the limit. */
export async function readBlob(source: AsyncIterable<Uint8Array>, name: string, limit: SizeLimit): Promise<Blob> {
  const chunks: Uint8Array[] = [];
  try {
    for await (const chunk of source) {
      limit.add(chunk.length, name);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof AgentError ? error : new AgentError("input", `Cannot read ${name}: ${systemReason(error)}.`);
  }
  return new Blob(chunks);
}
