import { THINKING_TOKENS } from "../../context/tokens.ts";
import { type Middleware, type Model, willThink } from "../../core/model.ts";

/** A limit that the host sets is meant for the answer. A model that cannot stop thinking gets room for that on top. */
export function thinkingRoom(model: Model): Middleware {
  /** Not every server says so beforehand. */
  let thinksUnasked = false;
  return async (request, next) => {
    const { maxTokens, think, format, listener } = request;
    if (!maxTokens) return next(request);
    if (!thinksUnasked && !willThink(model, think) && !(format && model.traits?.formNeedsThinking)) {
      const reply = await next(request);
      if (!reply.isCut || !reply.thinking) return reply;
      thinksUnasked = true;
      listener.retry();
    }
    return next({ ...request, maxTokens: maxTokens + THINKING_TOKENS });
  };
}
