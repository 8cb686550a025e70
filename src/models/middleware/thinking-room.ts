import { THINKING_TOKENS } from "../../context/tokens.ts";
import { type Middleware, type Model, willThink } from "../../core/model.ts";

/** A limit that the host sets is meant for the answer. A model that cannot stop thinking gets room for that on top. */
export const thinkingRoom =
  (model: Model): Middleware =>
  (request, next) =>
    next(
      request.maxTokens && willThink(model, request.think)
        ? { ...request, maxTokens: request.maxTokens + THINKING_TOKENS }
        : request,
    );
