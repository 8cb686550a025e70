// The multiple-choice questions that the model is asked about a prompt, with their few-shot examples.
import type { Need } from "../core/plugin.ts";
import type { Scope } from "../core/reader.ts";

/** What a request is after, where the model has replied with no call or has only written one out. */
export type Purpose = "result" | "action" | "sample" | "text";

/** A choice's words, which start unlike any other's, and its examples, with a bar between each two. An example's paraphrase follows an arrow. */
type Choice = [words: string, examples: string];

export interface Question {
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

export const OF_CALL: Question = {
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

export const AFTER_CHANGE: Question = {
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

export const AFTER_READS: Question = {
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

export const QUESTIONS: Record<"text" | "rows" | "tools" | "toolsAndText", Question> = {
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
