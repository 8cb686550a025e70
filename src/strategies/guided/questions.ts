// The form of a step, and that of the arguments which do not come with it.
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { looseName, trimAnswer } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelReply } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { boundedGrammar, grammarOf } from "../../schema/grammar.ts";
import { argumentsWithChoice, askedArguments } from "./arguments.ts";
import { argumentsQuestion } from "./catalogue.ts";
import { asSteps, choiceMessage, FINISH, fromUser, type Progress } from "./transcript.ts";

/** A plain word first. Left free, a small model copies a tool's name here, and has then thought of nothing. */
const PURPOSE = String.raw`^[A-Za-z][a-z]{0,23} [^"\\\t\r\n]{1,110}$`;

export type AskForm = (messages: Message[], format?: JsonObject, maxTokens?: number) => Promise<ModelReply>;

export interface Choice {
  /** What the model means to do, in its own words. */
  purpose: string;
  tool: Tool;
  /** Those that came with it. */
  arguments?: JsonObject;
}

/** The model would make no more calls. */
export interface Finish {
  answer?: string;
  isFound: boolean;
}

export interface Offer {
  open: Tool[];
  /** What comes with the choice to finish. Without it, the model must make a call. */
  finish?: ("answer" | "found")[];
  remark?: string;
}

/** Some servers sort a form's keys, so their names are in the order in which they are to be written. */
function stepForm({ tools }: Progress, { open, finish }: Offer, depth: number): JsonObject {
  const branch = (names: string[], more: JsonObject = {}): JsonObject => {
    const properties = { next: { type: "string", pattern: PURPOSE }, tool: { enum: names }, ...more };
    return { type: "object", properties, required: Object.keys(properties) };
  };
  const schemas = new Map(open.map((tool) => [tool.name, depth > 0 ? argumentsWithChoice(tool, tools) : undefined]));
  const bare = [...schemas].flatMap(([name, schema]) => (schema ? [] : name));
  const fields = { answer: { type: "string" }, found: { type: "boolean" } };
  const properties = Object.fromEntries((finish ?? []).map((key) => [key, fields[key]]));
  const ending = finish?.length ? { with: { type: "object", properties, required: finish } } : {};
  const branches = [
    ...[...schemas].flatMap(([name, schema]) => (schema ? branch([name], { with: grammarOf(schema, depth) }) : [])),
    ...(bare.length > 0 ? [branch(bare)] : []),
    ...(finish ? [branch([FINISH], ending)] : []),
  ];
  return { anyOf: branches };
}

/** Has the model pick one of the open tools, or finish. Gives "cut" if it reached the length limit in a call. */
export async function chooseStep(ask: AskForm, progress: Progress, offer: Offer): Promise<Choice | Finish | "cut"> {
  const { open, remark } = offer;
  const messages = [...asSteps(progress), ...(remark ? [fromUser(remark)] : [])];
  const { text, isCut } = await ask(
    messages,
    boundedGrammar((depth) => stepForm(progress, offer, depth)),
  );
  const form = parseJson(text);
  if (!isObject(form)) return isCut && !text.includes(`"${FINISH}"`) ? "cut" : { isFound: true };
  const tool = open.find(({ name }) => name === form.tool);
  const given = isObject(form.with) ? form.with : undefined;
  if (!tool) return { answer: trimAnswer(String(given?.answer ?? "")) || undefined, isFound: given?.found !== false };
  const purpose = String(form.next ?? "").trim();
  // A model that insists on the tool's name gets it past the grammar as one word, and nonsense after it.
  const isName = /[_.-]/.test(tool.name) && purpose.split(" ")[0]?.toLowerCase() === looseName(tool.name);
  return { purpose: isName ? progress.task : purpose, tool, arguments: given };
}

/** Gives nothing if the reply was cut. */
export async function askArguments(
  ask: AskForm,
  progress: Progress,
  choice: Choice,
  remark = "",
): Promise<JsonObject | undefined> {
  const { purpose, tool } = choice;
  const question = argumentsQuestion(tool, purpose);
  if (!question) return {};
  const grammar = boundedGrammar((depth) => grammarOf(askedArguments(tool), depth));
  const chosen = choiceMessage(purpose, tool.name, choice.arguments);
  const { text, isCut } = await ask([...asSteps(progress), chosen, fromUser(question + remark)], grammar);
  const written = parseJson(text);
  return isCut ? undefined : isObject(written) ? written : {};
}
