import { canonicalJson, type JsonObject } from "../core/json.ts";
import type { Message } from "../core/messages.ts";
import type { ModelRequest } from "../core/model.ts";
import { boundedGrammar, grammarOf } from "../core/schema/grammar.ts";
import { lowerParameters } from "../core/schema/lower.ts";
import { argumentsShape } from "../core/schema/shape.ts";
import type { Tool } from "../core/tools.ts";
import type { WrittenCall } from "./call-forms.ts";

const MAX_CALLS_IN_REPLY = 16;
/** Without it, a small model reads a bare result as the user's remark, and argues with it or ignores it. */
const ANSWER_NOW: Message = { role: "user", text: "Now give me the answer, based on what was returned." };

/** The history for a request without `tools`, in which a template would drop calls and results. */
function asPlainMessages(messages: Message[]): Message[] {
  return messages.map((message): Message => {
    if (message.role === "tool") {
      return { role: "user", text: `${message.name} returned:\n${message.text}`, images: message.images };
    }
    if (message.role !== "assistant" || !message.calls?.length) return message;
    return {
      role: "assistant",
      text: JSON.stringify(message.calls.map(({ name, arguments: args }) => ({ name, arguments: args }))),
    };
  });
}

/** The same with only the results, for a request that wants an answer. */
export function withoutCalls(messages: Message[]): Message[] {
  const kept = messages.filter((message) => message.role !== "assistant" || !message.calls?.length);
  return asPlainMessages(kept.at(-1)?.role === "tool" ? [...kept, ANSWER_NOW] : kept);
}

export function wasJustMade({ name, arguments: args }: WrittenCall, messages: Message[]): boolean {
  const last = messages.findLast(({ role }) => role !== "tool");
  return (
    last?.role === "assistant" &&
    !!last.calls?.some((call) => call.name === name && canonicalJson(call.arguments) === canonicalJson(args))
  );
}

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
      properties: { name: { enum: [name] }, arguments: grammarOf(argumentsShape(inputSchema), depth) },
      required: ["name", "arguments"],
    }));
    return { type: "array", items: { anyOf: calls }, minItems: mustCall ? 1 : 0, maxItems: MAX_CALLS_IN_REPLY };
  });
}

/** Describes the tools in the prompt, and lets the model write nothing but valid calls. */
export function constrainedRequest(request: ModelRequest, tools: Tool[], mustCall: boolean): ModelRequest {
  const [first, ...rest] = asPlainMessages(request.messages);
  const own = first?.role === "system" ? `${first.text}\n\n` : "";
  const system: Message = { role: "system", text: own + instructions(tools, mustCall) };
  const messages = [system, ...(first && !own ? [first] : []), ...rest];
  return { messages, tools: [], think: request.think, rivals: request.rivals, format: callsGrammar(tools, mustCall) };
}
