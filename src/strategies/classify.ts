// What a prompt needs is the model's to say. Each of these short questions is asked only where it decides something, and at most once a run.
import { isObject, parseJson } from "../base/json.ts";
import { oneLine, shorten } from "../base/text.ts";
import { WEIGHED_CANDIDATES } from "../core/confidence.ts";
import { askAside } from "../core/generate.ts";
import type { Message } from "../core/messages.ts";
import type { WeighedToken } from "../core/model.ts";
import type { Need } from "../core/plugin.ts";
import type { Scope } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { beforeModel } from "../core/step.ts";
import { AFTER_CHANGE, AFTER_READS, OF_CALL, type Purpose, QUESTIONS, type Question } from "./classify-examples.ts";

export interface Task {
  scope?: Scope;
  need?: Need;
  /** A job with tools, as the model puts it in plain English. */
  paraphrase?: string;
}

/** A more thorough scope that is this likely is taken in place of the likeliest. */
const FAIR_CHANCE = 0.4;
/** Below this, a need is not taken to be known. */
const SURE = 0.6;
/** If the prompt probably needs no write, treat it as a read, since a read is harmless. */
const SURE_OF_NO_CHANGE = 0.8;
const LONGEST_PROMPT = 600;
/** A paraphrase of a longer prompt would leave something out. */
const LONGEST_PARAPHRASED = 160;
const LONGEST_RESULT = 160;
const REPLY_TOKENS = 100;
/** A small model knows what "Bob is 31 now" needs only once it has said it as an order. The key sorts first, as some servers do. */
const PARAPHRASE = { means: { type: "string", pattern: String.raw`^[^"\\\t\r\n]{1,160}$` } };

/** The examples are earlier turns, since a model then writes the choices' words of its own accord. */
function messagesFor({ setting, choices }: Question, prompt: string): Message[] {
  const all = Object.values(choices);
  const examples = all
    .flatMap(([words, texts]) => texts.split("|").map((text, turn) => ({ words, text, turn })))
    .sort((a, b) => a.turn - b.turn);
  const shown = shorten(prompt, LONGEST_PROMPT, LONGEST_PROMPT / 2);
  return [
    { role: "system", text: `${setting} The choices: ${all.map(([words]) => words).join(", ")}.` },
    ...examples.flatMap(({ words, text }): Message[] => {
      const [request, paraphrase] = text.split(" → ");
      return [
        { role: "user", text: `Request: ${request}` },
        { role: "assistant", text: `{${paraphrase ? `"means": "${paraphrase}", ` : ""}"needs": "${words}"}` },
      ];
    }),
    { role: "user", text: `Request: ${shown}` },
  ];
}

/** How likely the model found each choice, by the token with which it began its own. */
function sharesOf(tokens: WeighedToken[], chosen: string, all: string[]): number[] {
  const begins = (words: string, { token }: { token: string }): boolean =>
    /\p{L}{2}/u.test(token) && words.startsWith(token);
  const first = tokens.findLast((token) => begins(chosen, token));
  return all.map((words) =>
    first
      ? [first, ...first.alternatives].reduce((sum, token) => sum + (begins(words, token) ? token.probability : 0), 0)
      : Number(words === chosen),
  );
}

/** The place of the model's choice, and how likely it found each. Gives nothing if it makes none. */
async function choose(
  context: RunContext,
  question: Question,
  given: string,
): Promise<{ at: number; shares: number[]; paraphrase?: string } | undefined> {
  // What a plugin keeps from the model stays out of this request too.
  const hooked = await beforeModel(context, { messages: [{ role: "user", text: given }], tools: [], isAside: true });
  const prompt = hooked.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const all = Object.values(question.choices).map(([words]) => words);
  const properties = { ...(question === QUESTIONS.tools && PARAPHRASE), needs: { enum: all } };
  const format = { type: "object", properties, required: Object.keys(properties) };
  const request = {
    messages: messagesFor(question, prompt),
    format,
    maxTokens: REPLY_TOKENS,
    logprobs: WEIGHED_CANDIDATES,
  };
  const reply = await askAside(context, request);
  const data = parseJson(reply?.text ?? "");
  const chosen = all.find((words) => isObject(data) && data.needs === words);
  if (!chosen) return undefined;
  const paraphrase =
    isObject(data) && typeof data.means === "string" && given.length <= LONGEST_PARAPHRASED ? data.means : undefined;
  return { at: all.indexOf(chosen), shares: sharesOf(reply?.tokens ?? [], chosen, all), paraphrase };
}

