import type { Message } from "../../core/messages.ts";
import type { Middleware } from "../../core/model.ts";

/** Without it, a small model reads a bare result as the user's remark, and argues with it or ignores it. */
const ANSWER_NOW: Message = { role: "user", text: "Now give me the answer, based on what was returned." };

/** The history for a request without `tools`, in which a template would drop calls and results. */
export function asPlainMessages(messages: Message[]): Message[] {
  return messages.map((message): Message => {
    if (message.role === "tool") {
      return { role: "user", text: `${message.name} returned:\n${message.text}`, images: message.images };
    }
    if (message.role !== "assistant" || !message.calls?.length) return message;
    return {
      role: "assistant",
      text: JSON.stringify(message.calls.map(({ name, arguments: args }) => ({ name, arguments: args }))),
    };
  });
}

/** The same with only the results, for a request that wants an answer. */
export function withoutCalls(messages: Message[]): Message[] {
  const kept = messages.filter((message) => message.role !== "assistant" || !message.calls?.length);
  return asPlainMessages(kept.at(-1)?.role === "tool" ? [...kept, ANSWER_NOW] : kept);
}

/** For a model whose template knows no calls. */
export const plainHistory: Middleware = (request, next) =>
  next({ ...request, messages: withoutCalls(request.messages) });
