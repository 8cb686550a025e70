import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

/** Gives the exit code. */
export type Command = (line: CommandLine, shell: Shell) => Promise<number>;

/** Each is loaded only when it is used. */
export const COMMANDS: Record<string, { summary: string; load(): Promise<{ default: Command }> }> = {
  trust: { summary: "Trust this project's config as it stands", load: () => import("./trust.ts") },
  help: { summary: "Show this help", load: () => import("./help.ts") },
};
