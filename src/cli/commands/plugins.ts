import { AgentError } from "../../base/errors.ts";
import type { CommandLine } from "../command-line.ts";
import { COMMANDS } from "../command-list.ts";
import type { Shell } from "../shell.ts";

type Action = (words: string[], line: CommandLine, shell: Shell) => Promise<number>;

/** Each with the fewest and the most words that follow it. */
const ACTIONS: Record<string, [least: number, most: number, load: () => Promise<Action>]> = {
  add: [0, Infinity, async () => (await import("../plugins/manage.ts")).add],
  update: [0, Infinity, async () => (await import("../plugins/manage.ts")).update],
  remove: [1, Infinity, async () => (await import("../plugins/manage.ts")).remove],
  list: [0, 0, async () => (await import("../plugins/list.ts")).list],
  new: [1, 1, async () => (await import("../plugins/new.ts")).create],
  test: [0, Infinity, async () => (await import("../plugins/test.ts")).test],
  pack: [0, 1, async () => (await import("../plugins/new.ts")).pack],
};

/** `agent plugins ACTION` */
export default async function plugins(line: CommandLine, shell: Shell): Promise<number> {
  const [action = "list", ...words] = line.words;
  const [least = 0, most = 0, load] = (Object.hasOwn(ACTIONS, action) && ACTIONS[action]) || [];
  if (load && words.length >= least && words.length <= most) return (await load())(words, line, shell);
  const advice = "A prompt that starts with that word goes after -p.";
  throw new AgentError("usage", `Use agent plugins ${COMMANDS.plugins.usage}. ${advice}`);
}
