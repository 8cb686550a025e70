// The two forms of a step: which tool, and with which arguments.
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { looseName, wordsOf } from "../base/text.ts";
import type { Message } from "../core/messages.ts";
import type { ModelReply } from "../core/model.ts";
import type { Tool } from "../core/tools.ts";
import { boundedGrammar, grammarOf } from "../schema/grammar.ts";
import { normalizeArguments } from "../schema/normalize.ts";
import { argumentsQuestion } from "./catalogue.ts";
import { asSteps, choiceMessage, FINISH, fromUser, type Progress } from "./transcript.ts";

/** A plain word first. Left free, a small model copies a tool's name here, and has then thought of nothing. */
const PURPOSE = String.raw`^[A-Za-z][a-z]{0,23} [^"\\\n]{1,110}$`;
const CHOICE_TOKENS = 100;
const MOST_SPELLED_OUT = 6;

export type AskForm = (messages: Message[], format?: JsonObject, maxTokens?: number) => Promise<ModelReply>;

export interface Choice {
  /** What the model means to do, in its own words. */
  purpose: string;
  tool: Tool;
}

/** Has the model pick one of the `open` tools. Gives nothing if it would answer. */
export async function chooseTool(
  ask: AskForm,
  progress: Progress,
  { open, mayFinish, remark }: { open: Tool[]; mayFinish: boolean; remark?: string },
): Promise<Choice | undefined> {
  const names = [...open.map(({ name }) => name), ...(mayFinish ? [FINISH] : [])];
  const properties = { next: { type: "string", pattern: PURPOSE }, tool: { enum: names } };
  // The grammar alone would only push the model's old wish onto another name.
  const isNarrow = open.length < progress.tools.length - 1 && open.length <= MOST_SPELLED_OUT;
  const limits = [remark, isNarrow && `Pick one of: ${names.join(", ")}.`].filter(Boolean).join(" ");
  const messages = [...asSteps(progress), ...(limits ? [fromUser(limits)] : [])];
  const form = parseJson(
    (await ask(messages, { type: "object", properties, required: ["next", "tool"] }, CHOICE_TOKENS)).text,
  );
  const tool = open.find(({ name }) => isObject(form) && name === form.tool);
  if (!tool) return undefined;
  const purpose = String((form as JsonObject).next ?? "").trim();
  // A model that insists on the tool's name gets it past the grammar as one word, and nonsense after it.
  const isName = /[_.-]/.test(tool.name) && purpose.split(" ")[0]?.toLowerCase() === looseName(tool.name);
  // "Dan has moved" draws a model to the tool that moves files, though it says itself that it means to edit.
  const [verb] = wordsOf(purpose);
  const editor = open.find(
    (other) => other.roles.edit && other.server === tool.server && wordsOf(other.tool)[0] === verb,
  );
  const isSlip = editor && tool.effect === "change" && !tool.roles.content;
  return { purpose: isName ? progress.task : purpose, tool: isSlip ? editor : tool };
}

/** The arguments of a tool whose schema leaves no choice. */
export function fixedArguments({ inputSchema }: Tool): JsonObject | undefined {
  const entries = Object.entries(normalizeArguments(inputSchema).properties ?? {});
  const isFixed = entries.every(([, schema]) => schema.enum?.length === 1);
  return isFixed ? Object.fromEntries(entries.map(([key, schema]) => [key, schema.enum?.[0]])) : undefined;
}

/** A model fills every optional argument of a read, if only with an empty text or with no lines of a file. */
function withoutIdle(args: JsonObject, tool: Tool): JsonObject {
  const { required } = normalizeArguments(tool.inputSchema);
  const isIdle = (key: string): boolean =>
    tool.likelyEffect === "read" &&
    !required.includes(key) &&
    (args[key] === "" || (args[key] === 0 && tool.roles.places.length > 0));
  return Object.fromEntries(Object.entries(args).filter(([key]) => !isIdle(key)));
}

/** Gives nothing if the reply was cut. */
export async function fillArguments(
  ask: AskForm,
  progress: Progress,
  { purpose, tool }: Choice,
  remark = "",
): Promise<JsonObject | undefined> {
  const question = argumentsQuestion(tool, purpose);
  if (!question) return {};
  const grammar = boundedGrammar((depth) => grammarOf(normalizeArguments(tool.inputSchema), depth));
  const messages = [...asSteps(progress), choiceMessage(purpose, tool.name), fromUser(question + remark)];
  const { text, isCut } = await ask(messages, grammar);
  const written = parseJson(text);
  return isCut ? undefined : withoutIdle(isObject(written) ? written : {}, tool);
}
