import { scalarsIn } from "../core/json.ts";
import type { Model, ModelReply, ModelRequest, ReplyListener } from "../core/model.ts";
import { muted } from "../core/model.ts";
import { shorten } from "../core/text.ts";

/** Odds of a reply's first token. Below the first the model hesitated; above the second it was sure. */
const HESITANT = 0.95;
const SURE = 0.995;
/** Odds of a yes below which a call is dropped: after a hesitation, and on weaker signs. */
const LEAST_AFTER_HESITATION = 0.5;
const LEAST_OTHERWISE = 0.25;
const MAX_REQUEST_CHARACTERS = 1000;
/** Among more tools, a model hesitates over right calls too. */
const MAX_TOOLS = 4;

function oddsOf(word: RegExp, { firstToken }: ModelReply): number {
  return (firstToken?.rivals ?? []).reduce((sum, { token, odds }) => sum + (word.test(token) ? odds : 0), 0);
}

/**
 * Only a conversation's first calls are doubted, and only for a short request. A needless read costs little, while a
 * dropped one makes the model invent the answer, so read-only tools are left alone.
 */
export function mayDoubt({ messages, tools, decoding }: ModelRequest): boolean {
  const [first, ...later] = messages.filter(({ role }) => role !== "system");
  const isShortOpening = later.length === 0 && !decoding && (first?.text.length ?? 0) <= MAX_REQUEST_CHARACTERS;
  return isShortOpening && tools.length <= MAX_TOOLS && tools.some(({ annotations }) => !annotations.readOnlyHint);
}

/** A file name or a path that the request gives, and the call takes up, shows that the tool belongs. */
const takesUpName = ({ calls }: ModelReply, asked: string): boolean =>
  (asked.match(/[\w./~-]+[./][a-z]\w+/gi) ?? []).some((name) =>
    scalarsIn(calls.map((call) => call.arguments))
      .join()
      .includes(name),
  );

/** Whether a call holds a value of which the request has no word. */
function hasInventedValue({ calls }: ModelReply, asked: string): boolean {
  const values = calls.flatMap((call) => scalarsIn(call.arguments)).filter((value) => !/^(true|false)$/.test(value));
  return values.some((value) =>
    value
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.every((word) => !asked.toLowerCase().includes(word)),
  );
}

/**
 * Small models call a tool whenever one is offered, but they hesitate first, or make its values up. The model is then
 * asked whether the tool fits at all. Only then, because the question pushes the conversation out of Ollama's cache.
 */
export async function isMisfit(
  model: Model,
  request: ModelRequest,
  reply: ModelReply,
  isUnderGrammar: boolean,
  listener: ReplyListener,
): Promise<boolean> {
  const [tool, ...others] = request.tools.filter(({ name }) => reply.calls.some((call) => call.name === name));
  const asked = request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const odds = reply.firstToken?.odds ?? 1;
  if (!tool || tool.annotations.readOnlyHint || others.length > 0 || takesUpName(reply, asked)) return false;
  if (odds >= (hasInventedValue(reply, asked) ? SURE : HESITANT)) return false;
  // Under a grammar every opening looks hesitant.
  const least = odds < HESITANT && !isUnderGrammar ? LEAST_AFTER_HESITATION : LEAST_OTHERWISE;
  const text = [
    `Request: ${asked}`,
    `Function: ${tool.name}: ${shorten(tool.description, 300)}`,
    "Does this function do what the request asks for? Answer Yes or No.",
  ].join("\n\n");
  const opinion = await model.reply(
    { messages: [{ role: "user", text }], tools: [], think: false, maxTokens: 1, rivals: 8 },
    muted(listener),
  );
  const [yes, no] = [oddsOf(/^\s*yes/i, opinion), oddsOf(/^\s*no/i, opinion)];
  return yes < least * (yes + no);
}
