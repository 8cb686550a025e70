import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { looseName } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { catalogue, notesOf, summaryOf } from "./catalogue.ts";
import { hasFailed, holdsLead, madeChanges } from "./history.ts";
import { ANSWER } from "./transcript.ts";
import { stemsOf } from "./words.ts";

/** A plain word first. Left free, a small model copies a tool's name here, and has then thought of nothing. */
const STEP = String.raw`^[A-Za-z][a-z]{0,23} [^"\\\n]{1,110}$`;
const CHOICE_TOKENS = 100;
const MOST_RIVALS = 3;

export type Ask = (messages: Message[], format?: JsonObject, maxTokens?: number) => Promise<ModelReply>;

export interface Choice {
  /** What the model means to do, in its own words. */
  text: string;
  tool: Tool;
}

/** These say that a read is wanted, and not which. */
const VAGUE = stemsOf("check verify look find open that this with from");

/**
 * A model that wants a tool which is not there is pushed by the grammar to any name that starts alike. Then its own
 * words have nothing in common with the tool, and these are the tools that they do speak of.
 */
function rivalsOf({ text, tool }: Choice, open: Tool[], all: Tool[]): Tool[] {
  // It wanted to finish, and was not let. Then its words describe no tool.
  if (/\b(finish|nothing)\W*$/i.test(text)) return [];
  const summaries = all.map((one) => stemsOf(summaryOf(one, all)));
  const isCommon = (stem: string): boolean =>
    summaries.filter((stems) => stems.has(stem)).length > Math.max(3, all.length / 3);
  const said = new Set([...stemsOf(text).difference(VAGUE)].filter((stem) => !isCommon(stem)));
  const shared = (one: Tool, more = ""): number =>
    stemsOf(`${one.name} ${summaryOf(one, all)} ${more}`).intersection(said).size;
  if (shared(tool) > 0) return [];
  return open
    .filter((rival) => rival !== tool)
    .map((rival) => ({ rival, words: 2 * shared(rival) || shared(rival, Object.values(notesOf(rival)).join(" ")) }))
    .filter(({ words }) => words > 0)
    .sort((a, b) => b.words - a.words)
    .slice(0, MOST_RIVALS)
    .map(({ rival }) => rival);
}

/**
 * With its work done, a model that is asked for a step makes one up. A tool that neither the task nor an error speaks of
 * is such a step, provided that the task did speak of the last one, and so is in the tools' language.
 */
export function isUncalledFor({ tool }: Choice, request: ModelRequest): boolean {
  const { messages, tools, instruction = "" } = request;
  const last = messages.at(-1);
  if (last?.role !== "tool" || hasFailed(last) || stemsOf(last.name).isDisjointFrom(stemsOf(instruction))) return false;
  const said = stemsOf([instruction, ...messages.filter(hasFailed).map(({ text }) => text)].join(" "));
  if (last.callId === madeChanges(request).at(-1)?.id) return stemsOf(tool.name).isDisjointFrom(said);
  // After a read there is mostly more to do, so any word of the tool's will serve.
  if (request.seeksFact || tool.name === last.name || (isRead(tool) && holdsLead(last))) return false;
  const about = `${tool.name} ${summaryOf(tool, tools)} ${Object.values(notesOf(tool)).join(" ")}`;
  return stemsOf(about).difference(VAGUE).isDisjointFrom(said);
}

const isRead = ({ annotations }: Tool): boolean => annotations.readOnlyHint === true;

/** Has the model pick one of the `open` tools. Gives nothing if it would answer. */
export async function choose(
  ask: Ask,
  steps: Message[],
  {
    all,
    open,
    mayAnswer,
    refused,
    task = "",
  }: { all: Tool[]; open: Tool[]; mayAnswer: boolean; refused?: Tool; task?: string },
): Promise<Choice | undefined> {
  const names = open.map(({ name }) => name);
  const properties = {
    next: { type: "string", pattern: STEP },
    tool: { enum: mayAnswer ? [...names, ANSWER] : names },
  };
  const format = { type: "object", properties, required: ["next", "tool"] };
  // The grammar alone would only push the model's old wish onto another name.
  const limits = [
    refused && `Not ${refused.name}: that is of no use now.${mayAnswer ? ` If the task is done, pick ${ANSWER}.` : ""}`,
    open.length < all.length - 1 && open.length <= 2 * MOST_RIVALS
      ? `Pick one of: ${properties.tool.enum.join(", ")}.`
      : !mayAnswer && open.every(isRead) && !all.every(isRead) && "This step may only look something up.",
  ].filter(Boolean);
  const narrowing: Message[] = limits.length > 0 ? [{ role: "user", text: limits.join(" ") }] : [];
  const reply = parseJson((await ask([...steps, ...narrowing], format, CHOICE_TOKENS)).text);
  const tool = isObject(reply) ? open.find(({ name }) => name === reply.tool) : undefined;
  if (!tool) return undefined;
  const text = String((reply as JsonObject).next ?? "").trim();
  // A model that insists on the tool's name gets it past the grammar as one word, and nonsense after it.
  // The task then says better what the call is for.
  const isName = /[_.-]/.test(tool.name) && text.split(" ")[0]?.toLowerCase() === looseName(tool.name);
  if (isName) return { text: task, tool };
  const choice = { text, tool };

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
