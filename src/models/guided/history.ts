// What the calls of the present turn show.
import { canonicalJson, type JsonObject, scalarsIn } from "../../base/json.ts";
import type { Message, ModelCall } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { neededBy, notesOf } from "./catalogue.ts";
import { wordsOf } from "./words.ts";

export const callsIn = (messages: Message[]): ModelCall[] =>
  messages.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));

export const hasFailed = (message?: Message): boolean => message?.role === "tool" && message.isError === true;

/** No rows, no matches, or a change that touched nothing. */
export const isEmpty = (message?: Message): boolean =>
  message?.role === "tool" &&
  /^(\[\]|no (matches|results)( found)?\.?|\W*(affected_rows|rows_affected)\W+0\W*)\s*(\n|$)/i.test(message.text);

/** The `repeats` plugin marks a result that the model has had before. */
export const isRepeat = ({ text }: Message): boolean => /\nYou already made this exact call\.[^\n]*$/.test(text);

/** What is still under way is rightly asked after again. */
const isPending = (message?: Message): boolean =>
  /^.{0,200}\b(pending|running|queued|in.progress)\b/is.test(message?.text ?? "");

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
      const isRead = tools.find((tool) => tool.name === name)?.annotations.readOnlyHint;
      if (isRead && /status|progress|poll|wait/i.test(name) && isPending(result)) continue;
      if (!isRead && !hasFailed(result) && !isEmpty(result)) spent.clear();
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

/** Whether a call takes back a change of this turn: it swaps that change's values, or writes back what was read before it. */
export function undoes(args: JsonObject, tool: Tool, request: ModelRequest): boolean {
  const { messages } = request;
  const values = scalarsIn(args).toSorted();
  return madeChanges(request).some(({ id, name, arguments: made }) => {
    if (name === tool.name && Bun.deepEquals(scalarsIn(made).toSorted(), values)) return true;
    if (typeof args.path !== "string" || args.path !== made.path) return false;
    const at = messages.findIndex((message) => message.role === "tool" && message.callId === id);
    const reads = callsIn(messages).filter((call) => call.arguments.path === args.path);
    return messages
      .slice(0, at)
      .filter((result) => result.role === "tool" && reads.some(({ id }) => id === result.callId))
      .some(({ text }) => text.trim() && values.some((value) => value.trim() === text.trim()));
  });
}

/** The reads that have told all that they can: they were made, and there is no value to give them but a page's. */
export function exhausted(request: ModelRequest): Tool[] {
  const spent = [...spentCalls(request)].filter(([, result]) => !hasFailed(result) && !isEmpty(result));
  return request.tools.filter(
    (tool) =>
      tool.annotations.readOnlyHint &&
      neededBy(tool).length === 0 &&
      !Object.keys(notesOf(tool)).some(
        (key) => /cursor|page|offset|skip|path$/i.test(key) && !key.startsWith("repo"),
      ) &&
      spent.some(([, result]) => result?.role === "tool" && result.name === tool.name),
  );
}

/** Whether a result has something that another call could open: an id, a hash, a file or an address. */
export const holdsLead = ({ text }: Message): boolean =>
  /(\b|_)(id|ID)s?\b|[a-z]Id\b|\b[0-9a-f]{7,}\b|\w\.[a-z][a-z\d]{1,4}\b|:\/\//.test(text);

/** Whether the arguments use something that the last result has told, such as an id. */
export function followsLead(args: JsonObject, { messages, instruction }: ModelRequest): boolean {
  const calls = callsIn(messages);
  const had = wordsOf(JSON.stringify([instruction, calls.map((call) => call.arguments)]));
  const told = wordsOf(messages.at(-1)?.text ?? "").difference(had);
  return !told.isDisjointFrom(wordsOf(JSON.stringify(Object.values(args).filter((value) => value !== 0))));
}

/** Whether an answer says something that only a result has told, and does not own to having nothing. */
export function drawsOnResults(answer: string, { messages, instruction = "" }: ModelRequest): boolean {
  const told = wordsOf(messages.flatMap(({ role, text }) => (role === "tool" ? text : [])).join(" "));
  const admits =
    /\b(unknown|unable|cannot|not (\w+ )?(found|find|available|mention|specif|provide|contain))|n't (find|have)/i;
  return !admits.test(answer) && !wordsOf(answer).isDisjointFrom(told.difference(wordsOf(instruction)));
}

const toldTexts = ({ messages }: ModelRequest): string[] =>
  messages.flatMap(({ role, text }) => (role === "assistant" ? [] : text));

const digitsIn = (text: string): string[] => text.match(/\d[\d,]*(\.\d+)?/g) ?? [];

/** Whether the number is in the prompt or a result, perhaps with more decimals. */
export function isTold(number: number, request: ModelRequest): boolean {
  const decimals = String(number).split(".")[1]?.length;
  return toldTexts(request)
    .flatMap(digitsIn)
    .flatMap((digits) => [digits.replaceAll(",", ""), ...digits.split(",")].map(Number))
    .some((told) => Number(decimals ? told.toFixed(decimals) : told) === Math.abs(number));
}

/** The first number of an answer that is neither in the prompt nor in a call or a result. */
export function untoldNumber(answer: string, request: ModelRequest): string | undefined {
  const written = digitsIn(JSON.stringify(callsIn(request.messages).map((call) => call.arguments)));
  return digitsIn(answer)
    .map((digits) => digits.replaceAll(",", ""))
    .find((digits) => !written.includes(digits) && !isTold(Number(digits), request));
}

/** Whether the call comes after a change or after one like it, and no word of its values is from the prompt or a result. */
export function isMadeUp(args: JsonObject, tool: Tool, request: ModelRequest): boolean {
  const texts = neededBy(tool)
    .map((key) => args[key])
    .filter((value) => typeof value === "string");
  const words = new Set(
    wordsOf(texts.join(" "))
      .values()
      .filter((word) => word.length > 2),
  );
  const last = request.messages.at(-1);
  const isAgain =
    last?.role === "tool" && last.name === tool.name && !request.seeksFact && !hasFailed(last) && !isEmpty(last);
  const isSuspect = isAgain || (texts.length > 1 && madeChanges(request).length > 0);
  return isSuspect && words.size > 0 && words.isDisjointFrom(wordsOf(toldTexts(request).join(" ")));
}
