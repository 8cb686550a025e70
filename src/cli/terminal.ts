import { closeSync, constants, openSync, readSync, writeFileSync } from "node:fs";
import { sleep } from "../core/abort.ts";
import type { Question } from "../core/plugin.ts";
import { visible } from "../core/text.ts";
import { discardTypedInput, isInForeground } from "../system/libc.ts";

export const DEVICE = "/dev/tty";
const POLL_MS = 20;

/** The terminal device, which is there even when stdin is a pipe. */
export class Terminal implements Disposable {
  // A blocking read could not be given up, and would swallow the user's next line.
  readonly #input = openSync(DEVICE, constants.O_RDONLY | constants.O_NONBLOCK);

  static open(): Terminal | undefined {
    try {
      return new Terminal();
    } catch {
      return undefined;
    }
  }

  /** A background job that reads the terminal is stopped until somebody notices. */
  get isOurs(): boolean {
    return isInForeground(this.#input);
  }

  /** Gives undefined at the end of input. */
  async prompt(text: string, signal: AbortSignal): Promise<string | undefined> {
    // What was typed before the question is no answer to it.
    discardTypedInput(this.#input);
    writeFileSync(DEVICE, text);
    const chunks: Buffer[] = [];
    while (this.isOurs) {
      const chunk = this.readAvailable();
      if (chunk?.length === 0) break;
      if (chunk) chunks.push(chunk);
      if (chunk?.includes("\n") || chunk?.includes("\r")) return Buffer.concat(chunks).toString().trim();
      await sleep(POLL_MS, signal);
    }
    return undefined;
  }

  /** Gives nothing if no key is waiting, and no bytes at the end of input. */
  readAvailable(): Buffer | undefined {
    const buffer = Buffer.alloc(4096);
    try {
      return buffer.subarray(0, readSync(this.#input, buffer));
    } catch (error) {
      return (error as { code?: string }).code === "EAGAIN" ? undefined : Buffer.alloc(0);
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.#input);
  }
}

/** The choice that the first word starts, if it is only one. Further words are taken only as a reason. */
function interpret(line: string, choices: string[], reasonFor?: string): string | undefined {
  const exact = choices.find((choice) => choice.toLowerCase() === line.toLowerCase());
  const [, word = "", reason = ""] = /^([^\s,:]*)[\s,:]*(.*)$/s.exec(line) ?? [];
  const [choice, ...others] = choices.filter((choice) => word && choice.toLowerCase().startsWith(word.toLowerCase()));
  if (exact || others.length > 0) return exact;
  if (!reason) return choice;
  return choice && choice === reasonFor ? `${choice} ${reason}` : undefined;
}

export async function askOnTerminal(question: Question, signal: AbortSignal): Promise<string | undefined> {
  using terminal = Terminal.open();
  if (!terminal?.isOurs) return undefined;
  const { message, choices, reasonFor } = question;
  const offered = choices?.map((choice) => (choice === reasonFor ? `${choice} [reason]` : choice)).join(" / ");
  const hint = offered ? `(${visible(offered)}) ` : "";
  for (let text = `${visible(message)} ${hint}`; ; text = `Please answer ${hint}`) {
    const line = await terminal.prompt(text, signal);
    const answer = line !== undefined && choices ? interpret(line, choices, reasonFor) : line;
    if (line === undefined || answer !== undefined) return answer;
  }
}

export function hasTerminal(): boolean {
  using terminal = Terminal.open();
  return terminal?.isOurs === true;
}
