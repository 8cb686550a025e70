import type { RunContext } from "../run-context.ts";
import { SHRINK_TO, shrinkHistory } from "./history.ts";
import { retryTooLong } from "./too-long.ts";

/** Sends the conversation, shrinking its history first if need be, and again if the server finds it too long. */
export function withinBudget<T>(context: RunContext, hasTools: boolean, send: () => Promise<T>): Promise<T> {
  const { run, conversation, model, meter, promptLimit: limit } = context;
  const { messages } = conversation;

  function shrink(wasRefused: boolean): boolean {
    const tokens = meter.request(messages, hasTools ? conversation.offered : []);
    // A refusal outranks the estimate.
    const excess = Math.max(tokens - limit, wasRefused ? tokens / 4 : 0);
    const wanted = Math.max(tokens - limit * SHRINK_TO, excess);
    if (excess <= 0 || !conversation.prompt) return false;
    const before = new Set(messages);
    if (!shrinkHistory(messages, conversation.prompt, excess, wanted, meter)) return false;
    const lost = before.difference(new Set(messages));
    for (const call of run.calls)
      call.isForgotten ||= lost.values().some((message) => message.role === "tool" && message.callId === call.id);
    run.notice(
      "history_cut",
      `Earlier results and turns were shortened to fit the context of ${model.contextSize} tokens.`,
    );
    return true;
  }

  shrink(false);
  let mayOfferFewer = hasTools;
  return retryTooLong(send, () => {
    if (shrink(true)) return true;
    // The meter has learnt from the refusal, so a hook may now find that the tools do not fit.
    const isRetried = mayOfferFewer && meter.request(messages, []) < limit;
    mayOfferFewer = false;
    return isRetried;
  });
}
