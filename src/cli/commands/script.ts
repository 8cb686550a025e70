import type { ArgDef } from "citty";
import { messageOf } from "../../base/errors.ts";
import { mapValues } from "../../base/json.ts";
import { jsonLine, visible } from "../../base/text.ts";
import { listScripts } from "../../config/scripts/find.ts";
import type { Parameter } from "../../config/scripts/parameters.ts";
import type { Script } from "../../config/scripts/script.ts";
import type { CommandLine } from "../command-line.ts";
import { scriptValues } from "../input/gather.ts";
import { helpList, helpTable, printHelp } from "../render/usage.ts";
import { wrap } from "../render/wrap.ts";
import { definitionOf } from "../script-line.ts";
import type { Shell } from "../shell.ts";
import run from "./run.ts";

function asFlag({ type, choices, description, default: fallback }: Parameter): ArgDef {
  const need = fallback === undefined ? "Required" : fallback && `Default: ${fallback}`;
  const about = [description?.replace(/\s+/g, " ").replace(/\.? ?$/, ""), need].filter(Boolean).join(". ");
  if (type === "boolean") return { type, description: about };
  return { type: "string", valueHint: choices?.join("|") ?? (type === "string" ? "TEXT" : "N"), description: about };
}

const helpOf = async ({ description, parameters, usages }: Script, typed: string): Promise<string[]> => [
  description,
  helpList("Usage", [`agent script ${typed} [OPTIONS] [MORE WORDS FOR THE PROMPT]`]),
  helpList("Examples", usages),
  await helpTable("Parameters", { args: mapValues(parameters, asFlag) }),
  "agent --help lists the other options.",
];

async function list(line: CommandLine, { stdout, log }: Shell): Promise<number> {
  const files = await listScripts();
  const width = Math.max(...files.map(({ name }) => name.length));
  for (const file of files) {
    const script = await definitionOf(file).catch((error) => log.line("warn", "note", messageOf(error)));
    if (!script) continue;
    const { name, origin, path } = file;
    const { description, parameters } = script;
    stdout.write(
      line.has("json")
        ? jsonLine({ name, description, origin, path: origin === "built in" ? undefined : path, parameters })
        : wrap(visible(`${name.padEnd(width)}  ${description} (${origin})\n`), stdout),
    );
  }
  return 0;
}

/** `agent script [NAME-OR-FILE]` */
export default async function script(line: CommandLine, shell: Shell): Promise<number> {
  if (!line.script) return list(line, shell);
  const { file, definition } = line.script;
  if (definition && line.has("help")) {
    printHelp(await helpOf(definition, file.name), shell.stdout);
    return 0;
  }
  // A missing value is reported before any server starts.
  scriptValues(line);
  return run(line, shell);
}
