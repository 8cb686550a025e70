import { canonicalJson, isObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import { type ModelReply, type ModelRequest, UnreadableCall } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { boundedGrammar, grammarOf } from "../../schema/grammar.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import { argumentsQuestion } from "./catalogue.ts";
import { type Ask, type Choice, choose } from "./choice.ts";
import { hasFailed, inventedKey, isEmpty, madeChanges, spentCalls } from "./history.ts";
import { choiceMessage } from "./transcript.ts";

export const isChange = ({ annotations }: Tool): boolean => annotations.readOnlyHint === false;

/** Why a chosen call is not made: it is a change that was made, a look that was had, or one that failed again. */
type Dead = "made" | "seen" | "failed";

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
    const args = filled ? parseJson(filled.text) : {};
    if (!isObject(args)) throw new UnreadableCall("its arguments are no JSON object");
    const key = canonicalJson([tool.name, args]);
    const isMade = madeChanges(request).some((made) => canonicalJson([made.name, made.arguments]) === key);
    if (isMade && (isChange(tool) || question)) return "made";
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

/** A look to make first, if the step has a number that the model can only have made up. It is tried once for each. */
export async function lookupFor(
  ask: Ask,
  request: ModelRequest,
  steps: Message[],
  { calls: [call] }: ModelReply,
): Promise<ModelReply | undefined> {
  const { tools, messages } = request;
  const tool = tools.find(({ name }) => name === call?.name);
  const key = call && tool && !tool.annotations.readOnlyHint && inventedKey(call.arguments, tool, request);
  const text = `first find the ${key} for ${tool?.name}`;
  const open = tools.filter((other) => other.annotations.readOnlyHint);
  if (!key || open.length === 0 || messages.some((message) => message.text === text)) return undefined;
  const question: Message = {
    role: "user",
    text: `You have not been told the ${key} for ${tool?.name}. Which tool finds it?`,
  };
  const choice = await choose(ask, [...steps, question], { all: open, open, mayAnswer: true });
  const lookup = choice && (await fill(ask, request, steps, { ...choice, text }));
  return typeof lookup === "object" ? lookup : undefined;
}
