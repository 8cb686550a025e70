// What a prompt needs is the model's to say. It is asked one short question, at most once a run.
import { isObject, parseJson } from "../base/json.ts";
import { askAside } from "./generate.ts";
import type { Message } from "./messages.ts";
import type { WeighedToken } from "./model.ts";
import type { RunContext } from "./run-context.ts";
import { beforeModel } from "./step.ts";

/** How a long input must be read. */
export type Scope = "rewrite" | "every" | "figure" | "overview" | "fact";
/** What a job with tools takes. */
export type Need = "change" | "look" | "general";

export interface Task {
  scope?: Scope;
  need?: Need;
}

export interface TaskMemory {
  asked?: Promise<Task>;
}

/** A choice's words, which start unlike any other's, and its examples, with a bar between each two. */
type Choice = [words: string, examples: string];

interface Question {
  setting: string;
  /** A scope comes before those that read less. */
  choices: { [Answer in Scope | Need]?: Choice };
}

const rewrite: Choice = [
  "rewritten copy of the whole text",
  "put this into Spanish|Bitte korrigieren|could you fix the mistakes?|as a table, please",
];
const every: Choice = [
  "list of items",
  "what tools will I need?|find the names of places|Welche Fehler gibt es?|what am I supposed to do?",
];
const fact: Choice = [
  "single fact",
  "when does the shop open?|quel est le code postal|Welche Firma baute den Turm?|I need the serial number|why did she resign?|is parking included?|他在哪里出生？",
];
const figure: Choice = ["count, total or ranking", "sum per week|¿quién vendió más?|how many were sent back?"];
const overview = (examples: string): Choice => ["summary or opinion", `in short?|${examples}`];
const ofText = overview("what do you think of it|c'est quoi, en gros ?");
const ofRows = overview("what happened, and is anything wrong?|Gibt es Probleme?|what is the matter with it");
const general: Choice = [
  "answer from general knowledge",
  "write a limerick|how do I rename a column in SQL?|Was ist ein Vulkan?",
];
const look: Choice = [
  "read the user's data",
  "what did I note about the car?|combien de clients avons-nous ?|list the invoices",
];
const change: Choice = [
  "change the user's data",
  "the title in book.md is wrong, it is Dune|Lösch die alte Sicherung|Find the rent in lease.md and save it to costs.txt",
];

const QUESTIONS: Record<"text" | "rows" | "tools", Question> = {
  // Offered a calculation on prose, a small model takes every date or price for one.
  text: {
    setting: "A user hands over a long document, with a request. Say what kind of reply the request needs.",
    choices: { rewrite, every, overview: ofText, fact },
  },
  rows: {
    setting: "A user hands over a long table or log, with a request. Say what kind of reply the request needs.",
    choices: { rewrite, figure, every, overview: ofRows, fact },
  },
  tools: {
    setting:
      "An assistant can read and change a user's files, databases and repositories. Say what the user's message needs.",
    choices: { general, look, change },
  },
};

/** A more thorough scope that is this likely is taken in place of the likeliest. */
const FAIR_CHANCE = 0.4;
/** Below this, a need is not taken to be known. */
const SURE = 0.6;
/** A job that may be general and is hardly a change loses nothing by a look. */
const SURE_OF_NO_CHANGE = 0.8;
const LONGEST_PROMPT = 600;
const REPLY_TOKENS = 24;
const WEIGHED_CANDIDATES = 10;

/** The examples are earlier turns, since a model then writes the choices' words of its own accord. */
function messagesFor({ setting, choices }: Question, prompt: string): Message[] {
  const all = Object.values(choices);
  const examples = all
    .flatMap(([words, texts]) => texts.split("|").map((text, turn) => ({ words, text, turn })))
    .sort((a, b) => a.turn - b.turn);
  const half = LONGEST_PROMPT / 2;
  const shown =
    prompt.length > LONGEST_PROMPT ? `${prompt.slice(0, half)} … ${prompt.slice(-half)}`.toWellFormed() : prompt;
  return [
    { role: "system", text: `${setting} The choices: ${all.map(([words]) => words).join(", ")}.` },
    ...examples.flatMap(({ words, text }): Message[] => [
      { role: "user", text: `Request: ${text}` },
      { role: "assistant", text: `{"needs": "${words}"}` },
    ]),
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

async function ask(context: RunContext, question: Question, given: string): Promise<Task> {
  // What a plugin keeps from the model stays out of this request too.
  const hooked = await beforeModel(context, { messages: [{ role: "user", text: given }], tools: [] });
  const prompt = hooked.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const all = Object.values(question.choices).map(([words]) => words);
  const format = { type: "object", properties: { needs: { enum: all } }, required: ["needs"] };
  const request = {
    messages: messagesFor(question, prompt),
    format,
    maxTokens: REPLY_TOKENS,
    logprobs: WEIGHED_CANDIDATES,
  };
  const reply = await askAside(context, request);
  const data = parseJson(reply?.text ?? "");
  const chosen = all.find((words) => isObject(data) && data.needs === words);
  if (!chosen) return {};
  const shares = sharesOf(reply?.tokens ?? [], chosen, all);
  const names = Object.keys(question.choices);
  const at = all.indexOf(chosen);
  if (question !== QUESTIONS.tools)
    return { scope: names.find((_, place) => place === at || (shares[place] ?? 0) >= FAIR_CHANCE) as Scope };
  if ((shares[at] ?? 0) >= SURE) return { need: names[at] as Need };
  const [ofGeneral = 0, ofLook = 0] = shares;
  return ofGeneral + ofLook >= SURE_OF_NO_CHANGE ? { need: "look" } : {};
}

/** It lacks the answer if the model cannot say, or has had another question. The caller then takes the way that loses nothing. */
export async function taskOf(context: RunContext, about: keyof typeof QUESTIONS, prompt: string): Promise<Task> {
  const { run, settings } = context;
  if (settings.isDryRun || !prompt.trim()) return {};
  run.task.asked ??= ask(context, QUESTIONS[about], prompt);
  return run.task.asked;
}
