import { scalarsIn } from "../../base/json.ts";
import type { Message, WrittenCall } from "../../core/messages.ts";
import { possibleCallStarts, startsWithTag } from "./starts.ts";
import { parseCalls } from "./syntaxes.ts";

export interface Leak {
  /** Where the calls start. What comes before is the model's own text. */
  start: number;
  /** Empty when the model began a call and garbled it. */
  calls: WrittenCall[];
  /** It opens with the model's own mark for a call. */
  isTagged: boolean;
}

const MAX_STARTS = 20;
const TOOL_LIKE_NAME = /^[a-z][a-z\d]*([_.-][a-z\d]+|[A-Z][a-z\d]+)+$/;

export const squash = (text: string): string => text.replace(/[\s"'\\]/g, "");

/** Whether the source holds this call in any form, however the model has laid it out. */
function holdsCall(source: string, { name, arguments: args }: WrittenCall): boolean {
  const markers = [`name:${name}`, `function=${name}`, `call:${name}`, `${name}[ARGS]`, `${name}(`];
  return (
    markers.some((marker) => source.includes(marker)) &&
    scalarsIn(args).every((value) => source.includes(squash(value)))
  );
}

const lastLineOf = (text: string): string => text.slice(text.lastIndexOf("\n") + 1);

export const isInBlockQuote = (before: string): boolean => /^\s*>/.test(lastLineOf(before));

const isQuoted = (before: string): boolean =>
  isInBlockQuote(before) || /[`"'“„«]\s*$/.test(lastLineOf(before)) || before.split("```").length % 2 === 0;

/** What the model was given, as opposed to what it wrote. */
export const sourcesIn = (messages: Message[]): string[] =>
  messages.flatMap(({ role, text }) => (role === "user" || role === "tool" ? text : []));

/**
 * Finds calls that a model wrote as text. They must end the reply, since a model that calls a tool stops to wait for
 * it. One that is quoted, or copied from the input, is part of an answer.
 */
export function findLeak(text: string, messages: Message[], isTool: (name: string) => boolean): Leak | undefined {
  for (const start of possibleCallStarts(text).take(MAX_STARTS)) {
    const [before, body] = [text.slice(0, start), text.slice(start)];
    // A small model loses count of the brackets that it has closed.
    const calls = parseCalls(body) ?? (before.trim() ? undefined : parseCalls(body.replace(/\}\s*$/, "")));
    const isTagged = startsWithTag(body);
    if (!calls && !(isTagged && /^$|[.:!]$/.test(lastLineOf(before).trim()) && /[>\]}]\s*$/.test(body))) continue;

    if (isQuoted(before)) return undefined;
    const isCopied = (source: string): boolean =>
      source.includes(squash(body)) || (calls ?? []).some((call) => holdsCall(source, call));
    if (sourcesIn(messages).map(squash).some(isCopied)) return undefined;
    if (!calls) return { start, calls: [], isTagged };
    // An invented name is a failed call, to be told so.
    const isInvented = (name: string): boolean => TOOL_LIKE_NAME.test(name) && body.includes('"name"');
    return isTagged || calls.every(({ name }) => isTool(name) || isInvented(name))
      ? { start, calls, isTagged }
      : undefined;
  }
  return undefined;
}
