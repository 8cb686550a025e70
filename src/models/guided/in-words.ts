import type { Message } from "../../core/messages.ts";
import { hearing, type ModelReply, type ModelRequest, type Send } from "../../core/model.ts";
import { isStep } from "./transcript.ts";

/** Sends a request for the answer. A muted one's text is not passed on. */
export type Say = (messages: Message[], isMuted?: boolean) => Promise<ModelReply>;

/** The examples of steps stay in such a request for the cache's sake. A model that copies them is asked again without. */
export function inWords(request: ModelRequest, next: Send): Say {
  return async (messages, isMuted) => {
    const pass = (text: string): void => {
      if (!isMuted) request.listener.text(text);
    };
    if (request.format) return next(hearing({ ...request, messages }, pass));
    let held: string | undefined = "";
    const reply = await next(
      hearing({ ...request, messages }, (text) => {
        if (held === undefined) return pass(text);
        held += text;
        if (/^\s*(\{|$)/.test(held)) return;
        pass(held);
        held = undefined;
      }),
    );
    if (!isStep(reply.text)) {
      if (held) pass(held);
      return reply;
    }
    const own = request.messages.filter(({ role }) => role === "system");
    return next(hearing({ ...request, messages: [...own, ...messages.filter(({ role }) => role !== "system")] }, pass));
  };
}
