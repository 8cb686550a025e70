import type { CommandLine } from "../command-line.ts";
import type { CommandName } from "../command-list.ts";
import type { Shell } from "../shell.ts";

/** Gives the exit code. */
export type Command = (line: CommandLine, shell: Shell) => Promise<number>;

/** Each is loaded only when it is used. */
export const LOADERS: Record<CommandName, () => Promise<{ default: Command }>> = {
  chat: () => import("./chat.ts"),
  mcp: () => import("./mcp.ts"),
  tools: () => import("./inspect.ts"),
  call: () => import("./call.ts"),
  resources: () => import("./inspect.ts"),
  prompts: () => import("./inspect.ts"),
  models: () => import("./models.ts"),
  doctor: () => import("./doctor.ts"),
  init: () => import("./init.ts"),
  sessions: () => import("./sessions.ts"),
  undo: () => import("./undo.ts"),
  replay: () => import("./replay.ts"),
  completions: () => import("./completions.ts"),
  plugins: () => import("./plugins.ts"),
  trust: () => import("./trust.ts"),
  config: () => import("./config.ts"),
  login: () => import("./login.ts"),
  logout: () => import("./login.ts"),
  script: () => import("./script.ts"),
  serve: () => import("./serve.ts"),
  help: () => import("./help.ts"),
};
