import type { TokenMeter } from "../../core/context/tokens.ts";
import { TooLong } from "../../core/context/too-long.ts";
import type { Middleware, Model, Usage } from "../../core/model.ts";

/** What a refused request is taken to have been, as a share of the context, when the server does not say. */
const LEAST_OVERSHOOT = 1.25;

/** Corrects the meter with what the server reports of each request, as it was really sent. */
export const metering =
  (meter: TokenMeter, { contextSize, traits }: Model): Middleware =>
  (request, next) => {
    const { messages, tools, listener } = request;
    function usage(counted: Usage): void {
      const estimate = traits?.mayCut && counted.input > 0 ? meter.request(messages, tools) : 0;
      const isShort = estimate > contextSize / 4 && counted.input < estimate / 2;
      if (isShort || (estimate > 0 && counted.input + counted.output > contextSize)) {
        const counts = `It counted ${counted.input} tokens of about ${estimate}, and wrote ${counted.output}, in a context of ${contextSize}.`;
        listener.notice(
          "input_cut",
          `The server may have cut the request. ${counts} Check its context, and give that with --num-ctx.`,
        );
      } else meter.learn(messages, tools, counted.input);
      listener.usage(counted);
    }
    return next({ ...request, listener: { ...listener, usage } }).catch((error) => {
      if (error instanceof TooLong) meter.learn(messages, tools, error.tokens ?? contextSize * LEAST_OVERSHOOT);
      throw error;
    });
  };
