// What a prompt needs is the model's to say. Each of these short questions is asked only where it decides something, and at most once a run.
import { isObject, parseJson } from "../base/json.ts";
import { oneLine, shorten } from "../base/text.ts";
import { WEIGHED_CANDIDATES } from "./confidence.ts";
import { askAside } from "./generate.ts";
import type { Message } from "./messages.ts";
import type { WeighedToken } from "./model.ts";
import type { RunContext } from "./run-context.ts";
import { beforeModel } from "./step.ts";

/** How a long input must be read. */
export type Scope = "rewrite" | "every" | "figure" | "overview" | "fact";
/** What a job with tools takes. */
export type Need = "change" | "look" | "general";

/** What a request is after, where the model has replied with no call or has only written one out. */
export type Purpose = "result" | "action" | "sample" | "text";

export interface Task {
  scope?: Scope;
  need?: Need;
  /** A job with tools, as the model puts it in plain English. */
  wish?: string;
}

/** A choice's words, which start unlike any other's, and its examples, with a bar between each two. What an example wants follows an arrow. */
type Choice = [words: string, examples: string];

interface Question {
  setting: string;
  /** A scope comes before those that read less. */
  choices: { [Answer in Scope | Need | Purpose | "closed" | "open"]?: Choice };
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
  `write a limerick → Write a limerick.|how do I rename a column in SQL? → Explain how to rename a column in SQL.|\
Was ist ein Vulkan? → What is a volcano?|correct this: she go home → Correct the sentence 'she go home'.`,
];
const look: Choice = [
  "only read the user's data",
  `what did I note about the car? → What did I note about the car?|I need Ana's address → What is Ana's address?|\
combien de factures sont en retard ? → How many invoices are overdue?|list the invoices → List the invoices.`,
];
const change: Choice = [
  "change the user's data",
  `Read lease.md and put the rent in costs.txt → Write the rent from lease.md to costs.txt.|\
Schreib Eier auf die Liste → Add 'Eier' to the list.|flat 2 costs 900 now (flats.csv) → Set the price of flat 2 to 900 in flats.csv.|\
sube el volumen a 7 en audio.cfg → Set the volume to 7 in audio.cfg.|we got a new tenant, Lu → Add Lu as a tenant.|\
look at a.md, then call it b.md → Rename a.md to b.md.`,
];

const ofInput: Choice = [
  "work on the attached text alone",
  "sum it up|Bitte korrigieren|is this spam?|what does this error mean|pull out the dates|when does the shop open?|tag it",
];
const withData: Choice = [
  "look up other data too",
  "which of these are already in my calendar?|does it agree with the contract?|Hat dieser Kunde schon bezahlt?|compare it with last week's notes|do we have an order for this?",
];
const intoData: Choice = [
  "change the user's data",
  "save a summary in my notes|trag sie in die Datenbank ein|Schreib das auf die Liste|add these to the list|commit with this message",
];

const OF_CALL: Question = {
  setting: "A user writes to an assistant that has tools, such as book_room. Say what the request needs.",
  choices: {
    result: [
      "live or private data, looked up",
      "what time is it in Oslo?|qui a la salle 4 ?|7312*86|what does ticket 12 say?|open example.org and tell me the price|Wie viele Stühle haben wir?",
    ],
    action: [
      "something done or changed",
      "Storniere die Buchung 7|room 2 is free again|heating off|note that Ana is on leave|Restart Main Pump|tell Jo that I'm here",
    ],
    text: [
      "writing or general knowledge",
      "write a limerick|how high is the Eiffel Tower?|sum this up|how do you say cat in Dutch?|Wann fiel die Berliner Mauer?|make up a riddle about owls|what does SUMIF do?",
    ],
    sample: [
      "example call of a tool",
      "show me a sample call of book_room|write the call that cancels booking 7, but don't run it|à quoi sert list_rooms ?|what functions can you use?",
    ],
  },
};

const AFTER_CHANGE: Question = {
  setting: "An assistant has replied to a request. Say how the request stands.",
  choices: {
    closed: [
      "nothing, it is answered or done",
      `start the pump\nResult: {"data": {"success": [{"name": "Well Pump", "id": "unit.well"}], "failed": []}}\nReply: The Well Pump has been switched on.|\
when is the train? see rail.example\nResult: Departure 9:40\nReply: It leaves at 9:40.|heating off\nResult: ok\nReply: The command was executed. Anything else?`,
    ],
    open: [
      "more work, it is not done",
      `cancel booking 7\nResult: Page opened\nReply: I have opened the list of bookings.|\
room 2 costs 90 now\nResult: Could not write: wrong type\nReply: The price is now 90.|\
who has room 4, and since when?\nResult: Ana\nReply: Ana has it. I am unable to tell since when.`,
    ],
  },
};

