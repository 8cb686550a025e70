// A file of a kind for which the config names a program.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AgentError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import type { Attachment } from "../core/messages.ts";
import { systemReason } from "../system/files.ts";
import { runProgram } from "../system/program.ts";
import type { FileReading } from "./file-reading.ts";
import { checkedText } from "./text.ts";

/** The program gets a copy under a name of ours, so that no file's name can pass for an option. */
export async function readByCommand(
  blob: Blob,
  name: string,
  { limit, notice, signal }: FileReading,
  extension: string,
  command: string[],
): Promise<Attachment[]> {
  const failure = (reason: string): AgentError =>
    new AgentError("input", `${name} cannot be read: its converter ${command[0]} ${reason}`);
  const folder = await mkdtemp(join(tmpdir(), "agent-convert-"));
  try {
    const copy = join(folder, `input${extension}`);
    await Bun.write(copy, blob);
    const words = command.some((word) => word.includes("{}")) ? command : [...command, "{}"];
    const { stdout, stderr, exitCode, isCut } = await runProgram(
      words.map((word) => word.replaceAll("{}", () => copy)),
      { signal },
    ).catch((error) => Promise.reject(failure(`did not start: ${systemReason(error)}.`)));
    signal.throwIfAborted();
    if (isCut) throw failure("wrote over 16 million characters.");
    if (exitCode !== 0) throw failure(`exited with ${exitCode}. ${shorten(stderr.trim(), 400)}`);
    if (!stdout.trim()) throw failure("wrote no text.");
    limit.add(Buffer.byteLength(stdout) - blob.size, name);
    return [
      {
        name,
        text: checkedText(stdout, `What ${command[0]} made of ${name}`, notice),
        kind: "document",
        hasPages: stdout.includes("\f"),
      },
    ];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
