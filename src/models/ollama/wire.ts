import type { Message as LibraryMessage } from "ollama/browser";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Message, ModelCall, WrittenCall } from "../../core/messages.ts";
import type { Traits } from "../../core/model.ts";

export interface WireCall {
  id?: string;
  function: { name: string; arguments: JsonObject };
}

type WireMessage = LibraryMessage & { tool_call_id?: string };

export function toWireMessage(message: Message, { textHidesCalls }: Traits): WireMessage {
  const { role, text: content } = message;
  if (role === "system") return { role, content };
  if (role !== "assistant") {
    const images = message.images?.length ? message.images.map(({ data }) => data) : undefined;
    return { role, content, images, ...(role === "tool" && { tool_name: message.name, tool_call_id: message.callId }) };
  }
  const thinking = message.thinking || undefined;
  if (!message.calls?.length) return { role, content, thinking };
  return { role, content: textHidesCalls ? "" : content, thinking, tool_calls: message.calls.map(toWireCall) };
}

const toWireCall = ({ id, name, arguments: args }: ModelCall): WireCall => ({
  id,
  function: { name, arguments: args },
});

export function fromWireCall({ id, function: { name, arguments: args } }: WireCall): WrittenCall {
  return { id, name, arguments: isObject(args) ? args : {} };
}
