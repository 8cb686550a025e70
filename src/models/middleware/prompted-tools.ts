import { parseJson } from "../../base/json.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import { type Middleware, withTextTo } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { callsGrammar } from "../../schema/calls.ts";
import { boundedGrammar } from "../../schema/grammar.ts";
import { lowerParameters } from "../../schema/lower.ts";
import { CallHolder } from "../written-calls/starts.ts";
import { callsInJson } from "../written-calls/syntaxes.ts";
import { takeLeak } from "./leaked-calls.ts";
import { asPlainMessages } from "./plain-history.ts";

const CALL_FORM =
  'Reply with only a JSON list of calls:\n[{"name": "func_name1", "parameters": {"argument1": "value1", "argument2": "value2"}}, ... (more calls as required)]';
const NO_CALL = "If no function fits, or no more calls are needed, reply with an empty list: []";

function instructions(tools: Tool[], mustCall: boolean): string {
  const described = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parameters: lowerParameters(inputSchema),
  }));
  return [
    "You are an expert in calling functions. Make one or more function calls to do what the user asks.",
    `You have access to the following tools:\n<tools>${JSON.stringify(described)}</tools>`,
    CALL_FORM,
    mustCall ? "You must make a call." : NO_CALL,
  ].join("\n\n");
}

/** Describes the tools in the prompt, for a model whose template has no place for them. */
function withToolsDescribed(request: ModelRequest, tools: Tool[], mustCall: boolean): ModelRequest {
  const [first, ...rest] = asPlainMessages(request.messages);
  const own = first?.role === "system" ? `${first.text}\n\n` : "";
  const system: Message = { role: "system", text: own + instructions(tools, mustCall) };
  return { ...request, messages: [system, ...(first && !own ? [first] : []), ...rest], tools: [] };
}

/** The prompt stays as it was, so that the server reads only this one turn more. */
function withOrder(request: ModelRequest, tools: Tool[], mustCall: boolean): ModelRequest {
  const which = mustCall ? `Call one of: ${tools.map(({ name }) => name).join(", ")}.` : NO_CALL;
  return { ...request, messages: [...request.messages, { role: "user", text: `${CALL_FORM}\n${which}` }] };
}

/** Lets the model write only valid calls. If it writes none, it is asked for its answer. */
export const promptedTools =
  (isPrompted: boolean): Middleware =>
  async (request, next) => {
    const { tools, decoding, listener } = request;
    if (!request.usesGrammar && !(isPrompted && tools.length > 0)) return next(request);

    const required = typeof decoding === "object" ? decoding.mustCall : undefined;
    const format = boundedGrammar((depth) => callsGrammar(required ?? tools, depth, !!required));
    const asked = (isPrompted ? withToolsDescribed : withOrder)(request, required ?? tools, !!required);
    const reply = await next(
      withTextTo({ ...asked, format, think: false, isVerbatim: true, checksForm: true }, () => {}),
    );
    if (reply.isCut || reply.calls.length > 0) return { ...reply, text: "" };
    const calls = callsInJson(parseJson(reply.text));
    // Where it can write nothing but calls, a small model that is done makes its last ones again.
    const isDone = !decoding && calls?.every((call) => request.isRepeat?.(call));
    if (calls?.length && !isDone) return { ...reply, text: "", calls, isSecondTry: !isPrompted && !decoding };
    if (calls) {
      listener.retry();
      return next({ ...request, tools: [] });
    }
    // Some engines ignore the grammar.
    const holder = new CallHolder(listener.text);
    holder.push(reply.text);
    return takeLeak(request, reply, holder);
  };
