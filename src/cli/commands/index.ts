import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

/** Gives the exit code. */
export type Command = (line: CommandLine, shell: Shell) => Promise<number>;

/** Each is loaded only when it is used. */
export const COMMANDS: Record<string, { summary: string; load(): Promise<{ default: Command }> }> = {
  chat: { summary: "Talk on the terminal", load: () => import("./chat.ts") },
  tools: { summary: "List the tools, their arguments and their cost", load: () => import("./inspect.ts") },
  call: { summary: "Call one tool: call TOOL [JSON | key=value...]", load: () => import("./call.ts") },
  resources: { summary: "List the resources, or print one: resources [URI]", load: () => import("./inspect.ts") },
  prompts: { summary: "List the prompts, or print one: prompts [NAME]", load: () => import("./inspect.ts") },
  doctor: { summary: "Find out what is wrong", load: () => import("./doctor.ts") },
  init: { summary: "Write a config for this folder", load: () => import("./init.ts") },
  sessions: { summary: "List them; sessions show NAME; sessions remove NAME", load: () => import("./sessions.ts") },
  completions: { summary: "Print completions for bash, zsh or fish", load: () => import("./completions.ts") },
  trust: { summary: "Trust this project's config as it stands", load: () => import("./trust.ts") },
  config: { summary: "Show the merged config and where each part came from", load: () => import("./config.ts") },
  login: { summary: "Log in to a remote server", load: () => import("./login.ts") },
  logout: { summary: "Forget a remote server's login", load: () => import("./login.ts") },
  script: { summary: "Run one of mcphost's script files", load: () => import("./run.ts") },
  help: { summary: "Show this help", load: () => import("./help.ts") },
};
