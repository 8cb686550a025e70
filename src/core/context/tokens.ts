import { lowerParameters } from "../../schema/lower.ts";
import type { Message } from "../messages.ts";
import type { Tool } from "../tools.ts";

const ANSWER_TOKENS = 1024;
export const THINKING_TOKENS = 4096;
const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_IMAGE = 800;
/** A template's own words around the tool list, and around each tool. */
const TOOL_LIST_TOKENS = 120;
const TOKENS_PER_TOOL = 16;
/** In a shorter request, a template's own words would be taken for an error of the estimate. */
const LEAST_TELLING_TOKENS = 300;
/** The next text may be of another kind than the last, so a correction downwards is kept small. */
const LEAST_CORRECTION = 0.8;
const MOST_CORRECTION = 4;
const SAMPLES = 1000;
const SAMPLE_CHARACTERS = 2000;

enum Kind {
  Lower,
  Upper,
  Digit,
  Space,
  Break,
  Symbol,
  /** Accented, Greek, Cyrillic, Hebrew and Arabic letters. */
  Alphabet,
  /** Chinese, emoji and the rest. */
  Wide,
}

/** Tokens for a character that starts a run of its kind, and for one that continues it. */
const FIRST = [1, 1, 1, 0, 1, 1, 1, 1.7];
const NEXT = [0.08, 0.7, 1, 0.25, 0.5, 0.5, 0.6, 1.7];
/** Letters past this are unlikely to be one word. */
const LONGEST_WORD = 12;

function kindOf(code: number): Kind {
  if (code >= 97 && code <= 122) return Kind.Lower;
  if (code >= 65 && code <= 90) return Kind.Upper;
  if (code >= 48 && code <= 57) return Kind.Digit;
  if (code === 32) return Kind.Space;
  if (code < 32) return Kind.Break;
  return code < 128 ? Kind.Symbol : code < 0x800 ? Kind.Alphabet : Kind.Wide;
}

/** Counts from `start` until the budget is spent. Tokens end where the kind of character changes, as in base64 or code. */
function scan(text: string, start: number, budget: number): { tokens: number; end: number } {
  let tokens = 0;
  let previous = Kind.Break;
  let run = 0;
  for (let index = start; index < text.length; index++) {
    const kind = kindOf(text.charCodeAt(index));
    run = kind === previous ? run + 1 : 0;
    let cost = (run > 0 ? NEXT[kind] : FIRST[kind]) as number;
    if (kind === Kind.Lower && (run >= LONGEST_WORD || previous === Kind.Upper)) cost = 0.7;
    if (kind === Kind.Digit && previous === Kind.Space) cost = 2;
    if (tokens + cost > budget) return { tokens, end: index };
    tokens += cost;
    previous = kind;
  }
  return { tokens, end: text.length };
}

/** A text far beyond any context is judged by even samples, so that counting never keeps a signal waiting. */
function roughTokens(text: string): number {
  if (text.length <= SAMPLES * SAMPLE_CHARACTERS) return scan(text, 0, Infinity).tokens;
  const stride = Math.floor(text.length / SAMPLES);
  const samples = Array.from({ length: SAMPLES }, (_, at) => text.slice(at * stride, at * stride + SAMPLE_CHARACTERS));
  return (scan(samples.join(""), 0, Infinity).tokens * text.length) / (SAMPLES * SAMPLE_CHARACTERS);
}

const schemaTokens = new WeakMap<object, number>();

function roughTool({ name, description, inputSchema }: Tool): number {
  const forSchema = schemaTokens.get(inputSchema) ?? roughTokens(JSON.stringify(lowerParameters(inputSchema)));
  schemaTokens.set(inputSchema, forSchema);
  return TOKENS_PER_TOOL + roughTokens(`${name} ${description}`) + forSchema;
}

function roughMessage(message: Message): number {
  const extra = message.role === "assistant" ? (message.thinking ?? "") + JSON.stringify(message.calls ?? "") : "";
  const images = "images" in message ? (message.images?.length ?? 0) : 0;
  return TOKENS_PER_MESSAGE + roughTokens(message.text) + roughTokens(extra) + images * TOKENS_PER_IMAGE;
}

function roughRequest(messages: Message[], tools: Tool[]): number {
  const forTools = tools.reduce((sum, tool) => sum + roughTool(tool), tools.length > 0 ? TOOL_LIST_TOKENS : 0);
  return messages.reduce((sum, message) => sum + roughMessage(message), forTools);
}

/** Estimates tokens, since not every server can count them, and learns from the counts that come with replies. */
export class TokenMeter {
  #correction = 1;

  text(text: string): number {
    return Math.ceil(roughTokens(text) * this.#correction);
  }

  tool(tool: Tool): number {
    return Math.ceil(roughTool(tool) * this.#correction);
  }

  request(messages: Message[], tools: Tool[]): number {
    return Math.ceil(roughRequest(messages, tools) * this.#correction);
  }

  /** Where the text from `start` has used up the budget. */
  reach(text: string, start: number, budget: number): number {
    return scan(text, start, budget / this.#correction).end;
  }

  learn(messages: Message[], tools: Tool[], actual: number): void {
    const rough = roughRequest(messages, tools);
    if (rough < LEAST_TELLING_TOKENS || actual < LEAST_TELLING_TOKENS) return;
    this.#correction = Math.min(Math.max(actual / rough, LEAST_CORRECTION), MOST_CORRECTION);
  }
}

/** The most that a request may take: the context, less room for the answer and for any thinking before it. */
export function promptLimit(contextSize: number, thinks = false): number {
  const quarter = Math.floor(contextSize / 4);
  return contextSize - Math.min(ANSWER_TOKENS, quarter) - (thinks ? Math.min(THINKING_TOKENS, quarter) : 0);
}
