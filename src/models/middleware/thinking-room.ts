import { THINKING_TOKENS } from "../../core/context/tokens.ts";
import { type Middleware, type Model, willThink } from "../../core/model.ts";

/** A limit that the host sets is meant for the answer. A model that cannot stop thinking gets room for that on top. */
export function thinkingRoom(model: Model): Middleware {
  /** Not every server says so beforehand. */
  let thinksUnasked = false;
  let hasGoneWithout = false;
  return async (request, next) => {
    const { maxTokens, think, format, listener } = request;
    if (!maxTokens || (!thinksUnasked && !willThink(model, think) && !(format && model.traits?.formNeedsThinking))) {
      const reply = await next(request);
      hasGoneWithout ||= !reply.thinking;
      // Some grammars let a model think that need not. More room would cost minutes, for a question that can go unanswered.
      if (!maxTokens || !reply.isCut || !reply.thinking || (request.isAside && hasGoneWithout)) return reply;
      thinksUnasked = true;
      listener.retry();
    }
    return next({ ...request, maxTokens: maxTokens + THINKING_TOKENS });
  };
}
