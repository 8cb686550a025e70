import type { Message } from "./messages.ts";
import type { TokenMeter } from "./tokens.ts";

const KEPT_CHARACTERS = 160;
const CUT_NOTE = "\n[The rest was removed to make room.]";

/** Shrinking restarts Ollama's cache, so it goes well below the limit and need not come again soon. */
export const SHRINK_TO = 0.6;

/**
 * Frees tokens in place, giving up the least useful first. The system prompt and the task always stay, and so does a
 * call while its result does. `excess` is what must go and `wanted` what should. Gives whether anything went.
 */
export function shrinkHistory(
  messages: Message[],
  task: Message,
  excess: number,
  wanted: number,
  meter: TokenMeter,
): boolean {
  let freed = 0;
  const size = (...some: Message[]): number => meter.request(some, []);
  const replace = (index: number, smaller: Message): void => {
    const saving = size(messages[index] as Message) - size(smaller);
    if (saving <= 0) return;
    freed += saving;
    messages[index] = smaller;
  };
  /** Removes the first message of a kind that lies before another, and all up to that other. */
  const removeFirst = (starts: (message: Message, index: number) => boolean): boolean => {
    const [from, to] = messages.flatMap((message, index) => (starts(message, index) ? [index] : []));
    if (from === undefined || to === undefined) return false;
    freed += size(...messages.splice(from, to - from));
    return true;
  };
  const isCalling = (message: Message): boolean => message.role === "assistant" && !!message.calls?.length;
  const latestCall = (): number =>
    messages.findLastIndex((message, index) => isCalling(message) && index > messages.indexOf(task));

  for (const [index, message] of messages.slice(0, latestCall() < 0 ? undefined : latestCall()).entries()) {
    if (freed >= wanted) break;
    if (message.role === "assistant") replace(index, { ...message, thinking: undefined });
    if (message.role === "tool") replace(index, cut(message, KEPT_CHARACTERS));
  }
  while (freed < wanted && removeFirst(({ role }, index) => role === "user" && index <= messages.indexOf(task)));
  while (freed < excess && removeFirst((message, index) => isCalling(message) && index > messages.indexOf(task)));

  // What is left is the latest results, which the model has not seen yet.
  const results = [...messages.entries()].filter(([, { role }]) => role === "tool");
  const keptShare = 1 - (excess - freed) / size(...results.map(([, message]) => message));
  for (const [index, message] of freed < excess ? results : []) {
    replace(index, cut(message, Math.max(KEPT_CHARACTERS, message.text.length * keptShare * 0.9)));
  }
  return freed > 0;
}

function cut(message: Message, length: number): Message {
  return {
    ...message,
    text: message.text.slice(0, length).toWellFormed() + CUT_NOTE,
    ...("images" in message && { images: undefined }),
  };
}
