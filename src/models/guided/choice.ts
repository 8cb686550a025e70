import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { catalogue, summaryOf } from "./catalogue.ts";
import { hasFailed, madeChanges } from "./history.ts";
import { ANSWER } from "./transcript.ts";

const LONGEST_STEP = 120;
const CHOICE_TOKENS = 100;
const MOST_RIVALS = 3;
const STEM_LETTERS = 5;

export type Ask = (messages: Message[], format: JsonObject, maxTokens?: number) => Promise<ModelReply>;

export interface Choice {
  /** What the model means to do, in its own words. */
  text: string;
  tool: Tool;
}

const stemsOf = (text: string): Set<string> =>
  new Set(
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/\p{L}{4,}/gu)
      ?.map((word) => word.replace(/s$/, "").slice(0, STEM_LETTERS)),
  );

/**
 * A model that wants a tool which is not there is pushed by the grammar to any name that starts alike. Then its own
 * words have nothing in common with the tool, and these are the tools that they do speak of.
 */
function rivalsOf({ text, tool }: Choice, open: Tool[], all: Tool[]): Tool[] {
  const said = stemsOf(text);
  const shared = (one: Tool): number => stemsOf(`${one.name} ${summaryOf(one, all)}`).intersection(said).size;
  if (shared(tool) > 0) return [];
  return open
    .map((rival) => ({ rival, words: shared(rival) }))
    .filter(({ words }) => words > 0)
    .sort((a, b) => b.words - a.words)
    .slice(0, MOST_RIVALS)
    .map(({ rival }) => rival);
}

/**
 * After a change, a model that is asked for a step makes one up. A tool that neither the task nor an error speaks of is
 * such a step, provided that the task did speak of the change, and so is in the tools' language.
 */
export function isUncalledFor({ tool }: Choice, request: ModelRequest): boolean {
  const { messages, instruction = "" } = request;
  const [last, change] = [messages.at(-1), madeChanges(request).at(-1)];
  if (last?.role !== "tool" || last.callId !== change?.id) return false;
  const said = stemsOf([instruction, ...messages.filter(hasFailed).map(({ text }) => text)].join(" "));
  return !stemsOf(change.name).isDisjointFrom(stemsOf(instruction)) && stemsOf(tool.name).isDisjointFrom(said);
}

/** Has the model pick one of the `open` tools. Gives nothing if it would answer. */
export async function choose(
  ask: Ask,
  steps: Message[],
  { all, open, mayAnswer }: { all: Tool[]; open: Tool[]; mayAnswer: boolean },
): Promise<Choice | undefined> {
  const names = open.map(({ name }) => name);
  const properties = {
    next: { type: "string", maxLength: LONGEST_STEP },
    tool: { enum: mayAnswer ? [...names, ANSWER] : names },
  };
  const format = { type: "object", properties, required: ["next", "tool"] };
  const narrowing: Message[] =
    open.length < all.length - 1 && open.length <= 2 * MOST_RIVALS
      ? [{ role: "user", text: `Pick one of: ${properties.tool.enum.join(", ")}.` }]
      : [];
  const reply = parseJson((await ask([...steps, ...narrowing], format, CHOICE_TOKENS)).text);
  const tool = isObject(reply) ? open.find(({ name }) => name === reply.tool) : undefined;
  if (!tool) return undefined;
  const choice = { text: String((reply as JsonObject).next ?? "").trim(), tool };

  const rivals = rivalsOf(choice, open, all);
  if (rivals.length === 0) return choice;
  const shortlist = [...rivals, tool].map((one) => ({ ...one, isNameOnly: false }));
  const question = `${catalogue(shortlist, all)}\n\nWhich of these tools does this: ${choice.text}`;
  const second = await ask(
    [...steps, { role: "user", text: question }],
    { type: "object", properties: { tool: { enum: shortlist.map(({ name }) => name) } }, required: ["tool"] },
    CHOICE_TOKENS,
  );
  const picked = parseJson(second.text);
  return { ...choice, tool: rivals.find(({ name }) => isObject(picked) && name === picked.tool) ?? tool };
}
