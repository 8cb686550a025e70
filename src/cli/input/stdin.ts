import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { breathe } from "../../base/abort.ts";
import type { Attachment } from "../../core/messages.ts";
import { readBlob } from "../../input/bytes.ts";
import type { FileReading } from "../../input/file-reading.ts";
import type { Log } from "../log.ts";

const SILENCE_MS = 2000;
const UNENDED_MS = 3000;
const CHUNK_BYTES = 2 ** 18;

export const stdinIsTerminal = (): boolean => isatty(0);

/** Whether somebody gave us a stdin, as opposed to a terminal or /dev/null. */
export const stdinIsGiven = (): boolean => !fstatSync(0).isCharacterDevice();

export const stdinIsFile = (): boolean => fstatSync(0).isFile();

/** Stdin's bytes, however slowly they come. */
export async function* stdinBytes(log: Log, advice: string): AsyncGenerator<Uint8Array> {
  const silence = setTimeout(() => log.line("warn", "wait", `Waiting for input on stdin. ${advice}`), SILENCE_MS);
  try {
    for await (const chunk of Bun.stdin.stream()) {
      clearTimeout(silence);
      // A file comes in large chunks that are always ready, and would keep a signal waiting.
      for (let at = 0; at < chunk.length; at += CHUNK_BYTES) {
        await breathe();
        yield chunk.subarray(at, at + CHUNK_BYTES);
      }
    }
  } finally {
    clearTimeout(silence);
  }
}

export async function readStdin(log: Log, reading: FileReading): Promise<Attachment[]> {
  const { limit, notice } = reading;
  let ending: Timer | undefined;
  async function* watched(): AsyncGenerator<Uint8Array> {
    const advice = "Stdin is still open, and the run starts when it ends. To answer each line as it comes, add --each.";
    for await (const chunk of stdinBytes(log, "If none is coming, add --no-stdin.")) {
      ending ??= setTimeout(() => log.line("info", "wait", advice), UNENDED_MS);
      yield chunk;
    }
  }
  const blob = await readBlob(watched(), "stdin", limit).finally(() => clearTimeout(ending));
  const stats = fstatSync(0);
  if (stats.isFile() && blob.size > 0 && blob.size < stats.size) {
    const advice = "Inside `while read`, add --no-stdin; or drop the loop for --each.";
    notice("shell_slip", `Stdin is a file that was already partly read, and this run takes all the rest. ${advice}`);
  }
  if (blob.size === 0) return [];
  const { readDocument } = await import("../../input/files.ts");
  return (await readDocument(blob, "stdin", reading)).filter(({ text, images }) => text.trim() || images);
}
