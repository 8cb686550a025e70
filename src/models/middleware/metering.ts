import type { TokenMeter } from "../../context/tokens.ts";
import { TooLong } from "../../context/too-long.ts";
import type { Middleware, Usage } from "../../core/model.ts";

/** What a refused request is taken to have been, as a share of the context, when the server does not say. */
const LEAST_OVERSHOOT = 1.25;

/** Corrects the meter with what the server reports of each request, as it was really sent. */
export const metering =
  (meter: TokenMeter, contextSize: number): Middleware =>
  (request, next) => {
    const { messages, tools, listener } = request;
    function usage(counted: Usage): void {
      meter.learn(messages, tools, counted.input);
      listener.usage(counted);
    }
    return next({ ...request, listener: { ...listener, usage } }).catch((error) => {
      if (error instanceof TooLong) meter.learn(messages, tools, error.tokens ?? contextSize * LEAST_OVERSHOOT);
      throw error;
    });
  };
