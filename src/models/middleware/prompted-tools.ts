import { type JsonObject, parseJson } from "../../base/json.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import { type Middleware, withTextTo } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { boundedGrammar, grammarOf } from "../../schema/grammar.ts";
import { lowerParameters } from "../../schema/lower.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import { callsInJson } from "../written-calls/forms.ts";
import { CallHolder } from "../written-calls/starts.ts";
import { takeLeak } from "./leaked-calls.ts";
import { asPlainMessages, wasJustMade } from "./plain-history.ts";

const MAX_CALLS_IN_REPLY = 16;

function instructions(tools: Tool[], mustCall: boolean): string {
  const described = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parameters: lowerParameters(inputSchema),
  }));
  return [
    "You are an expert in calling functions. Make one or more function calls to do what the user asks.",
    `You have access to the following tools:\n<tools>${JSON.stringify(described)}</tools>`,
    'Reply with only a JSON list of calls:\n[{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}}, ... (more calls as required)]',
    mustCall
      ? "You must make a call."
      : "If no function fits, or no more calls are needed, reply with an empty list: []",
  ].join("\n\n");
}

/** Every valid list of calls. The empty one means that no tool fits. */
function callsGrammar(tools: Tool[], mustCall: boolean): JsonObject {
  return boundedGrammar((depth) => {
    const calls = tools.map(({ name, inputSchema }) => ({
      type: "object",
      properties: { name: { enum: [name] }, arguments: grammarOf(normalizeArguments(inputSchema), depth) },
      required: ["name", "arguments"],
    }));
    return { type: "array", items: { anyOf: calls }, minItems: mustCall ? 1 : 0, maxItems: MAX_CALLS_IN_REPLY };
  });
}

/** Describes the tools in the prompt, and lets the model write nothing but valid calls. */
function constrainedRequest(request: ModelRequest, tools: Tool[], mustCall: boolean): ModelRequest {
  const [first, ...rest] = asPlainMessages(request.messages);
  const own = first?.role === "system" ? `${first.text}\n\n` : "";
  const system: Message = { role: "system", text: own + instructions(tools, mustCall) };
  const messages = [system, ...(first && !own ? [first] : []), ...rest];
  return {
    ...request,
    messages,
    tools: [],
    think: false,
    format: callsGrammar(tools, mustCall),
    isVerbatim: true,
    checksForm: true,
  };
}

/** Lets the model write only valid calls. If it writes none, it is asked for its answer. */
export const promptedTools =
  (isPrompted: boolean): Middleware =>
  async (request, next) => {
    const { tools, messages, decoding, listener } = request;
    if (!request.usesGrammar && !(isPrompted && tools.length > 0)) return next(request);

    const required = typeof decoding === "object" ? decoding.mustCall : undefined;
    const reply = await next(withTextTo(constrainedRequest(request, required ?? tools, !!required), () => {}));
    if (reply.isCut || reply.calls.length > 0) return { ...reply, text: "" };
    const calls = callsInJson(parseJson(reply.text));
    // Where it can write nothing but calls, a small model that is done makes its last ones again.
    const isDone = !decoding && calls?.every((call) => wasJustMade(call, messages));
    if (calls?.length && !isDone) return { ...reply, text: "", calls };
    if (calls) {
      listener.retry();
      return next({ ...request, tools: [] });
    }
    // Some engines ignore the grammar.
    const holder = new CallHolder(listener.text);
    holder.push(reply.text);
    return takeLeak(request, reply, holder);
  };
