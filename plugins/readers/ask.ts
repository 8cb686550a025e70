// What the readers ask the model.
import { type Attachment, type CompletionRequest, type Context, isObject, parseJson, progressText } from "#plugin-api";
import { ATTEMPT_FORM, ATTEMPT_ORDER, readAttempt } from "../lib/attempt.ts";

const ATTEMPT_TOKENS = 200;
const SYNONYM_TOKENS = 60;

/** A text of the reader's own, which needs no name. */
export const asAttachments = (text: string): Attachment[] => [{ name: "stdin", text }];

export const reportProgress = (ctx: Context, what: string, done: number, total: number, started: number): void =>
  ctx.progress(progressText(what, done, total, started), done, total);

/** One text under a grammar. It is empty if the model runs on. */
export async function askFor(ctx: Context, key: string, request: CompletionRequest): Promise<string> {
  const format = { type: "object", properties: { [key]: { type: "string" } }, required: [key] };
  const data = parseJson((await ctx.complete({ ...request, format })).text);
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

/** Tries for the answer. Gives nothing if the model says that it is not in the text. */
export async function attempt(ctx: Context, text: string, question: string): Promise<{ draft?: string } | undefined> {
  const prompt = `Answer this from the input above, in ${languageOf(question)}. ${ATTEMPT_ORDER}\n${question}`;
  return readAttempt(
    await ctx.complete({ prompt, attachments: asAttachments(text), maxTokens: ATTEMPT_TOKENS, format: ATTEMPT_FORM }),
  );
}

export function synonymsFor(ctx: Context, question: string): Promise<string> {
  const prompt = `A search with the words of this question has not found the answer: ${question}\nGive up to 8 other words that the passage with the answer may have, such as synonyms, as {"words":"…"}.`;
  return askFor(ctx, "words", { prompt, maxTokens: SYNONYM_TOKENS });
}
