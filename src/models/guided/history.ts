// What the calls of the present turn show.
import { canonicalJson, type JsonObject } from "../../base/json.ts";
import type { Message, ModelCall } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { normalizeArguments } from "../../schema/normalize.ts";

export const callsIn = (messages: Message[]): ModelCall[] =>
  messages.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));

export const hasFailed = (message?: Message): boolean => message?.role === "tool" && message.isError === true;

/** No rows, no matches, or a change that touched nothing. */
export const isEmpty = (message?: Message): boolean =>
  message?.role === "tool" &&
  /^(\[\]|no (matches|results)( found)?\.?|\W*(affected_rows|rows_affected)\W+0\W*)\s*(\n|$)/i.test(message.text);

/** A model that stops at its first error or empty result has tried nothing. After a second in a row, it may give up. */
export function mayAnswer({ messages, decoding }: ModelRequest): boolean {
  const [before, last] = [undefined, ...messages.filter(({ role }) => role === "tool")].slice(-2);
  const isSetback = (result?: Message): boolean =>
    (hasFailed(result) && !result?.text.startsWith("The call was denied")) || isEmpty(result);
  return typeof decoding !== "object" && (last !== messages.at(-1) || !isSetback(last) || isSetback(before));
}

/** The calls of this turn that it would be in vain to make again, with their results: those since the last change, and that change itself. */
export function spentCalls({ messages, tools }: ModelRequest): Map<string, Message | undefined> {
  const spent = new Map<string, Message | undefined>();
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant" && !message.calls?.length) spent.clear();
    for (const { id, name, arguments: args } of message.role === "assistant" ? (message.calls ?? []) : []) {
      const result = messages.slice(index).find((later) => later.role === "tool" && later.callId === id);
      if (/^Not run yet: (?!this )|It can be read again\.\]$/.test(result?.text ?? "")) continue;
      const mayHaveChanged =
        !hasFailed(result) && !isEmpty(result) && !tools.find((tool) => tool.name === name)?.annotations.readOnlyHint;
      if (mayHaveChanged) spent.clear();
      spent.set(canonicalJson([name, args]), result);
    }
  }
  return spent;
}

/** The calls of this turn that went well and are not known to be reads. */
export function madeChanges({ messages, tools }: ModelRequest): ModelCall[] {
  const turn = messages.slice(
    messages.findLastIndex((message) => message.role === "assistant" && !message.calls?.length) + 1,
  );
  const wentWell = ({ id }: ModelCall): boolean =>
    turn.some((result) => result.role === "tool" && result.callId === id && !hasFailed(result) && !isEmpty(result));
  const calls = callsIn(turn);
  return calls.filter(
    (call) => wentWell(call) && !tools.find(({ name }) => name === call.name)?.annotations.readOnlyHint,
  );
}

const tokensOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** Whether the arguments use something that the last result has told, such as an id. */
export function followsLead(args: JsonObject, { messages, instruction }: ModelRequest): boolean {
  const calls = callsIn(messages);
  const had = tokensOf(JSON.stringify([instruction, calls.map((call) => call.arguments)]));
  const told = tokensOf(messages.at(-1)?.text ?? "").difference(had);
  return !told.isDisjointFrom(tokensOf(JSON.stringify(Object.values(args).filter((value) => value !== 0))));
}

/** The first required number that nobody has told. One digit may well be a word of the prompt's, or a count. */
export function inventedKey(args: JsonObject, tool: Tool, { messages }: ModelRequest): string | undefined {
  const told = messages.flatMap(({ role, text }) =>
    role === "assistant" ? [] : (text.match(/\d[\d,]*(\.\d+)?/g) ?? []),
  );
  const numbers = new Set(told.flatMap((digits) => [digits.replaceAll(",", ""), ...digits.split(",")].map(Number)));
  return normalizeArguments(tool.inputSchema).required.find((key) => {
    const value = args[key];
    return typeof value === "number" && !/^\d$/.test(String(value)) && !numbers.has(Math.abs(value));
  });
}
