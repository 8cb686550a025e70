import { version } from "../../package.json";
import { AgentError, toAgentError } from "../base/errors.ts";
import { createMask } from "../base/secrets.ts";
import { COMMAND_NAME, type Command } from "../core/command.ts";
import { Run } from "../core/run.ts";
import { CommandLine } from "./command-line.ts";
import { COMMANDS, type CommandInfo, isCommand } from "./command-list.ts";
import { LOADERS } from "./commands/index.ts";
import run from "./commands/run.ts";
import { createReporter } from "./render/reporter.ts";
import { readConfig } from "./settings.ts";
import { Shell } from "./shell.ts";

/** Set by build.ts. */
declare const COMMIT: string | undefined;

function checkFlags(line: CommandLine): void {
  const commands = Object.entries<CommandInfo>(COMMANDS);
  for (const flag of line.given) {
    const owners = commands.flatMap(([name, { ownFlags }]) => (ownFlags?.includes(flag) ? name : []));
    if (owners.length > 0 && !owners.includes(line.command ?? ""))
      throw new AgentError("usage", `--${flag} goes with agent ${owners.join(" or agent ")}.`);
  }
  if (line.has("record") && !["chat", "script", undefined].includes(line.command))
    throw new AgentError(
      "usage",
      `--record goes with a prompt, a chat or a script, and not with agent ${line.command}.`,
    );
}

/** Only the very first argument can be a plugin's command, so that `-p` always gives a prompt. */
async function pluginCommandOf(line: CommandLine, shell: Shell): Promise<[plugin: string, Command] | undefined> {
  const [name = ""] = line.argv;
  if (line.command || !COMMAND_NAME.test(name)) return undefined;
  const reading = readConfig(line, shell);
  // What is wrong with the line itself is said first.
  const read = await (line.fault || line.has("help") || line.has("version") ? reading.catch(() => {}) : reading);
  for (const plugin of read?.config.plugins ?? []) {
    const command = plugin.commands?.find((command) => command.name === name);
    if (command) return [plugin.name, command];
  }
  return undefined;
}

async function dispatch(first: CommandLine, shell: Shell): Promise<number> {
  const namesScript = first.command === "script" && first.words.length > 0;
  const line = namesScript ? await (await import("./script-line.ts")).withScript(first) : first;
  const ofPlugin = await pluginCommandOf(line, shell);
  if (ofPlugin) return (await import("./plugin-command.ts")).runNamed(...ofPlugin, line, shell);
  if (line.fault) throw line.fault;
  if (line.has("version")) {
    shell.stdout.write(`agent ${version} (${typeof COMMIT === "string" ? COMMIT : "from source"})\n`);
    return 0;
  }
  const name = line.has("help") && !line.script?.definition ? "help" : line.command;
  if (name !== "help") checkFlags(line);
  if (!name || !isCommand(name)) return run(line, shell);
  const command: CommandInfo = COMMANDS[name];
  const isTopic = name !== "help" || line.words.every(isCommand);
  if (!line.has("help") && (line.words.length > (command.words ?? Infinity) || !isTopic)) {
    const typed = [name, ...line.words].join(" ");
    throw new AgentError(
      "usage",
      `"${name}" is a command, and cannot use these words. As a prompt: agent -p "${typed}"`,
    );
  }
  return (await LOADERS[name]()).default(line, shell);
}

/** A failure outside any run still ends with a `result`. */
async function report(error: unknown, line: CommandLine, shell: Shell): Promise<number> {
  const failure = toAgentError(error);
  const publish = createReporter(shell, line.has("json"), createMask([]));
  const { exitCode } = await new Run({ publish }).complete(() => Promise.reject(failure));
  if (failure.cause) shell.log.line("debug", "debug", Bun.inspect(failure.cause));
  return exitCode;
}

/** Does what the command line says, and exits. */
export async function execute(argv: string[]): Promise<never> {
  const shell = new Shell();
  const line = new CommandLine(argv).withCommandFirst();
  shell.log.setLevel({ quiet: line.has("quiet"), debug: line.has("debug") });
  return shell.exit(await dispatch(line, shell).catch((error) => report(error, line, shell)));
}
