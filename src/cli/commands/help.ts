import type { ArgsDef } from "citty";
import { description } from "../../../package.json";
import { mapValues } from "../../base/json.ts";
import type { CommandLine } from "../command-line.ts";
import { COMMANDS, type CommandInfo, isCommand } from "../command-list.ts";
import { FLAG_GROUPS, FLAGS, type FlagName } from "../flags.ts";
import { helpList, helpTable, printHelp } from "../render/usage.ts";
import type { Shell } from "../shell.ts";

const EXAMPLES = [
  'cat notes.txt | agent "summarize"',
  'agent --dir . "what is in todo.txt?"',
  'agent --each --choice bug,question "label this ticket" < tickets.txt',
];

const flagsNamed = (names: string[]): ArgsDef =>
  Object.fromEntries(names.map((name) => [name, FLAGS[name as FlagName]]));

async function commandHelp(
  name: string,
  { summary, usage = "", examples, ownFlags = [], flags = [] }: CommandInfo,
): Promise<string[]> {
  return [
    `${summary}.`,
    helpList("Usage", [`agent ${name} ${usage}`.trim()]),
    helpList("Examples", examples),
    await helpTable("Options", { args: flagsNamed([...ownFlags, ...flags]) }),
    flags.length > 0 ? "agent --help lists the other options." : "",
  ];
}

async function generalHelp(): Promise<string[]> {
  const commands: Record<string, CommandInfo> = COMMANDS;
  const own: string[] = Object.values(commands).flatMap(({ ownFlags = [] }) => ownFlags);
  const [common = "", ...groups] = await Promise.all(
    Object.entries(FLAG_GROUPS).map(([title, flags]) =>
      helpTable(title, { args: flagsNamed(Object.keys(flags).filter((name) => !own.includes(name))) }),
    ),
  );
  const subCommands = mapValues(commands, ({ summary }, name) => ({ meta: { name, description: summary } }));
  return [
    `${description}.`,
    helpList("Examples", EXAMPLES),
    common,
    helpList("Usage", ["agent [OPTIONS] PROMPT...", "agent COMMAND [OPTIONS]", "agent COMMAND --help"]),
    await helpTable("Commands", { subCommands }),
    ...groups,
  ];
}

export default async function help({ command, words }: CommandLine, { stdout }: Shell): Promise<number> {
  const topic = (command === "help" ? words[0] : command) ?? "help";
  printHelp(await (isCommand(topic) && topic !== "help" ? commandHelp(topic, COMMANDS[topic]) : generalHelp()), stdout);
  return 0;
}
