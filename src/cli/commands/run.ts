import { Host } from "../../agent/host.ts";
import { unmatchedRules } from "../../agent/settings.ts";
import { mergeLayers } from "../../config/layers.ts";
import { untilAborted } from "../../core/abort.ts";
import { AgentError } from "../../core/errors.ts";
import type { Input } from "../../core/messages.ts";
import { Run } from "../../core/run.ts";
import type { Parts } from "../../core/task.ts";
import type { CommandLine } from "../command-line.ts";
import { createReporter } from "../render/reporter.ts";
import { readLayers } from "../settings.ts";
import type { Shell } from "../shell.ts";
import { readStdin, stdinIsTerminal } from "../stdin.ts";

async function readInput(line: CommandLine, shell: Shell, signal: AbortSignal): Promise<Input> {
  const prompt = [...line.list("prompt"), ...line.words].join(" ").trim();
  const text = line.has("no-stdin") || stdinIsTerminal() ? "" : await readStdin(shell.log, signal);
  if (!prompt && !text.trim()) {
    throw new AgentError("usage", 'There is no prompt and no input. Try: cat notes.txt | agent "summarize"');
  }
  return { prompt, attachments: text.trim() ? [{ name: "stdin", text }] : [] };
}

/** A misspelt --deny would leave the tool that it meant unguarded. */
function requireDeniedTools(globs: string[], { toolbox }: Parts): void {
  const [unmatched] = unmatchedRules("--deny", globs, toolbox);
  if (unmatched) throw new AgentError("usage", unmatched);
}

/** `agent PROMPT`: one run. */
export default async function runOnce(line: CommandLine, shell: Shell): Promise<number> {
  const { signal, log } = shell;
  const askForTrust = line.has("no-ask") ? () => undefined : shell.ask;
  const layers = readLayers(line, async (question) => askForTrust(question, signal));
  const config = mergeLayers(await untilAborted(layers, signal));
  log.setLevel(config);

  const host = new Host(config);
  const publish = createReporter(shell, config.json, host.mask);
  const run = new Run({ publish, signal, ask: config.noAsk ? undefined : shell.ask, timeout: config.timeout });
  const { exitCode } = await run.complete(
    async () => {
      // The servers start while stdin is read.
      const starting = host.ready(run);
      starting.catch(() => {});
      const input = await readInput(line, shell, run.signal);
      log.waitFor("Ollama and the servers");
      const parts = await starting;
      if (!config.noTools) requireDeniedTools(line.list("deny"), parts);
      await host.answer(run, input);
    },
    () => shell.finish(host.close()),
  );
  if (run.failure?.cause) log.line("debug", "debug", Bun.inspect(run.failure.cause));
  return exitCode;
}
