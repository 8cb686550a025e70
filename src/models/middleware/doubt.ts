import { scalarsIn } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import { type Middleware, type Model, muted, type Send, willThink } from "../../core/model.ts";

/** The probability of a reply's first token. Below the first the model hesitated; above the second it was sure. */
const HESITANT = 0.95;
const SURE = 0.995;
/** The probability of a yes below which a call is dropped: after a hesitation, and on weaker signs. */
const LEAST_AFTER_HESITATION = 0.5;
const LEAST_OTHERWISE = 0.25;
const MAX_REQUEST_CHARACTERS = 1000;
/** Among more tools, a model hesitates over right calls too. */
const MAX_TOOLS = 4;
const NO_TOOL_FITS = "You have no tool for this. Answer briefly from what you know, or say that you cannot.";

function probabilityOf(word: RegExp, { firstToken }: ModelReply): number {
  return (firstToken?.candidates ?? []).reduce(
    (sum, { token, probability }) => sum + (word.test(token) ? probability : 0),
    0,
  );
}

/**
 * Only a conversation's first calls are doubted, and only for a short request. A needless read costs little, while a
 * dropped one makes the model invent the answer, so read-only tools are left alone.
 */
function mayDoubt({ messages, tools, decoding }: ModelRequest): boolean {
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
async function isMisfit(
  send: Send,
  request: ModelRequest,
  reply: ModelReply,
  isUnderGrammar: boolean,
): Promise<boolean> {
  const [tool, ...others] = request.tools.filter(({ name }) => reply.calls.some((call) => call.name === name));
  const asked = request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const sureness = reply.firstToken?.probability ?? 1;
  if (!tool || tool.annotations.readOnlyHint || others.length > 0 || takesUpName(reply, asked)) return false;
  if (sureness >= (hasInventedValue(reply, asked) ? SURE : HESITANT)) return false;
  // Under a grammar every opening looks hesitant.
  const least = sureness < HESITANT && !isUnderGrammar ? LEAST_AFTER_HESITATION : LEAST_OTHERWISE;
  const text = [
    `Request: ${asked}`,
    `Function: ${tool.name}: ${shorten(tool.description, 300)}`,
    "Does this function do what the request asks for? Answer Yes or No.",
  ].join("\n\n");
  const opinion = await send({
    messages: [{ role: "user", text }],
    tools: [],
    think: false,
    maxTokens: 1,
    logprobs: 8,
    isAside: true,
    listener: muted(request.listener),
  });
  const [yes, no] = [probabilityOf(/^\s*yes/i, opinion), probabilityOf(/^\s*no/i, opinion)];
  return yes < least * (yes + no);
}

/** Drops a first call that the model, asked again, says does not fit. */
export const doubt =
  (model: Model, isUnderGrammar: boolean): Middleware =>
  async (request, next) => {
    // After thinking, the first token says nothing about a call.
    if (!mayDoubt(request) || willThink(model, request.think)) return next(request);
    const reply = await next({ ...request, logprobs: 0 });
    if (reply.isCut || !(await isMisfit(next, request, reply, isUnderGrammar))) return reply;
    const name = reply.calls[0]?.name;
    request.listener.retry(
      "call_dropped",
      `The model began a call of ${name}, then judged that it does not fit. It answers without tools.`,
    );
    return next({ ...request, messages: [...request.messages, { role: "user", text: NO_TOOL_FITS }], tools: [] });
  };
