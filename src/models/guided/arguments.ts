import { canonicalJson, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import { type ModelReply, type ModelRequest, UnreadableCall } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { boundedGrammar, grammarOf } from "../../schema/grammar.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import { argumentsQuestion, notesOf } from "./catalogue.ts";
import type { Ask, Choice } from "./choice.ts";
import { hasFailed, isEmpty, madeChanges, spentCalls, undoes } from "./history.ts";
import { choiceMessage } from "./transcript.ts";

export const isChange = ({ annotations }: Tool): boolean => annotations.readOnlyHint === false;

/** Why a chosen call is not made: it is a change that was made or would be undone, a look that was had, or one that failed again. */
type Dead = "made" | "seen" | "failed";

/** Options that only a description lists, as in "(ASC/DESC)", are out of the grammar's reach. */
function speltAsListed(args: JsonObject, tool: Tool): JsonObject {
  const notes = notesOf(tool);
  const spelt = Object.entries(args).map(([key, value]) => {
    const options = /\((\w+(?:[/|]\w+)+)\)/.exec(notes[key] ?? "")?.[1]?.split(/[/|]/) ?? [];
    const isMeant = (option: string): boolean =>
      typeof value === "string" && option.toLowerCase() === value.toLowerCase();
    return [key, options.find(isMeant) ?? value];
  });
  return Object.fromEntries(spelt);
}

/** A model fills every optional argument of a read: with an empty text, or with today's date, and so finds nothing. */
function withoutIdle(args: JsonObject, tool: Tool, { instruction = "" }: ModelRequest): JsonObject {
  if (!tool.annotations.readOnlyHint) return args;
  const maySpeakOfTime = /(?<![\w/-])\d|day\b|tomorrow|night|week|month|year|since|[^\p{ASCII}]/iu.test(instruction);
  const isIdle = (value: unknown): boolean =>
    value === "" || (!maySpeakOfTime && /^\d{4}-\d\d-\d\d/.test(String(value)));
  const { required } = normalizeArguments(tool.inputSchema);
  return Object.fromEntries(Object.entries(args).filter(([key, value]) => required.includes(key) || !isIdle(value)));
}

/** Asks for the chosen tool's arguments, and once more if they have failed before. */
export async function fill(
  ask: Ask,
  request: ModelRequest,
  steps: Message[],
  { text, tool }: Choice,
): Promise<ModelReply | Dead> {
  const question = argumentsQuestion(tool, text);
  const chosen = choiceMessage(text, tool.name);
  const grammar = boundedGrammar((depth) => grammarOf(normalizeArguments(tool.inputSchema), depth));
  let asked = question;
  let dead: Dead = "failed";
  for (let tries = 0; tries < 2; tries++) {
    const filled = asked ? await ask([...steps, chosen, { role: "user", text: asked }], grammar) : undefined;
    if (filled?.isCut) return { ...filled, text: "" };
    const written = filled ? parseJson(filled.text) : {};
    if (!isObject(written)) throw new UnreadableCall("its arguments are no JSON object");
    const args = speltAsListed(withoutIdle(written, tool, request), tool);
    const key = canonicalJson([tool.name, args]);
    const isMade = madeChanges(request).some((made) => canonicalJson([made.name, made.arguments]) === key);
    if (isMade && (isChange(tool) || question)) return "made";
    if (isChange(tool) && undoes(args, tool, request)) return "made";
    // A call with no arguments that is not read-only may be paging.
    const earlier = question || tool.annotations.readOnlyHint ? spentCalls(request).get(key) : undefined;
    if (!earlier) return { text, thinking: "", calls: [{ name: tool.name, arguments: args }], isCut: false };
    dead = hasFailed(earlier) || isEmpty(earlier) ? "failed" : "seen";
    if (!question || (dead === "seen" && !request.seeksFact)) break;
    const fault = dead === "seen" ? "was done already. It gave" : "was wrong";
    asked = `${question}\n${JSON.stringify(args)} ${fault}: ${shorten(earlier.text, 300)}\nGive other values.`;
  }
  return dead;
}
