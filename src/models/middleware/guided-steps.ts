import { hearing, type Middleware, type ModelReply } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { fill, isChange } from "../guided/arguments.ts";
import { type Ask, choose, isUncalledFor } from "../guided/choice.ts";
import { closing } from "../guided/closing.ts";
import {
  drawsOnResults,
  exhausted,
  followsLead,
  hasFailed,
  holdsLead,
  isEmpty,
  isMadeUp,
  madeChanges,
  mayAnswer,
} from "../guided/history.ts";
import { inWords } from "../guided/in-words.ts";
import { abandoned, lookupFor } from "../guided/lookups.ts";
import { answerRequest, recalled, saysUnknown, transcript } from "../guided/transcript.ts";

const MOST_CHOICES = 2;

/** Asks for one small thing at a time, each under a grammar: the next tool, and then that tool's arguments. */
export const guidedSteps: Middleware = async (request, next) => {
  const { tools, messages, decoding, mayCall } = request;
  const last = messages.at(-1);
  if (tools.length === 0 && last?.role !== "tool") return next(request);
  const plain = { ...request, tools: [], think: false, decoding: undefined, usesGrammar: false };
  const ask: Ask = (messages, format, maxTokens) =>
    next(hearing({ ...plain, messages, format, maxTokens, isVerbatim: true }, () => {}));
  const say = inWords(plain, next);
  const steps = transcript(request);
  const allowed = typeof decoding === "object" ? decoding.mustCall : (mayCall ?? tools);
  const spent = exhausted(request);
  // A helper, such as the reader of a cut result, is added after the narrowing.
  let open = tools.filter(
    ({ name, onDemand }) => (onDemand && allowed === mayCall) || allowed.some((tool) => tool.name === name),
  );
  let mayAttempt = request.seeksFact && last?.role === "tool" && !hasFailed(last) && !isEmpty(last);
  let isLacking = false;
  let refused: Tool | undefined;

  // Asked for a step, a small model looks on past the answer or stops short of it. Asked for the answer, it knows if it has it.
  async function attempt(): Promise<ModelReply | undefined> {
    mayAttempt = false;
    const reply = await say(answerRequest(request, "attempt"), true);
    isLacking = saysUnknown(reply.text);
    if (isLacking) return undefined;
    request.listener.text(reply.text);
    return reply;
  }

  const early = mayAttempt && last && !holdsLead(last) && (await attempt());
  if (early) return early;
  for (let choices = 0; choices < MOST_CHOICES && open.length > 0; choices++) {
    const mayFinish = !isLacking && (mayAnswer(request) || choices > 0);
    const choice = await choose(ask, steps, {
      all: tools,
      open,
      mayAnswer: mayFinish,
      refused,
      task: recalled(request),
    });
    // The grammar has put a tool to words that say that it has the answer.
    if (isLacking && /^(answer|finish|nothing)\b/i.test(choice?.text ?? "")) break;
    const isStray = choice && allowed === tools && isUncalledFor(choice, request);
    if (isStray && madeChanges(request).length > 0) break;
    const step = choice && (isStray || spent.includes(choice.tool) ? "seen" : await fill(ask, request, steps, choice));
    const call = typeof step === "object" ? step.calls[0] : undefined;
    const answer = mayAttempt && !(call && followsLead(call.arguments, request)) && (await attempt());
    if (answer) return answer;
    if (choice && call && isMadeUp(call.arguments, choice.tool, request)) break;
    if (typeof step === "object") return (await lookupFor(ask, request, steps, step)) ?? step;
    // A model that asks for what it has is out of things to do, unless the host knows of more.
    if (!isLacking && (!step || (step !== "failed" && !mayCall && !isStray))) break;
    // What is left over is a second best, and no change is made on that unless the host has called for one.
    open = open.filter((other) => other !== choice?.tool && (mayCall || !isChange(other)));
    refused = choice?.tool;
  }
  const reply = await closing(request, say);
  const dropped = abandoned(request);
  if (isLacking && !drawsOnResults(reply.text, request))
    request.listener.notice("not_found", "No call found the answer.");
  else if (dropped)
    request.listener.notice("call_abandoned", `The model set out to call ${dropped}, and no such call succeeded.`);
  return reply;
};
