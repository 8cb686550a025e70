import type { Message, WrittenCall } from "../../core/messages.ts";
import type { Middleware } from "../../core/model.ts";
import { withoutCalls } from "./plain-history.ts";

const MOST_RECALLED = 400;

/** Every round keeps its own, so that the cache holds. The instruction is at the end of a long message. */
function withFollowUps(messages: Message[]): Message[] {
  let asked = "";
  return messages.flatMap((message, index): Message[] => {
    if (message.role === "user" && messages[index - 1]?.role !== "tool")
      asked = message.text.slice(-MOST_RECALLED).split("</input>").at(-1) ?? "";
    if (message.role !== "tool" || (messages[index + 1]?.role ?? "assistant") !== "assistant") return [message];
    const text = `Use that result to answer my request in plain words: ${asked.trim().toWellFormed()}\nCall another function only if something is still missing.`;
    return [message, { role: "user", text }];
  });
}

/** Recalls the request after each round of results. A model that then only makes the same calls again is done. */
export const followUp: Middleware = async (request, next) => {
  const { messages, listener } = request;
  const reply = await next({ ...request, messages: withFollowUps(messages) });
  // A call with no arguments may be paging.
  const isAgain = (call: WrittenCall): boolean => Object.keys(call.arguments).length > 0 && !!request.isRepeat?.(call);
  if (reply.isCut || reply.calls.length === 0 || !reply.calls.every(isAgain)) return reply;
  listener.retry();
  return next({ ...request, tools: [], messages: withoutCalls(messages) });
};
