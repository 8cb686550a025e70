import type { Message } from "../../core/messages.ts";
import { type Middleware, type ModelReply, UnreadableCall } from "../../core/model.ts";
import type { Uses } from "../../core/techniques.ts";
import { DeclinedCall } from "./leaked-calls.ts";
import { withoutCalls } from "./plain-history.ts";
import { StrayCall } from "./stray-call.ts";

const MAX_RETRIES = 2;

type Slip = ModelReply | UnreadableCall | StrayCall | DeclinedCall;

/** What the user and the model are told about a reply that is asked for again. */
function describeSlip(slip: Slip, hasTools: boolean): { fault: string; hint: string } {
  if (slip instanceof UnreadableCall) {
    return {
      fault: `call could not be read (${slip.reason})`,
      hint: "Your tool call could not be read. A call has a listed tool's name and valid JSON arguments. If no tool fits, make none.",
    };
  }
  if (slip instanceof DeclinedCall)
    return {
      fault: "list of calls was empty",
      hint: "No tool fits. Answer in plain words, or say that it cannot be done.",
    };
  if (slip instanceof StrayCall) {
    return {
      fault: "reply was a call, but it has no tools",
      hint: "You have no tools. Answer in plain words, from what is above.",
    };
  }
  return {
    fault: "reply was empty",
    hint: `Your reply was empty. Give your answer${hasTools ? ", or a valid tool call if one fits" : ""}.`,
  };
}

const isEmpty = ({ text, calls, isCut }: ModelReply): boolean => text.trim() === "" && calls.length === 0 && !isCut;

/** Asks again, with a hint and under a grammar, after an empty reply or a call that was unusable. */
export const retries =
  (uses: Uses): Middleware =>
  async (first, next) => {
    if (first.isAside && first.format && first.tools.length > 0) return next(first);
    let request = first;
    const canConstrain = (): boolean => request.tools.length > 0 && uses("grammar");
    let usesGrammar = typeof request.decoding === "object" || (canConstrain() && request.decoding === "constrained");
    let hint: Message[] = [];
    for (let retries = 0; ; retries++) {
      const hasTools = request.tools.length > 0;
      // A model that cannot stop calling is shown no calls to imitate.
      const history = retries > 0 && !hasTools ? withoutCalls(request.messages) : request.messages;
      const asked = {
        ...request,
        usesGrammar,
        messages: [...history, ...hint],
      };
      const outcome: Slip = await next(asked).catch((error) =>
        error instanceof StrayCall || error instanceof DeclinedCall || (error instanceof UnreadableCall && hasTools)
          ? error
          : Promise.reject(error),
      );
      const isBadCall = outcome instanceof Error;
      if (!isBadCall && !isEmpty(outcome)) return outcome;
      if (retries === MAX_RETRIES || !uses("retries")) return isBadCall ? Promise.reject(outcome) : outcome;

      // If there were tools, the model has already said that none fits.
      if (outcome instanceof StrayCall || outcome instanceof DeclinedCall) request = { ...request, tools: [] };
      // A server may swallow a call that it cannot parse, so an empty reply to a request was most likely one.
      const wasCalling = isBadCall || request.messages.at(-1)?.role !== "tool";
      usesGrammar = canConstrain() && !usesGrammar && (wasCalling || retries > 0);
      const { fault, hint: text } = describeSlip(outcome, hasTools);
      request.listener.retry(
        "model_retry",
        `The model's ${fault}. Asking again${usesGrammar ? ", under a grammar" : ""}.`,
      );
      hint = [{ role: "user", text }];
    }
  };
