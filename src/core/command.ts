import type { Question } from "./question.ts";

/** @internal */
export const COMMAND_NAME = /^[a-z][a-z\d-]*$/;

export interface CommandContext {
  readonly cwd: string;
  readonly signal: AbortSignal;
  /** Gives undefined when nobody is there to ask. */
  ask(question: Question): Promise<string | undefined>;
  /** Writes a line to stdout. With `--json`, it writes `data` in its place. */
  print(text: string, data?: object): void;
  /** Writes a line to stderr. */
  notice(message: string): void;
}

/** What was typed after a command's name. */
export interface CommandInput {
  words: string[];
  /** Its own flags that were given, and `yes`, `dry-run` and `json`. */
  flags: Record<string, string | boolean | undefined>;
}

/** `agent NAME`, and `/NAME` in a chat. It runs with no model and no server, and before its plugin's `setup`. */
export interface Command {
  name: string;
  summary: string;
  /** What follows the name, for its help. */
  usage?: string;
  flags?: Record<string, { type: "string" | "boolean"; description?: string }>;
  /** May give an exit code. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a command may end without a return statement
  run(input: CommandInput, ctx: CommandContext): number | void | Promise<number | void>;
}