const AFTER_READS: Question = {
  setting: "An assistant has replied to a request. Say what is still needed after its reply.",
  choices: {
    closed: [
      "nothing, it is answered or done",
      `when is the train?\nReply: It leaves at 9:40.|is room 4 booked?\nReply: No, there is no booking for room 4.|\
Wie viele Stühle haben wir?\nReply: Wir haben 12 Stühle.`,
    ],
    open: [
      "more work, it is not done",
      `who has room 4, and since when?\nReply: Ana has it. I am unable to tell since when.|\
what does the ticket say?\nReply: You can use get_ticket to read it.`,
    ],
  },
};

const QUESTIONS: Record<"text" | "rows" | "tools" | "toolsAndText", Question> = {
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
      "An assistant can read and change a user's files, databases and repositories. Say in short English what the user wants, and then what that needs.",
    choices: { general, look, change },
  },
  toolsAndText: {
    setting:
      "A user attaches a text, with a request. An assistant can also read and change the user's files, databases and repositories. Say what the request needs.",
    choices: { general: ofInput, look: withData, change: intoData },
  },
};

/** A more thorough scope that is this likely is taken in place of the likeliest. */
const FAIR_CHANCE = 0.4;
/** Below this, a need is not taken to be known. */
const SURE = 0.6;
/** A job that may be general and is hardly a change loses nothing by a look. */
const SURE_OF_NO_CHANGE = 0.8;
const LONGEST_PROMPT = 600;
/** Of a longer prompt, the model's own words would leave something out. */
const LONGEST_PUT = 160;
const LONGEST_RESULT = 160;
const REPLY_TOKENS = 100;
/** A small model knows what "Bob is 31 now" needs only once it has said it as an order. The key sorts first, as some servers do. */
const WISH = { means: { type: "string", pattern: String.raw`^[^"\\\t\r\n]{1,160}$` } };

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
      const [request, wish] = text.split(" → ");
      return [
        { role: "user", text: `Request: ${request}` },
        { role: "assistant", text: `{${wish ? `"means": "${wish}", ` : ""}"needs": "${words}"}` },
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
): Promise<{ at: number; shares: number[]; wish?: string } | undefined> {
  // What a plugin keeps from the model stays out of this request too.
  const hooked = await beforeModel(context, { messages: [{ role: "user", text: given }], tools: [] });
  const prompt = hooked.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const all = Object.values(question.choices).map(([words]) => words);
  const properties = { ...(question === QUESTIONS.tools && WISH), needs: { enum: all } };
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
  const wish = isObject(data) && typeof data.means === "string" && given.length <= LONGEST_PUT ? data.means : undefined;
  return { at: all.indexOf(chosen), shares: sharesOf(reply?.tokens ?? [], chosen, all), wish };
}

async function ask(context: RunContext, question: Question, prompt: string): Promise<Task> {
  const choice = await choose(context, question, prompt);
  if (!choice) return {};
  const { at, shares, wish } = choice;
  const names = Object.keys(question.choices);
  if (!question.choices.change)
    return { scope: names.find((_, place) => place === at || (shares[place] ?? 0) >= FAIR_CHANCE) as Scope };
  if ((shares[at] ?? 0) >= SURE) return { need: names[at] as Need, wish };
  const [ofGeneral = 0, ofLook = 0] = shares;
  return ofGeneral + ofLook >= SURE_OF_NO_CHANGE ? { need: "look", wish } : { wish };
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

/** A question in the midst of a step. */
async function chooseInStep(context: RunContext, question: Question, given: string): Promise<string | undefined> {
  const choice = await choose(context, question, given);
  // Guards judge a call by the last request that they saw, which must be the step's and not this question.
  const { messages, prompt, offered } = context.conversation;
  if (prompt && offered.length > 0) await beforeModel(context, { messages, tools: context.toolbox.offered });
  return choice && Object.keys(question.choices)[choice.at];
}

export const requestOf = ({ conversation }: RunContext): string =>
  conversation.instruction || (conversation.prompt?.text ?? "");

/** Gives nothing if the model cannot say. */
export const purposeOf = (context: RunContext, request = requestOf(context)): Promise<Purpose | undefined> =>
  context.run.once(
    `purpose ${request}`,
    async () => (await chooseInStep(context, OF_CALL, request)) as Purpose | undefined,
  );

/** Whether the reply gives up, leaves the job to the user, claims a change that was not made, or passes over a change's failure that came as plain text. */
export async function leavesJobOpen(context: RunContext, reply: string): Promise<boolean> {
  const { run, conversation } = context;
  if (hasOnlyRead(context) && (await purposeOf(context)) === "action") return true;
  const last = run.calls.findLast(({ change }) => change);
  const result = conversation.sent.findLast((message) => message.role === "tool" && message.callId === last?.id);
  const shown = last ? `\nResult: ${shorten(oneLine(result?.text), LONGEST_RESULT)}` : "";
  const said = await chooseInStep(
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
