import { writeFileSync } from "node:fs";
import { sleep } from "../base/abort.ts";
import { visible } from "../base/text.ts";
import type { Question } from "../core/question.ts";
import { openTerminalDevice, type TerminalDevice } from "../system/platform.ts";
import { withDiffColours } from "./render/diff.ts";

const POLL_MS = 20;

export function openTerminal(): TerminalDevice | undefined {
  try {
    return openTerminalDevice();
  } catch {
    return undefined;
  }
}

/** Gives undefined at the end of input. */
async function readLine(terminal: TerminalDevice, prompt: string, signal: AbortSignal): Promise<string | undefined> {
  // What was typed before the question is no answer to it.
  terminal.discardTyped();
  writeFileSync(terminal.output, prompt);
  const chunks: Uint8Array[] = [];
  while (terminal.isOurs) {
    const chunk = terminal.readAvailable();
    if (chunk?.length === 0) break;
    if (chunk) chunks.push(chunk);
    if (chunk && /[\r\n]/.test(Buffer.from(chunk).toString())) return Buffer.concat(chunks).toString().trim();
    await sleep(POLL_MS, signal);
  }
  return undefined;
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
  using terminal = openTerminal();
  if (!terminal?.isOurs) return undefined;
  const { message, choices, reasonFor } = question;
  const offered = choices?.map((choice) => (choice === reasonFor ? `${choice} [reason]` : choice)).join(" / ");
  const hint = offered ? `(${visible(offered)}) ` : "";
  for (let text = `${withDiffColours(visible(message))} ${hint}`; ; text = `Please answer ${hint}`) {
    const line = await readLine(terminal, text, signal);
    if (line === undefined && terminal.isOurs && choices?.includes("no")) {
      // Ctrl-D: somebody was there, and did not agree.
      writeFileSync(terminal.output, "no\n");
      return "no";
    }
    const answer = line !== undefined && choices ? interpret(line, choices, reasonFor) : line;
    if (line === undefined || answer !== undefined) return answer;
  }
}

export function hasTerminal(): boolean {
  using terminal = openTerminal();
  return terminal?.isOurs === true;
}
