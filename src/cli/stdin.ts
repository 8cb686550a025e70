import { isatty } from "node:tty";
import { untilAborted } from "../core/abort.ts";
import { AgentError } from "../core/errors.ts";
import { systemReason } from "../system/files.ts";
import type { Log } from "./log.ts";

const SILENCE_MS = 2000;

export const stdinIsTerminal = (): boolean => isatty(0);

/** All of stdin, however slowly it comes. */
export async function readStdin(log: Log, signal: AbortSignal): Promise<string> {
  const hint = "Waiting for input on stdin. If none is coming, add --no-stdin.";
  const silence = setTimeout(() => log.line("warn", "wait", hint), SILENCE_MS);
  const chunks: Uint8Array[] = [];
  const read = async (): Promise<void> => {
    try {
      for await (const chunk of Bun.stdin.stream()) {
        clearTimeout(silence);
        chunks.push(chunk);
      }
    } catch (error) {
      throw new AgentError("input", `Cannot read stdin: ${systemReason(error)}.`);
    }
  };
  await untilAborted(read(), signal).finally(() => clearTimeout(silence));
  return new Blob(chunks).text();
}