async function ask(context: RunContext, question: Question, prompt: string): Promise<Task> {
  const choice = await choose(context, question, prompt);
  if (!choice) return {};
  const { at, shares, paraphrase } = choice;
  const names = Object.keys(question.choices);
  if (!question.choices.change)
    return { scope: names.find((_, place) => place === at || (shares[place] ?? 0) >= FAIR_CHANCE) as Scope };
  if ((shares[at] ?? 0) >= SURE) return { need: names[at] as Need, paraphrase };
  const [ofGeneral = 0, ofLook = 0] = shares;
  return ofGeneral + ofLook >= SURE_OF_NO_CHANGE ? { need: "look", paraphrase } : { paraphrase };
}

/** It lacks the answer if the model cannot say. The caller then takes the way that loses nothing. */
export async function taskOf(context: RunContext, about: keyof typeof QUESTIONS, prompt: string): Promise<Task> {
  const { run, settings } = context;
  if (settings.isDryRun || !prompt.trim()) return {};
  const question = QUESTIONS[about];
  if (!question.choices.change) return run.once("scope", () => ask(context, question, prompt));
  // The records of a batch may each have a prompt of their own, and the first one's need is not theirs.
  const first = await run.once("need", async () => ({ prompt, task: await ask(context, question, prompt) }));
  return first.prompt === prompt ? first.task : {};
}

async function choiceOf(context: RunContext, question: Question, given: string): Promise<string | undefined> {
  const choice = await choose(context, question, given);
  return choice && Object.keys(question.choices)[choice.at];
}

/** A later turn of a chat means what the earlier ones make it mean, and the prompts of a batch may differ in their need. */
export const standsAlone = ({ conversation: { messages, prompt }, run }: RunContext, hasMaterial: boolean): boolean =>
  messages.find(({ role }) => role !== "system") === prompt && (hasMaterial || run.options.line === undefined);

export const requestOf = ({ conversation }: RunContext): string =>
  conversation.instruction || (conversation.prompt?.text ?? "");

/** Gives nothing if the model cannot say. */
export const purposeOf = (context: RunContext, request = requestOf(context)): Promise<Purpose | undefined> =>
  context.run.once(
    `purpose ${request}`,
    async () => (await choiceOf(context, OF_CALL, request)) as Purpose | undefined,
  );

/** Whether the reply gives up, leaves the job to the user, claims a change that was not made, or passes over a change's failure that came as plain text. */
export async function leavesJobOpen(context: RunContext, reply: string): Promise<boolean> {
  const { run, conversation } = context;
  if (hasOnlyRead(context) && (await purposeOf(context)) === "action") return true;
  const last = run.calls.findLast(({ change }) => change);
  const result = conversation.sent.findLast((message) => message.role === "tool" && message.callId === last?.id);
  const shown = last ? `\nResult: ${shorten(oneLine(result?.text), LONGEST_RESULT)}` : "";
  const said = await choiceOf(
    context,
    last ? AFTER_CHANGE : AFTER_READS,
    `${requestOf(context)}${shown}\nReply: ${reply}`,
  );
  return said === "open";
}

/** A tool that only seems to read by its name may have changed something. */
export const hasOnlyRead = ({ run }: RunContext): boolean =>
  run.calls.every(({ effect, status }) => effect === "read" || status !== "ok");

/** Whether a call that the model has only written out is for making, and not what the user wants to see. */
export const wantsCall = async (context: RunContext): Promise<boolean> =>
  context.run.calls.some(({ caller }) => !caller) || (await purposeOf(context)) !== "sample";
