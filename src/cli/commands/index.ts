import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

/** Gives the exit code. */
export type Command = (line: CommandLine, shell: Shell) => Promise<number>;

/** Each is loaded only when it is used. */
export const COMMANDS: Record<string, { summary: string; load(): Promise<{ default: Command }> }> = {
  trust: { summary: "Trust this project's config as it stands", load: () => import("./trust.ts") },
  config: { summary: "Show the merged config and where each part came from", load: () => import("./config.ts") },
  login: { summary: "Log in to a remote server", load: () => import("./login.ts") },
  logout: { summary: "Forget a remote server's login", load: () => import("./login.ts") },
  script: { summary: "Run one of mcphost's script files", load: () => import("./run.ts") },
  help: { summary: "Show this help", load: () => import("./help.ts") },
};
