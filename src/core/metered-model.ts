import { type Model, TooLong } from "./model.ts";
import type { TokenMeter } from "./tokens.ts";

/** What a refused request is taken to have been, as a share of the context, when Ollama does not say. */
const LEAST_OVERSHOOT = 1.25;

/** Corrects the meter with what the model reports of each request, as it was really sent. */
export function metered(model: Model, meter: TokenMeter): Model {
  const { name, contextSize, supports } = model;
  return {
    name,
    contextSize,
    supports,
    async reply(request, listener) {
      const learn = (actual: number): void => meter.learn(request.messages, request.tools, actual);
      try {
        return await model.reply(request, {
          ...listener,
          usage(usage) {
            learn(usage.input);
            listener.usage(usage);
          },
        });
      } catch (error) {
        if (error instanceof TooLong) learn(error.tokens ?? contextSize * LEAST_OVERSHOOT);
        throw error;
      }
    },
  };
}
