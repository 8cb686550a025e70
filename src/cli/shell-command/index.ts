// `agent --shell`: one command, which only the person at the terminal can have run.
import { AgentError } from "../../base/errors.ts";
import { LineEditor } from "../chat/line-editor.ts";
import type { Shell } from "../shell.ts";
import { openTerminal } from "../terminal.ts";

export { asCommand, shellConfig, usersShell } from "./writer.ts";

async function edited(command: string, shell: Shell): Promise<string | undefined> {
  using terminal = openTerminal();
  return terminal && (await new LineEditor(terminal, [], () => []).read("$ ", shell.signal, command));
}

/** Gives the exit code: the command's own, if it is run. */
export async function offerToRun(command: string, program: string, shell: Shell): Promise<number> {
  await shell.stdout.drained();
  const typed = await shell.ask({ message: "Run it? (run / edit / drop, the default)" }, shell.signal);
  const choice = ["run", "edit"].find((word) => typed && word.startsWith(typed.toLowerCase()));
  const chosen = choice === "edit" ? await edited(command, shell) : choice && command;
  if (!chosen?.trim()) return 0;
  // Ctrl-C is for the command.
  shell.onInterrupt = (): void => {};
  try {
    return await Bun.spawn([program, "-c", ` ${chosen}`], {
      stdio: ["inherit", "inherit", "inherit"],
      signal: shell.signal,
    }).exited;
  } catch (error) {
    throw new AgentError("internal", `${program} did not start.`, { cause: error });
  }
}
