import { stripVTControlCharacters } from "node:util";
import { defineCommand, renderUsage } from "citty";
import { description } from "../../../package.json";
import type { CommandLine } from "../command-line.ts";
import { FLAGS } from "../flags.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";
import { COMMANDS } from "./index.ts";

const EXAMPLES = `EXAMPLES

  cat notes.txt | agent "summarize"
  agent --dir . "what is in todo.txt?"
  agent --mcp "uvx mcp-server-time" --json "what time is it in Tokyo?"
  cat tickets.txt | agent --each --choice bug,question "label this ticket"
  agent           # chat
  agent doctor    # when something is wrong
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
  // Side by side, the two columns need more room than many terminals have.
  const isNarrow = (stdout.screen?.columns ?? Infinity) < 120;
  const laidOut = isNarrow ? body.replace(/^ +(\S.*?) {2,}(?=\S)/gm, "  $1\n      ") : body;
  stdout.write(wrap(`${EXAMPLES}\n${laidOut.trimEnd()}\n`, stdout));
  return 0;
}
