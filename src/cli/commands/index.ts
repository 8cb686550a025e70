import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

/** Gives the exit code. */
export type Command = (line: CommandLine, shell: Shell) => Promise<number>;

/** Each is loaded only when it is used. `words` is the most that may follow it. */
export const COMMANDS: Record<string, { summary: string; words?: number; load(): Promise<{ default: Command }> }> = {
  chat: { summary: "Talk on the terminal", load: () => import("./chat.ts") },
  tools: { summary: "List the tools, their arguments and their cost", words: 0, load: () => import("./inspect.ts") },
  call: { summary: "Call one tool: call TOOL [JSON | key=value...]", load: () => import("./call.ts") },
  resources: {
    summary: "List the resources, or print one: resources [URI]",
    words: 1,
    load: () => import("./inspect.ts"),
  },
  prompts: { summary: "List the prompts, or print one: prompts [NAME]", load: () => import("./inspect.ts") },
  doctor: { summary: "Find out what is wrong", words: 0, load: () => import("./doctor.ts") },
  init: { summary: "Write a config for this folder", words: 0, load: () => import("./init.ts") },
  sessions: { summary: "List them; sessions show NAME; sessions remove NAME", load: () => import("./sessions.ts") },
  completions: { summary: "Print completions for bash, zsh or fish", words: 1, load: () => import("./completions.ts") },
  trust: { summary: "Trust this project's config as it stands", words: 1, load: () => import("./trust.ts") },
  config: {
    summary: "Show the merged config and where each part came from",
    words: 0,
    load: () => import("./config.ts"),
  },
  login: { summary: "Log in to a remote server", words: 1, load: () => import("./login.ts") },
  logout: { summary: "Forget a remote server's login", words: 1, load: () => import("./login.ts") },
  script: { summary: "Run one of mcphost's script files", load: () => import("./run.ts") },
  help: { summary: "Show this help", words: 1, load: () => import("./help.ts") },
};
