import { stripVTControlCharacters } from "node:util";
import { type ArgsDef, type CommandDef, defineCommand, renderUsage } from "citty";
import { description } from "../../../package.json";
import { mapValues } from "../../base/json.ts";
import type { CommandLine } from "../command-line.ts";
import { COMMANDS, type CommandInfo } from "../command-list.ts";
import { FLAGS, type FlagName } from "../flags.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";

const EXAMPLES = `EXAMPLES

  cat notes.txt | agent "summarize"
  agent --dir . "what is in todo.txt?"
  agent --mcp "uvx mcp-server-time" --json "what time is it in Tokyo?"
  cat tickets.txt | agent --each --choice bug,question "label this ticket"
  agent           # chat
  agent doctor    # when something is wrong
`;

const SHARED_FLAGS: FlagName[] = ["config", "json", "quiet", "debug"];

const flagsNamed = (names: FlagName[]): ArgsDef => Object.fromEntries(names.map((name) => [name, FLAGS[name]]));

function definitionOf(name: string, { summary, ownFlags = [] }: CommandInfo): CommandDef {
  return defineCommand({ meta: { name, description: summary }, args: flagsNamed([...ownFlags, ...SHARED_FLAGS]) });
}

async function render(definition: CommandDef, usage: string): Promise<string> {
  return stripVTControlCharacters(await renderUsage(definition))
    .replace(/^USAGE.*/m, `USAGE  ${usage}`)
    .replace(/^Use .*--help.*\n?/m, "")
    .replace(/ +$/gm, "");
}

async function helpFor(topic = "help"): Promise<string> {
  const commands: Record<string, CommandInfo> = COMMANDS;
  const command = commands[topic];
  if (command && topic !== "help") {
    const text = await render(definitionOf(topic, command), `agent ${topic} [OPTIONS] ${command.usage ?? ""}`);
    return `${text.trimEnd()}\n\nagent --help lists the other options.`;
  }
  const own = Object.values(commands).flatMap(({ ownFlags = [] }) => ownFlags);
  const args = flagsNamed((Object.keys(FLAGS) as FlagName[]).filter((name) => !own.includes(name)));
  const subCommands = mapValues(commands, (command, name) => definitionOf(name, command));
  const usage = "agent [OPTIONS] PROMPT...\n       agent COMMAND [OPTIONS]\n       agent help COMMAND";
  return `${EXAMPLES}\n${await render({ meta: { name: "agent", description }, args, subCommands }, usage)}`;
}

export default async function help({ command, words }: CommandLine, { stdout }: Shell): Promise<number> {
  const body = await helpFor(command === "help" ? words[0] : command);
  // Side by side, the two columns need more room than many terminals have.
  const isNarrow = (stdout.screen?.columns ?? Infinity) < 120;
  const laidOut = isNarrow ? body.replace(/^ +(\S.*?) {2,}(?=\S)/gm, "  $1\n      ") : body;
  stdout.write(wrap(`${laidOut.trimEnd()}\n`, stdout));
  return 0;
}
