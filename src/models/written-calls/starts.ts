export const TAGS = ["<tool_call>", "<|tool_call", "<|python_tag|>", "<function=", "[TOOL_CALLS]", "functools["];
const FIRST_KEYS = ["name", "function", "type", "id", "arguments", "parameters", "tool_calls"];
const JSON_STARTS = FIRST_KEYS.flatMap((key) => [`{"${key}"`, `[{"${key}"`]);
const FENCES = ["```", "```json", "```xml", "```tool_call", "```tool_code"];
/** Without white space. */
const STARTS = ["", ...FENCES].flatMap((fence) => [...TAGS, ...JSON_STARTS].map((start) => fence + start));
const LOOK_AHEAD = 120;
/** `add(a=1)` or `call:add{...}` with no tag counts only as the whole reply. */
const BARE_START = /^\s*(?:\[?[\w.-]*(?:\(|$)|call:(?:[\w.-]*(?:\{|$)))/;

export const startsWithTag = (text: string): boolean =>
  TAGS.some((tag) => text.replace(/^\s*```\w*\s*/, "").startsWith(tag));

/** Each place where a call starts, or may yet turn out to start when more text comes. */
export function* possibleCallStarts(text: string, from = 0): Generator<number> {
  if (from === 0 && BARE_START.test(text)) yield 0;
  for (const { index } of text.slice(from).matchAll(/[<[{`]|\bf/g)) {
    const at = from + index;
    const ahead = text.slice(at, at + LOOK_AHEAD).replace(/\s/g, "");
    const isAtEnd = at + LOOK_AHEAD > text.length;
    if (STARTS.some((start) => ahead.startsWith(start) || (isAtEnd && start.startsWith(ahead)))) yield at;
  }
}

/** Passes a stream on, except for what may be a call. */
export class CallHolder {
  #text = "";
  #passed = 0;

  constructor(private readonly pass: (delta: string) => void) {}

  push(delta: string): void {
    this.#text += delta;
    const [start = this.#text.length] = possibleCallStarts(this.#text, this.#passed);
    this.releaseTo(start);
  }

  releaseTo(end: number): void {
    if (end <= this.#passed) return;
    this.pass(this.#text.slice(this.#passed, end));
    this.#passed = end;
  }
}
