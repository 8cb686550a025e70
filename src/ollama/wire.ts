import type { Message as LibraryMessage, Logprob, Tool as WireTool } from "ollama/browser";
import { newCallId } from "../core/calls.ts";
import { isObject, type JsonObject, readJson } from "../core/json.ts";
import type { Message, ModelCall } from "../core/messages.ts";
import type { ModelReply } from "../core/model.ts";
import { lowerParameters } from "../core/schema/lower.ts";
import type { Tool } from "../core/tools.ts";
import { defuse } from "./control-tokens.ts";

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
  const { role } = message;
  const content = defuse(message.text);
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
  function: { name, arguments: defuseAll(args) },
});

export function fromWireCall({ id, function: { name, arguments: args } }: WireCall): ModelCall {
  return { id: id || newCallId(), name, arguments: isObject(args) ? args : {} };
}

export function toWireTool({ name, description, inputSchema }: Tool, isLowered: boolean): WireTool {
  const parameters = isLowered ? lowerParameters(inputSchema) : inputSchema;
  return { type: "function", function: defuseAll({ name, description, parameters }) };
}

export function fromWireOdds({ logprob, top_logprobs: rivals = [] }: Logprob): ModelReply["firstToken"] {
  return { odds: Math.exp(logprob), rivals: rivals.map(({ token, logprob }) => ({ token, odds: Math.exp(logprob) })) };
}

const defuseAll = <T>(value: T): T => readJson(defuse(JSON.stringify(value))) as T;
