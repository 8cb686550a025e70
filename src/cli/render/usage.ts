import { stripVTControlCharacters } from "node:util";
import { type CommandDef, renderUsage } from "citty";
import { visible } from "../../base/text.ts";
import type { Output } from "../output.ts";
import { wrap } from "./wrap.ts";

/** citty's table of some flags or commands, under a title of ours. Gives nothing if there are none. */
export async function helpTable(title: string, definition: Pick<CommandDef, "args" | "subCommands">): Promise<string> {
  const usage = stripVTControlCharacters(await renderUsage({ meta: { name: "agent" }, ...definition }));
  const rows = usage.split("\n").filter((line) => /^ +\S/.test(line));
  return rows.length > 0 ? [title.toUpperCase(), ...rows.map((row) => row.trimEnd())].join("\n") : "";
}

export const helpList = (title: string, lines: string[] = []): string =>
  lines.length > 0 ? [title.toUpperCase(), ...lines.map((line) => `  ${line}`)].join("\n") : "";

export function printHelp(sections: string[], stdout: Output): void {
  const width = stdout.screen?.columns ?? Infinity;
  // Side by side, two columns may need more room than the terminal has.
  const fitted = (section: string): string =>
    section.split("\n").some(({ length }) => length > width)
      ? section.replace(/^ +(\S.*?) {4,}(?=\S)/gm, "  $1\n      ")
      : section;
  stdout.write(wrap(visible(`${sections.filter(Boolean).map(fitted).join("\n\n")}\n`), stdout));
}
