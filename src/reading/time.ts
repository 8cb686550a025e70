// How long reading takes, by the model's speed in earlier runs.
import { duration } from "../base/text.ts";
import type { RunContext } from "../core/run-context.ts";

/** What a reply is taken to be, where its length does not follow from the input's. */
export const REPLY_TOKENS = 150;
/** A shorter wait needs no word. */
const LONG_WAIT_SECONDS = 20;
const FEWEST_ANNOUNCED_TOKENS = 1000;

export const secondsFor = ({ model: { speed } }: RunContext, read: number, written: number): number | undefined =>
  speed && Math.ceil(read / speed.reads + written / speed.writes);

/** The model is silent while it reads an input that goes whole. */
export function announce(context: RunContext, tokens: number): void {
  const seconds = tokens >= FEWEST_ANNOUNCED_TOKENS ? (secondsFor(context, tokens, 0) ?? 0) : 0;
  if (seconds < LONG_WAIT_SECONDS || context.run.options.line !== undefined) return;
  const message = `reading ${tokens} tokens, about ${duration(seconds * 1000)}`;
  context.run.emit({ type: "progress", message, done: 0, total: 1 });
}
