import type { TokenMeter } from "../../core/context/tokens.ts";
import type { Middleware, Model } from "../../core/model.ts";
import type { Uses } from "../../core/techniques.ts";
import { controlTokens } from "./control-tokens.ts";
import { stopAfterBlock } from "./first-block.ts";
import { followUp } from "./follow-up.ts";
import { leakedCalls } from "./leaked-calls.ts";
import { lowering } from "./lowering.ts";
import { metering } from "./metering.ts";
import { stopNarration } from "./narration.ts";
import { outOfLoop } from "./out-of-loop.ts";
import { plainHistory } from "./plain-history.ts";
import { promptedTools } from "./prompted-tools.ts";
import { retries } from "./retries.ts";
import { strayCall } from "./stray-call.ts";
import { structuredOutput } from "./structured-output.ts";
import { thinkTags } from "./think-tags.ts";
import { thinkingRoom } from "./thinking-room.ts";

/** What is done to each request so that the loop sees only answers and calls. The first is the outermost. */
export function middlewareFor(model: Model, meter: TokenMeter, uses: Uses, toolMode = "auto"): Middleware[] {
  const describesTools = isPrompted(model, toolMode);
  const list = [
    retries(uses),
    stopAfterBlock,
    stopNarration,
    promptedTools(describesTools),
    model.traits?.needsFollowUp === true && !describesTools && uses("follow-up") && followUp,
    uses("leaks") && leakedCalls,
    uses("leaks") && strayCall,
    describesTools && plainHistory,
    uses("retries") && outOfLoop,
    structuredOutput(model),
    thinkingRoom(model),
    thinkTags(model),
    metering(meter, model),
    uses("lowering") && lowering,
    controlTokens,
  ];
  return list.filter((middleware) => middleware !== false);
}

/** The tools are described in the prompt, and not in the model's own format. */
export const isPrompted = ({ supports }: Model, toolMode: string): boolean =>
  toolMode === "prompt" || (toolMode !== "native" && !supports.tools);
