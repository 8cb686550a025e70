import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { Image, Message, ModelCall, WrittenCall } from "../../core/messages.ts";
import { UnreadableCall } from "../../core/model.ts";
import { joinUserMessages } from "../wire.ts";

/** A piece of a call. Its arguments are a JSON text that may come in many. */
export interface CallPiece {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | JsonObject };
}

/** Mistral's templates take only ids of nine letters and digits, so those that we made are shortened. */
const wireId = (id: string): string => id.replace(/^call_([\da-f]{8})$/, "c$1");

function contentOf(text: string, images: Image[] = []): unknown {
  const pictures = images.map(({ data, mimeType }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${data}` },
  }));
  return pictures.length > 0 ? [...pictures, { type: "text", text }] : text;
}

interface WireOptions {
  takesThinking?: boolean;
  dropsCalls?: boolean;
}

/** A model that cannot see the call that it made makes it again. */
const asText = ({ name, arguments: args }: ModelCall): string =>
  `<tool_call>\n${JSON.stringify({ name, arguments: args })}\n</tool_call>`;

function toWire(message: Message, { takesThinking, dropsCalls }: WireOptions): JsonObject {
  const { role, text } = message;
  if (role === "tool") return { role, content: text, tool_call_id: wireId(message.callId) };
  if (role !== "assistant") return { role, content: contentOf(text, role === "user" ? message.images : []) };
  const calls = message.calls?.map(({ id, name, arguments: args }) => ({
    id: wireId(id),
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  return {
    role,
    content: text + (dropsCalls ? (message.calls ?? []).map(asText).join("\n") : ""),
    reasoning_content: (takesThinking && message.thinking) || undefined,
    tool_calls: calls?.length ? calls : undefined,
  };
}

/** A result can hold only text here, so its images follow the results as the user's. */
export function toWireMessages(messages: Message[], options: WireOptions): JsonObject[] {
  const images: Image[] = [];
  const withImages = messages.flatMap((message, index): Message[] => {
    if (message.role === "tool") images.push(...(message.images ?? []));
    if (images.length === 0 || messages[index + 1]?.role === "tool") return [message];
    return [message, { role: "user", text: "These images were returned.", images: images.splice(0) }];
  });
  return joinUserMessages(withImages).map((message) => toWire(message, options));
}

/** Puts the pieces of a reply's calls together. */
export class CallPieces {
  readonly #calls: { index?: number; id?: string; name: string; text: string }[] = [];

  add({ index, id, function: { name, arguments: piece } = {} }: CallPiece): void {
    let call = this.#calls.findLast((call) => call.index === index);
    // Some servers give every call the same index, or none.
    if (!call || (id && call.id && id !== call.id && name)) {
      call = { index, name: "", text: "" };
      this.#calls.push(call);
    }
    call.id ||= id;
    if (name && name !== call.name) call.name += name;
    call.text += isObject(piece) ? JSON.stringify(piece) : (piece ?? "");
  }

  /** Throws an `UnreadableCall`. */
  finish(): WrittenCall[] {
    return this.#calls.map(({ id, name, text }) => {
      const args = text.trim() ? parseJson(text) : {};
      if (!name) throw new UnreadableCall("it has no name");
      if (!isObject(args))
        throw new UnreadableCall(`the arguments of ${name} are no JSON object: ${shorten(text, 80)}`);
      return { id, name, arguments: args };
    });
  }
}
