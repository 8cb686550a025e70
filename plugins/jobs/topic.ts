import type { Context } from "#plugin-api";
import { wordsOfName } from "./tool-kinds.ts";

const TOPICS = ["general", "personal", "live", "action"] as const;
const LONGEST_PROMPT = 600;

export type Topic = (typeof TOPICS)[number];

/** It shows no tool, since a small model that sees one uses it. */
const QUESTION = `Say what the last request is about.
general: facts that are in any encyclopedia, or translating, rewording or writing a text.
personal: the user's own files, records, plans or accounts.
live: prices, weather, news or the time.
action: something outside this chat must be changed, sent or done.

"When is the dentist visit?" is personal.
"Reword this: we are late" is general.
"Send the newest invoice to billing" is action.
"What is a mortgage?" is general.
"Which order came in last?" is personal.
"Write a slogan for a bakery" is general.`;

const SCHEMA = { type: "object", properties: { about: { enum: TOPICS } }, required: ["about"] };

/** Asks the model whether a prompt needs more than the model knows. */
export async function topicOf(prompt: string, ctx: Context): Promise<Topic | undefined> {
  // What follows an instruction and a colon is a text to work on, whatever it asks for.
  const request = prompt.replace(/^((?:[^\s:.?]+ ){2,8}[^\s:]+): .*/s, "$1: …").slice(0, LONGEST_PROMPT);
  const asked = `${QUESTION}\n\nThe request: ${JSON.stringify(request)}`;
  // Without a verdict the model keeps its tools, and a fault of its server shows in the next request.
  const data = await ctx
    .generate<{ about: Topic } | undefined>({ prompt: asked, schema: SCHEMA, maxTokens: 40 })
    .catch(() => undefined);
  return data?.about;
}

/** A model may take a prompt for a general one, and notice only as it answers that it is not. */
export const ownsToNoAccess = (answer: string): boolean =>
  /^.{0,120}\bI\b[^.]{0,30}(not|n['’]t|\bno) (have )?([\w-]+ )?access\b/is.test(answer);

/** Whether the prompt has the word that a tool's name ends in, which is mostly the thing that it works on. */
export function speaksOfTool(prompt: string, { tools }: Context): boolean {
  const singular = (word: string): string => word.replace(/s$/, "");
  const words = new Set(
    prompt
      .toLowerCase()
      .match(/\p{L}{3,}/gu)
      ?.map(singular),
  );
  return tools.some((tool) => !tool.onDemand && words.has(singular(wordsOfName(tool).at(-1) ?? "")));
}
