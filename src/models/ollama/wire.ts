import type { Message as LibraryMessage, Logprob, Tool as WireTool } from "ollama/browser";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Message, ModelCall, WrittenCall } from "../../core/messages.ts";
import type { ModelReply } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";

export interface WireCall {
  id?: string;
  function: { name: string; arguments: JsonObject };
}

type WireMessage = LibraryMessage & { tool_call_id?: string };

/** Some templates refuse two user messages in a row. */
export function toWireMessages(messages: Message[]): WireMessage[] {
  const wire: WireMessage[] = [];
  for (const message of messages.map(toWireMessage)) {
    const last = wire.at(-1);
    if (last?.role === "user" && message.role === "user" && !message.images) last.content += `\n\n${message.content}`;
    else wire.push(message);
  }
  return wire;
}

function toWireMessage(message: Message): WireMessage {
  const { role, text: content } = message;
  if (role === "system") return { role, content };
  if (role !== "assistant") {
    const images = message.images?.length ? message.images.map(({ data }) => data) : undefined;
    return { role, content, images, ...(role === "tool" && { tool_name: message.name, tool_call_id: message.callId }) };
  }
  const thinking = message.thinking || undefined;
  if (!message.calls?.length) return { role, content, thinking };
  // Qwen's templates leave out the calls of a message that also has content.
  return { role, content: "", thinking, tool_calls: message.calls.map(toWireCall) };
}

const toWireCall = ({ id, name, arguments: args }: ModelCall): WireCall => ({
  id,
  function: { name, arguments: args },
});

export function fromWireCall({ id, function: { name, arguments: args } }: WireCall): WrittenCall {
  return { id, name, arguments: isObject(args) ? args : {} };
}

export const toWireTool = ({ name, description, inputSchema: parameters }: Tool): WireTool => ({
  type: "function",
  function: { name, description, parameters },
});

export const fromLogprob = ({ logprob, top_logprobs: others = [] }: Logprob): ModelReply["firstToken"] => ({
  probability: Math.exp(logprob),
  candidates: others.map(({ token, logprob }) => ({ token, probability: Math.exp(logprob) })),
});
