import type { TokenMeter } from "../../context/tokens.ts";
import { compose, type Model } from "../../core/model.ts";
import type { Uses } from "../../core/techniques.ts";
import { controlTokens } from "./control-tokens.ts";
import { doubt } from "./doubt.ts";
import { leakedCalls } from "./leaked-calls.ts";
import { lowering } from "./lowering.ts";
import { metering } from "./metering.ts";
import { plainHistory } from "./plain-history.ts";
import { promptedTools } from "./prompted-tools.ts";
import { retries } from "./retries.ts";
import { strayCall } from "./stray-call.ts";
import { thinkTags } from "./think-tags.ts";

interface Options {
  uses: Uses;
  /** Tools go in the prompt, not in the request's `tools`. */
  isPrompted: boolean;
  meter: TokenMeter;
}

/** Wraps a model so that the loop sees only answers and calls. The first of the list is the outermost. */
export function withMiddleware(model: Model, { uses, isPrompted, meter }: Options): Model {
  const list = [
    uses("doubt") && doubt(isPrompted),
    retries(uses),
    promptedTools(isPrompted),
    uses("leaks") && leakedCalls,
    uses("leaks") && strayCall,
    isPrompted && plainHistory,
    thinkTags,
    metering(meter, model.contextSize),
    uses("lowering") && lowering,
    controlTokens,
  ];
  return {
    ...model,
    reply: compose(
      list.filter((middleware) => middleware !== false),
      model.reply,
    ),
  };
}
