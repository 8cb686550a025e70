import { scalarsIn } from "../../base/json.ts";
import type { Message, WrittenCall } from "../../core/messages.ts";
import { parseCalls } from "./forms.ts";
import { possibleCallStarts, startsWithTag } from "./starts.ts";

export interface Leak {
  /** Where the calls start. What comes before is the model's own text. */
  start: number;
  /** Empty when the model began a call and garbled it. */
  calls: WrittenCall[];
}

const MAX_STARTS = 20;
const INTRODUCES_EXAMPLE =
  /\b(examples?|e\.g|for instance|such as|like( this| so)?|as follows|format|syntax|would|could|you (can|might|may|should)|shows?|shown|says|said|reads|contains?|logged|wrote|was|were|beispiel|ejemplo|exemple)\b|例/i;
const ANNOUNCES_CALL = /\b(I('ll| will| am going to| need to)|let me|let's|calling|function call)\b/i;
const ASKS_FOR_TEXT =
  /\b(an example|examples? (of|call|json)|sample (call|json)|(don't|do not|without) (call|run)(ning|ing)?)\b/i;
const ASKS_ABOUT_TOOLS =
  /\bhow (do|would|can|should|to)\b|\b(what|which|list( your| the)?|explain( the)?) (tools|functions|arguments|parameters)\b/i;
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

const lastSentenceOf = (text: string): string =>
  text
    .trim()
    .split(/(?<=[.!?])\s+(?=[A-Z])/)
    .at(-1) ?? "";

const lastLineOf = (text: string): string => text.slice(text.lastIndexOf("\n") + 1);

const requestIn = (messages: Message[]): string =>
  messages.findLast(({ role }) => role === "user")?.text.slice(-500) ?? "";

/** Whether the user wants to see a call, or to be told about one. */
export const asksForText = (messages: Message[]): boolean =>
  ASKS_FOR_TEXT.test(requestIn(messages)) || ASKS_ABOUT_TOOLS.test(requestIn(messages));

/** Whether the words before a tool's name bring it in as a quotation or an example. */
export function isShownAsText(before: string): boolean {
  const prose = before.replace(/(```|[<{[]).{0,80}$/s, "");
  return /^\s*>/.test(lastLineOf(before)) || INTRODUCES_EXAMPLE.test(lastSentenceOf(prose));
}

function isQuoted(before: string, body: string): boolean {
  const line = lastLineOf(before);
  const isInsideQuotes = /^\s*>/.test(line) || /[`"'“„«]\s*$/.test(line) || before.split("```").length % 2 === 0;
  const lastSentence = lastSentenceOf(before);
  if (ANNOUNCES_CALL.test(lastSentence) && !/example/i.test(lastSentence)) return isInsideQuotes;
  // A fence after prose is how examples are shown, unless the prose says otherwise.
  return isInsideQuotes || INTRODUCES_EXAMPLE.test(lastSentence) || (body.startsWith("```") && before.trim() !== "");
}

/**
 * Finds calls that a model wrote as text. They must end the reply, since a model that calls a tool stops to wait for
 * it. In doubt the text is an answer.
 */
export function findLeak(text: string, messages: Message[], isTool: (name: string) => boolean): Leak | undefined {
  const sources = messages.filter(({ role }) => role === "user" || role === "tool").map((message) => message.text);
  const request = requestIn(messages);
  for (const start of possibleCallStarts(text).take(MAX_STARTS)) {
    const [before, body] = [text.slice(0, start), text.slice(start)];
    const calls = parseCalls(body);
    const isTagged = startsWithTag(body);
    if (!calls && !(isTagged && /^$|[.:!]$/.test(lastLineOf(before).trim()) && /[>\]}]\s*$/.test(body))) continue;

    if (isQuoted(before, body) || (!isTagged && ASKS_FOR_TEXT.test(request))) return undefined;
    const isCopied = (source: string): boolean =>
      source.includes(squash(body)) || (calls ?? []).some((call) => holdsCall(source, call));
    if (sources.map(squash).some(isCopied)) return undefined;
    if (!calls) return { start, calls: [] };
    // An invented name is a failed call, to be told so, unless JSON may be just what was asked for.
    const isInvented = (name: string): boolean =>
      TOOL_LIKE_NAME.test(name) && body.includes('"name"') && !/json/i.test(request);
    return isTagged || calls.every(({ name }) => isTool(name) || isInvented(name)) ? { start, calls } : undefined;
  }
  return undefined;
}
