import type { Message } from "../messages.ts";
import type { TokenMeter } from "./tokens.ts";

const KEPT_CHARACTERS = 160;
const CUT_NOTE = "\n[The rest was removed to make room. It can be read again.]";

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
  const size = (some: Message[]): number => meter.request(some, []);
  const replace = (index: number, smaller: Message): void => {
    const saving = size([messages[index] as Message]) - size([smaller]);
    if (saving <= 0) return;
    freed += saving;
    messages[index] = smaller;
  };
  /** Removes the oldest of the stretches that each start with such a message, but never the last of them. */
  const removeOldest = (goal: number, starts: (message: Message, index: number) => boolean): void => {
    const [from, ...ends] = messages.flatMap((message, index) => (starts(message, index) ? [index] : []));
    if (from === undefined) return;
    let to = from;
    for (const end of ends) {
      if (freed >= goal) break;
      freed += size(messages.slice(to, end));
      to = end;
    }
    messages.splice(from, to - from);
  };
  let taskAt = messages.indexOf(task);
  const isCallOfTask = (message: Message, index: number): boolean =>
    index > taskAt && message.role === "assistant" && !!message.calls?.length;

  const latestCall = messages.findLastIndex(isCallOfTask);
  for (const [index, message] of messages.slice(0, latestCall < 0 ? undefined : latestCall).entries()) {
    if (freed >= wanted) break;
    if (message.role === "assistant" && message.thinking) replace(index, { ...message, thinking: undefined });
    if (message.role === "tool") replace(index, cut(message, KEPT_CHARACTERS));
  }
  removeOldest(wanted, ({ role }, index) => role === "user" && index <= taskAt);
  taskAt = messages.indexOf(task);
  removeOldest(excess, isCallOfTask);

  // What is left is the latest results, which the model has not seen yet.
  const results = [...messages.entries()].filter(([, { role }]) => role === "tool");
  const keptShare = 1 - (excess - freed) / size(results.map(([, message]) => message));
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
