import { stripVTControlCharacters } from "node:util";
import { defineCommand, renderUsage } from "citty";
import { description } from "../../../package.json";
import type { CommandLine } from "../command-line.ts";
import { FLAGS } from "../flags.ts";
import type { Shell } from "../shell.ts";
import { COMMANDS } from "./index.ts";

const EXAMPLES = `EXAMPLES

  cat notes.txt | agent "summarize"
  agent --dir . "what is in todo.txt?"
  agent --mcp "uvx mcp-server-time" --json "what time is it in Tokyo?"
`;

export default async function help(_line: CommandLine, { stdout }: Shell): Promise<number> {
  const subCommands = Object.fromEntries(
    Object.entries(COMMANDS).map(([name, { summary }]) => [
      name,
      defineCommand({ meta: { name, description: summary } }),
    ]),
  );
  const usage = await renderUsage(defineCommand({ meta: { name: "agent", description }, args: FLAGS, subCommands }));
  const body = stripVTControlCharacters(usage)
    .replace(/^USAGE.*/m, "USAGE  agent [OPTIONS] PROMPT...\n       agent COMMAND [OPTIONS]")
    .replace(/^Use .*--help.*\n?/m, "")
    .replace(/ +$/gm, "");
  stdout.write(`${EXAMPLES}\n${body.trimEnd()}\n`);
  return 0;
}
