import type { FlagName } from "./flags.ts";

export interface CommandInfo {
  /** What follows the name. */
  usage?: string;
  summary: string;
  /** The most words that may follow it. */
  words?: number;
  /** The flags that only this command takes. */
  ownFlags?: FlagName[];
}

export const COMMANDS = {
  chat: { usage: "[PROMPT]", summary: "Talk on the terminal" },
  tools: { summary: "List the tools, their arguments and their cost", words: 0 },
  call: { usage: "TOOL [JSON | key=value...]", summary: "Call one tool" },
  resources: { usage: "[URI]", summary: "List the resources, or print one", words: 1 },
  prompts: { usage: "[NAME]", summary: "List the prompts, or print one" },
  models: { summary: "List the server's models, and what each can do", words: 0 },
  doctor: { summary: "Find out what is wrong", words: 0 },
  init: { summary: "Write a config for this folder", words: 0 },
  sessions: { usage: "[show NAME | remove NAME...]", summary: "List, show or remove sessions" },
  replay: {
    usage: "FILE",
    summary: "Run a recording again, with no model and no server",
    words: 1,
    ownFlags: ["show", "check"],
  },
  completions: { usage: "bash|zsh|fish", summary: "Print a shell's completions", words: 1 },
  trust: { usage: "[FOLDER]", summary: "Trust this project's config as it stands", words: 1 },
  config: { summary: "Show the merged config and where each part came from", words: 0 },
  login: { usage: "SERVER", summary: "Log in to a remote server", words: 1 },
  logout: { usage: "SERVER", summary: "Forget a remote server's login", words: 1 },
  script: { usage: "FILE", summary: "Run one of mcphost's script files" },
  help: { usage: "[COMMAND]", summary: "Show this help", words: 1 },
} satisfies Record<string, CommandInfo>;

export type CommandName = keyof typeof COMMANDS;

export const isCommand = (word: string): word is CommandName => Object.hasOwn(COMMANDS, word);
