// Runs a plugin's command, from the command line or in a chat.
import { AgentError, pluginFailure } from "../base/errors.ts";
import { jsonLine, visible } from "../base/text.ts";
import type { Command, CommandContext, CommandInput } from "../core/command.ts";
import { CommandLine, isFlagName } from "./command-line.ts";
import type { FlagName } from "./flags.ts";
import { wrap } from "./render/wrap.ts";
import type { Shell } from "./shell.ts";

export async function runCommand(
  plugin: string,
  command: Command,
  input: CommandInput,
  ctx: CommandContext,
): Promise<number> {
  try {
    const code = await command.run(input, ctx);
    return typeof code === "number" ? code : 0;
  } catch (error) {
    throw error instanceof AgentError ? error : pluginFailure(plugin, `its command ${command.name}`, error);
  }
}

/** `line` has been read with the command's flags, and `words` are those after its name. */
export function runFromLine(
  plugin: string,
  command: Command,
  words: string[],
  line: CommandLine,
  shell: Shell,
): Promise<number> {
  const { stdout, log, signal } = shell;
  const own = Object.entries(line.parameterValues).map(([name, value]) => [
    name,
    command.flags?.[name]?.type === "boolean" ? value !== "false" : value,
  ]);
  const names = ["yes", "dry-run", "json", ...Object.keys(command.flags ?? {})] as FlagName[];
  const common = names.filter((name) => line.has(name)).map((name) => [name, line.text(name) ?? true]);
  log.setLevel({ quiet: line.has("quiet") && !line.has("dry-run"), debug: line.has("debug") });
  return runCommand(
    plugin,
    command,
    { words, flags: Object.fromEntries([...common, ...own]) },
    {
      cwd: process.cwd(),
      signal,
      ask: async (question) => (line.has("no-ask") ? undefined : shell.ask(question, signal)),
      print: (text, data = { text }) =>
        void stdout.write(line.has("json") ? jsonLine(data) : `${wrap(visible(text), stdout)}\n`),
      notice: (message) => log.line("info", command.name, message),
    },
  );
}

/** `agent NAME`, for a command that a config's plugin has. */
export async function runNamed(plugin: string, command: Command, { argv }: CommandLine, shell: Shell): Promise<number> {
  const { name, summary, usage = "", flags = {} } = command;
  const taken = Object.keys(flags).find(isFlagName);
  if (taken)
    throw new AgentError("config", `The command ${name} of "${plugin}" cannot have --${taken}, a flag of agent.`);
  const line = new CommandLine(argv, undefined, command);
  if (line.fault) throw line.fault;
  if (!line.has("help")) return runFromLine(plugin, command, line.words.slice(1), line, shell);
  const { helpList, helpTable, printHelp } = await import("./render/usage.ts");
  const options = await helpTable("Options", { args: flags });
  printHelp([summary, helpList("Usage", [`agent ${name} ${usage}`.trim()]), options], shell.stdout);
  return 0;
}
