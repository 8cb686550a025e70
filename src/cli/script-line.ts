import { AgentError } from "../base/errors.ts";
import { findScript, type ScriptFile } from "../config/scripts/find.ts";
import { parseScript, type Script } from "../config/scripts/script.ts";
import { CommandLine, isFlagName } from "./command-line.ts";

export async function definitionOf({ name, text, path, origin }: ScriptFile): Promise<Script> {
  const script = await parseScript(text, path);
  const taken = Object.keys(script.parameters).find(isFlagName);
  if (taken)
    throw new AgentError("config", `${path}: parameters.${taken}: --${taken} is a flag of agent. Choose another name.`);
  return script.isSkill && origin !== "named" ? { ...script, name } : script;
}

/** The line of `agent script NAME`, read again with that script's parameters. */
export async function withScript({ argv, words: [name = ""] }: CommandLine): Promise<CommandLine> {
  const file = await findScript(name);
  return new CommandLine(argv, { file, definition: file.isMcphosts ? undefined : await definitionOf(file) });
}
