import { AgentError } from "../base/errors.ts";

export type Notice = (code: string, message: string) => void;

const DEFAULT_MAX_INPUT = "64MiB";
/** Text in another encoding has a few bad bytes. Past this share it is not readable at all. */
const MOST_DAMAGED_SHARE = 0.3;
const SHORTEST_JUDGED = 32;

/** Counts bytes against `--max-input`. */
export class SizeLimit {
  readonly bytes: number;
  #counted = 0;

  constructor(readonly given: string | number = DEFAULT_MAX_INPUT) {
    const [, amount, unit = ""] = /([\d.]+) ?([kmg])?/i.exec(String(given)) ?? [];
    this.bytes = Number(amount) * 1024 ** (unit ? "kmg".indexOf(unit.toLowerCase()) + 1 : 0);
  }

  add(bytes: number, name: string): void {
    this.#counted += bytes;
    if (this.#counted > this.bytes) throw this.exceededBy(name);
  }

  exceededBy(name: string): AgentError {
    return new AgentError(
      "input_too_long",
      `${name} is over the limit of ${this.given} for input. --max-input raises it.`,
    );
  }
}

export function binaryInput(name: string): AgentError {
  const advice =
    "Convert it to UTF-8 text first, or name a command for its extension under `converters` in the config, and give it with -f. The output of find -print0 goes with --each -0.";
  return new AgentError("input", `${name} is binary, not text: it holds a NUL or many bad bytes. ${advice}`);
}

/** Decoded text with plain line ends. Binary is refused, and bad bytes are reported. */
export function checkedText(text: string, name: string, notice: Notice): string {
  const damaged = text.includes("\ufffd") ? text.length - text.replaceAll("\ufffd", "").length : 0;
  if (text.includes("\0") || (text.length >= SHORTEST_JUDGED && damaged > text.length * MOST_DAMAGED_SHARE))
    throw binaryInput(name);
  if (damaged > 0) notice("input_damaged", `${name} is not all UTF-8: ${damaged} of its characters could not be read.`);
  return text.includes("\n") ? text.replaceAll("\r\n", "\n") : text.replaceAll("\r", "\n");
}
