import { AgentError } from "../../base/errors.ts";
import type { Message } from "../../core/messages.ts";
import { type Middleware, withTextTo } from "../../core/model.ts";
import { TAGS } from "../written-calls/starts.ts";
import { knowsTools } from "./leaked-calls.ts";

/** The model began a call in a conversation that has no tools. */
export class StrayCall extends AgentError {
  constructor() {
    super(
      "model_failed",
      "The model wrote a tool call in place of an answer, but it has no tools. Ask it as a question, or give it tools.",
    );
  }
}

/** Where calls are the subject, a reply that is one may be just what was asked for. */
const speaksOfCalls = (messages: Message[]): boolean =>
  messages.some(({ text }) => /(tool|function).?call/i.test(text) || TAGS.some((tag) => text.includes(tag)));

/** With no tools, ends a reply as soon as it opens with a call's tag: such a call often repeats the whole input. */
export const strayCall: Middleware = async (request, next) => {
  if (request.isVerbatim || knowsTools(request)) return next(request);
  let opening: string | undefined = "";
  function hear(delta: string): void {
    if (opening === undefined) return void request.listener.text(delta);
    opening += delta;
    const start = opening.trimStart();
    if (TAGS.some((tag) => start.startsWith(tag)) && !speaksOfCalls(request.messages)) throw new StrayCall();
    if (TAGS.some((tag) => tag.startsWith(start))) return;
    request.listener.text(opening);
    opening = undefined;
  }
  const reply = await next(withTextTo(request, hear));
  if (opening) request.listener.text(opening);
  return reply;
};
