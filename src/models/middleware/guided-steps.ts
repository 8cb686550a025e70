import { canonicalJson, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { Message, ModelCall } from "../../core/messages.ts";
import { hearing, type Middleware, type ModelReply, type ModelRequest, UnreadableCall } from "../../core/model.ts";
import { boundedGrammar, grammarOf } from "../../schema/grammar.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import { ANSWER, answerRequest, argumentsQuestion, hasFailed, isEmpty, transcript } from "../guided/transcript.ts";

const LONGEST_STEP = 80;
const CHOICE_TOKENS = 100;
const MOST_CHOICES = 3;

/** A model that stops at its first error or empty result has tried nothing. After a second in a row, it may give up. */
function mayAnswer({ messages, decoding }: ModelRequest): boolean {
  const [before, last] = [undefined, ...messages.filter(({ role }) => role === "tool")].slice(-2);
  const isSetback = (result?: Message): boolean =>
    (hasFailed(result) && !result?.text.startsWith("The call was denied")) || isEmpty(result);
  return typeof decoding !== "object" && (last !== messages.at(-1) || !isSetback(last) || isSetback(before));
}

/** The calls of this turn that it would be in vain to make again, with their results: those since the last change, and that change itself. */
function spentCalls({ messages, tools }: ModelRequest): Map<string, Message | undefined> {
  const spent = new Map<string, Message | undefined>();
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant" && !message.calls?.length) spent.clear();
    for (const { id, name, arguments: args } of message.role === "assistant" ? (message.calls ?? []) : []) {
      const result = messages.slice(index).find((later) => later.role === "tool" && later.callId === id);
      if (/^Not run yet|It can be read again\.\]$/.test(result?.text ?? "")) continue;
      const mayHaveChanged =
        !hasFailed(result) && !isEmpty(result) && !tools.find((tool) => tool.name === name)?.annotations.readOnlyHint;
      if (mayHaveChanged) spent.clear();
      spent.set(canonicalJson([name, args]), result);
    }
  }
  return spent;
}

/** The calls of this turn that went well and are not known to be reads. */
function madeChanges({ messages, tools }: ModelRequest): ModelCall[] {
  const turn = messages.slice(
    messages.findLastIndex((message) => message.role === "assistant" && !message.calls?.length) + 1,
  );
  const wentWell = ({ id }: ModelCall): boolean =>
    turn.some((result) => result.role === "tool" && result.callId === id && !hasFailed(result) && !isEmpty(result));
  const calls = turn.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));
  return calls.filter(
    (call) => wentWell(call) && !tools.find(({ name }) => name === call.name)?.annotations.readOnlyHint,
  );
}

/** Asks for one small thing at a time, each under a grammar: the next tool, and then that tool's arguments. */
export const guidedSteps: Middleware = async (request, next) => {
  const { tools, decoding } = request;
  if (!request.isGuided || (tools.length === 0 && request.messages.at(-1)?.role !== "tool")) return next(request);
  const plain = { ...request, tools: [], think: false, decoding: undefined, usesGrammar: false };
  const ask = (messages: Message[], format: JsonObject, maxTokens?: number): Promise<ModelReply> =>
    next(hearing({ ...plain, messages, format, maxTokens, isVerbatim: true }, () => {}));
  const steps = transcript(request);
  const spent = spentCalls(request);
  let open = tools.filter(
    ({ name }) => typeof decoding !== "object" || decoding.mustCall.some((tool) => tool.name === name),
  );

  const answer = (): Promise<ModelReply> => next({ ...plain, messages: answerRequest(request) });

  const changes = madeChanges(request);
  for (let choices = 0; choices < MOST_CHOICES && open.length > 0; choices++) {
    const names = [...open.map(({ name }) => name), ...(mayAnswer(request) || choices > 0 ? [ANSWER] : [])];
    const properties = { next: { type: "string", maxLength: LONGEST_STEP }, tool: { enum: names } };
    const choice = parseJson(
      (await ask(steps, { type: "object", properties, required: ["next", "tool"] }, CHOICE_TOKENS)).text,
    );
    const tool = isObject(choice) ? open.find(({ name }) => name === choice.tool) : undefined;
    if (!tool) break;

    const text = String((choice as JsonObject).next ?? "").trim();
    const question = argumentsQuestion(tool);
    const chosen: Message = { role: "assistant", text: JSON.stringify({ next: text || tool.name, tool: tool.name }) };
    const grammar = boundedGrammar((depth) => grammarOf(normalizeArguments(tool.inputSchema), depth));
    let asked = question;
    for (let tries = 0; tries < 2; tries++) {
      const filled = asked ? await ask([...steps, chosen, { role: "user", text: asked }], grammar) : undefined;
      if (filled?.isCut) return { ...filled, text: "" };
      const args = filled ? parseJson(filled.text) : {};
      if (!isObject(args)) throw new UnreadableCall("its arguments are no JSON object");
      const isMade = changes.some(
        (made) => made.name === tool.name && canonicalJson(made.arguments) === canonicalJson(args),
      );
      if (isMade && tool.annotations.readOnlyHint === false) return answer();
      // A call with no arguments that is not read-only may be paging.
      const earlier =
        question || tool.annotations.readOnlyHint ? spent.get(canonicalJson([tool.name, args])) : undefined;
      if (!earlier) return { text, thinking: "", calls: [{ name: tool.name, arguments: args }], isCut: false };
      if (!question || !(hasFailed(earlier) || isEmpty(earlier))) break;
      asked = `${question}\n${JSON.stringify(args)} was wrong: ${shorten(earlier.text, 200)}\nGive other values.`;
    }
    open = open.filter((other) => other !== tool);
  }
  return answer();
};
