import { hearing, type Middleware } from "../../core/model.ts";
import { fill, isChange, lookupFor } from "../guided/arguments.ts";
import { type Ask, choose, isUncalledFor } from "../guided/choice.ts";
import { followsLead, hasFailed, isEmpty, madeChanges, mayAnswer } from "../guided/history.ts";
import { answerRequest, saysUnknown, transcript } from "../guided/transcript.ts";

const MOST_CHOICES = 2;

/** Asks for one small thing at a time, each under a grammar: the next tool, and then that tool's arguments. */
export const guidedSteps: Middleware = async (request, next) => {
  const { tools, messages, decoding, mayCall } = request;
  const last = messages.at(-1);
  if (!request.isGuided || (tools.length === 0 && last?.role !== "tool")) return next(request);
  const plain = { ...request, tools: [], think: false, decoding: undefined, usesGrammar: false };
  const ask: Ask = (messages, format, maxTokens) =>
    next(hearing({ ...plain, messages, format, maxTokens, isVerbatim: true }, () => {}));
  const steps = transcript(request);
  const allowed = typeof decoding === "object" ? decoding.mustCall : (mayCall ?? tools);
  // A helper, such as the reader of a cut result, is added after the narrowing.
  let open = tools.filter(
    ({ name, onDemand }) => (onDemand && allowed === mayCall) || allowed.some((tool) => tool.name === name),
  );
  let mayAttempt = request.seeksFact && last?.role === "tool" && !hasFailed(last) && !isEmpty(last);
  let isLacking = false;

  for (let choices = 0; choices < MOST_CHOICES && open.length > 0; choices++) {
    const mayFinish = !isLacking && (mayAnswer(request) || choices > 0);
    const choice = await choose(ask, steps, { all: tools, open, mayAnswer: mayFinish });
    if (choice && allowed === tools && isUncalledFor(choice, request)) break;
    const step = choice && (await fill(ask, request, steps, choice));
    const call = typeof step === "object" ? step.calls[0] : undefined;
    // Asked for a step, a small model looks on past the answer or stops short of it. Asked for the answer, it knows if it has it.
    if (mayAttempt && !(call && followsLead(call.arguments, request))) {
      mayAttempt = false;
      const attempt = await next(hearing({ ...plain, messages: answerRequest(request, "attempt") }, () => {}));
      isLacking = saysUnknown(attempt.text);
      if (!isLacking) {
        request.listener.text(attempt.text);
        return attempt;
      }
    }
    if (typeof step === "object") return (await lookupFor(ask, request, steps, step)) ?? step;
    // A model that asks for what it has is out of things to do, unless the host knows of more.
    if (!isLacking && (!step || (step !== "failed" && !mayCall))) break;
    // What is left over is a second best, and no change is made on that unless the host has called for one.
    open = open.filter((other) => other !== choice?.tool && (mayCall || !isChange(other)));
  }
  const isReport = madeChanges(request).some(({ name }) => tools.every((tool) => tool.name !== name || isChange(tool)));
  return next({ ...plain, messages: answerRequest(request, isReport ? "report" : "answer") });
};
