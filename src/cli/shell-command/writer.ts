// Has the model write one command, and sends it back once if that would not start.
import { basename } from "node:path";
import { firstBlock } from "../../base/code-block.ts";
import { AgentError } from "../../base/errors.ts";
import type { Config } from "../../config/schema.ts";
import type { Message } from "../../core/messages.ts";
import type { Plugin } from "../../core/plugin.ts";
import type { Answer, Run } from "../../core/run.ts";
import { faultOf } from "./check.ts";

const SYSTEMS: Record<string, string> = { linux: "Linux, with GNU tools", darwin: "macOS, with BSD tools" };

/** As earlier turns, since a model then writes no more than they have. */
const EXAMPLES = [
  ["how many lines of a.txt have the word tea", "grep -cw tea a.txt"],
  ["the three oldest files here", "ls -tr | head -3"],
  ["empty folders below this one", "find . -type d -empty"],
];

/** The person's own, if it is one that can check a command without running it. */
export function usersShell(): string {
  const own = process.env.SHELL ?? "";
  const shell = (/^(ba|z|k|da|fi)?sh$/.test(basename(own)) && Bun.which(own)) || Bun.which("sh");
  if (!shell) throw new AgentError("usage", "--shell needs sh, bash, zsh or fish, and none is found.");
  return shell;
}

/** A model may copy the prompt sign of a manual. */
const commandIn = (code: string): string => code.trim().replace(/^\$ /, "");

/** A command that failed its check, or was cut short, must not reach stdout. */
export const asCommand = (run: Run, answer?: Answer): Answer | undefined =>
  answer?.plan ? answer : answer && { text: run.failure ? "" : commandIn(answer.text) };

export const CHECKER = "shell-command";

export function checker(shell: string): Plugin {
  const examples = EXAMPLES.flatMap(([task = "", command]): Message[] => [
    { role: "user", text: task },
    { role: "assistant", text: `\`\`\`sh\n${command}\n\`\`\`` },
  ]);
  const plugin: Plugin<{ isSentBack?: boolean }> = {
    name: CHECKER,
    state: () => ({}),
    beforeModel: ({ messages }) =>
      messages[0]?.role === "system" ? { messages: messages.toSpliced(1, 0, ...examples) } : {},
    async onAnswer({ text, canRetry }, { state, signal, fail }) {
      const block = firstBlock(text);
      const fault = block ? await faultOf(commandIn(block.code), shell, signal) : "It is in no code block.";
      if (!fault) return;
      if (state.isSentBack || !canRetry)
        return fail(`The model wrote no command that would start. ${fault}\n${block?.code ?? text}`, "answer_invalid");
      state.isSentBack = true;
      return { retry: `${fault} Write another command.` };
    },
  };
  return plugin as Plugin;
}

export function shellConfig(shell: string): Config {
  const system = SYSTEMS[process.platform] ?? process.platform;
  return {
    code: true,
    noTools: true,
    systemPrompt: `Write one ${basename(shell)} command for the task, on ${system}. It runs in the folder that the task is about.`,
    plugins: [checker(shell)],
  };
}
