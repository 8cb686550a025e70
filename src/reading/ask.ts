// The requests that reading makes. They pass the plugins' hooks, and stay out of the conversation.
import { AgentError } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { trimAnswer } from "../base/text.ts";
import { answerCut } from "../core/answer.ts";
import { ATTEMPT_FORM, ATTEMPT_ORDER, readAttempt } from "../core/attempt.ts";
import { Conversation } from "../core/conversation.ts";
import { type Attachment, type Input, type Message, userMessage } from "../core/messages.ts";
import type { ModelRequest } from "../core/model.ts";
import type { RunContext } from "../core/run-context.ts";
import { type ReviewedReply, takeStep } from "../core/step.ts";

export type AskOptions = Pick<ModelRequest, "maxTokens" | "format">;

const ATTEMPT_TOKENS = 200;

async function send(
  outer: RunContext,
  input: Input,
  options: AskOptions,
  earlier: Message[] = [],
): Promise<ReviewedReply> {
  const conversation = new Conversation(outer.conversation.states);
  conversation.messages = [
    ...outer.conversation.messages.filter(({ role }) => role === "system"),
    ...earlier,
    userMessage(input),
  ];
  const context: RunContext = { ...outer, conversation, isMuted: true };
  const reply = await takeStep(context, { messages: conversation.messages, tools: [], think: false, ...options });
  if (reply.retry !== undefined) throw new AgentError("model_failed", `A plugin sent the reply back: ${reply.retry}`);
  return reply;
}

export async function ask(context: RunContext, input: Input, options: AskOptions): Promise<string> {
  const reply = await send(context, input, options);
  if (reply.isCut) throw answerCut(reply);
  if (!reply.text.trim()) throw new AgentError("model_failed", `${context.model.name} gave only empty replies.`);
  return trimAnswer(reply.text);
}

/** One text under a grammar. It is empty if the model runs on. `earlier` are turns that go before the question. */
export async function askFor(
  context: RunContext,
  input: Input,
  key: string,
  maxTokens: number,
  earlier?: Message[],
): Promise<string> {
  const format: JsonObject = { type: "object", properties: { [key]: { type: "string" } }, required: [key] };
  const data = parseJson((await send(context, input, { format, maxTokens }, earlier)).text);
  return isObject(data) && typeof data[key] === "string" ? data[key].trim() : "";
}

/** Kana comes first, since Japanese has Han characters too. */
const SCRIPTS = {
  Japanese: /\p{sc=Hiragana}/u,
  Korean: /\p{sc=Hangul}/u,
  Chinese: /\p{sc=Han}/u,
  Thai: /\p{sc=Thai}/u,
};

/** After an order in English, a small model answers in English unless the language is named. Some scripts tell it. */
function languageOf(question: string): string {
  const isMostlyLatin = question.replace(/[^a-z]/gi, "").length > question.length / 2;
  const named = !isMostlyLatin && Object.entries(SCRIPTS).find(([, script]) => script.test(question))?.[0];
  return named || "the language of the question";
}

/** Tries for the answer. Gives nothing if the model says that it is not there. */
export async function attempt(
  context: RunContext,
  attachments: Attachment[],
  question: string,
): Promise<{ draft?: string } | undefined> {
  const prompt = `Answer this from the input above, in ${languageOf(question)}. ${ATTEMPT_ORDER}\n${question}`;
  const maxTokens = Math.min(ATTEMPT_TOKENS, context.settings.maxTokens ?? Infinity);
  return readAttempt(await send(context, { prompt, attachments }, { maxTokens, format: ATTEMPT_FORM }));
}
