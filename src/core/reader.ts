import type { Input } from "./messages.ts";
import type { Context } from "./plugin.ts";

/** A prompt and its material, with the most tokens that the model is to get of that. */
export interface LongInput extends Input {
  maxTokens: number;
}

/** What the model gets in place of a long input. */
export interface Excerpt {
  text: string;
  /** One sentence for the user, which says how much was read, and how. */
  note: string;
  /** Whether it accounts for all of the input, as a count does and a few passages do not. */
  isWhole?: boolean;
}

/** A way to read input that does not fit the context. Its name is a value of `--overflow`. */
export interface Reader<State = unknown> {
  name: string;
  /** Whether `--overflow auto` takes it, ahead of the built-in ways. */
  suits?(input: Input, ctx: Context<State>): boolean | Promise<boolean>;
  read(input: LongInput, ctx: Context<State>): Excerpt | Promise<Excerpt>;
}

export const WAYS = ["auto", "search", "fold", "query", "pick", "combine", "map", "head", "tail", "fail"] as const;

/** One of `WAYS`, or the name of a plugin's reader. */
export type Way = (typeof WAYS)[number] | (string & {});
