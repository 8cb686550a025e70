import type { Message } from "./messages.ts";
import type { Tool } from "./tools.ts";

const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_IMAGE = 800;
/** A template's own words around the tool list. */
const TOOL_PREAMBLE_TOKENS = 120;

/** Ollama has no tokenize endpoint. Three bytes a token errs on the safe side for prose and code. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);

export function estimateMessage(message: Message): number {
  const calls = message.role === "assistant" && message.calls ? JSON.stringify(message.calls) : "";
  const images = "images" in message ? (message.images?.length ?? 0) : 0;
  return TOKENS_PER_MESSAGE + estimateTokens(message.text + calls) + images * TOKENS_PER_IMAGE;
}

export function estimateRequest(messages: Message[], tools: Tool[]): number {
  const described = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const forTools = tools.length > 0 ? TOOL_PREAMBLE_TOKENS + estimateTokens(JSON.stringify(described)) : 0;
  return messages.reduce((sum, message) => sum + estimateMessage(message), forTools);
}

export const answerRoom = (contextSize: number): number => Math.min(1024, Math.floor(contextSize / 4));
