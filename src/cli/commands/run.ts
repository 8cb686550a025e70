import { Host, type HostParts } from "../../agent/host.ts";
import { unmatchedRules } from "../../agent/settings.ts";
import type { Config } from "../../config/schema.ts";
import { untilAborted } from "../../core/abort.ts";
import { AgentError } from "../../core/errors.ts";
import { Run } from "../../core/run.ts";
import type { CommandLine } from "../command-line.ts";
import type { FlagName } from "../flags.ts";
import { addServerInput, gatherInput } from "../input/gather.ts";
import { createBatchReporter, createReporter } from "../render/reporter.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

const BATCH_FLAGS: FlagName[] = ["input", "null", "out"];

function checkBatchFlags(line: CommandLine, config: Config): void {
  const stray = config.each ? undefined : BATCH_FLAGS.find((name) => line.has(name));
  if (stray) throw new AgentError("usage", `--${stray} goes with --each.`);
  if (config.each && line.has("no-stdin"))
    throw new AgentError("usage", "--each reads its records from stdin. Drop --no-stdin.");
  if (config.dryRun && line.has("out")) throw new AgentError("usage", "--dry-run has no results to keep. Drop --out.");
}

export async function startUp(line: CommandLine, host: Host, run: Run): Promise<HostParts> {
  const parts = await host.ready(run);
  // A misspelt --deny would leave the tool that it meant unguarded.
  const [unmatched] = host.config.noTools ? [] : unmatchedRules("--deny", line.list("deny"), parts.toolbox);
  if (unmatched) throw new AgentError("usage", unmatched);
  return parts;
}

async function runOnce(line: CommandLine, { log }: Shell, host: Host, run: Run): Promise<void> {
  // The servers start while stdin is read, unless there may be nothing to do.
  const starting = host.config.noRunIfEmpty ? undefined : startUp(line, host, run);
  starting?.catch(() => {});
  const input = await untilAborted(
    gatherInput(line, host.config, log, (code, text) => run.notice(code, text)),
    run.signal,
  );
  if (!input) return;
  log.waitFor("Ollama and the servers");
  const { sources } = await (starting ?? startUp(line, host, run));
  await host.answer(run, await untilAborted(addServerInput(line, sources, input), run.signal));
}

async function runEach(line: CommandLine, shell: Shell, host: Host, run: Run): Promise<void> {
  shell.log.waitFor("Ollama and the servers");
  const [parts, { runBatch }] = await Promise.all([startUp(line, host, run), import("../batch/run-batch.ts")]);
  await runBatch(line, shell, host, parts, run);
}

/** `agent PROMPT`: one run, or with `--each` one for each record. */
export default async function run(line: CommandLine, shell: Shell): Promise<number> {
  const { config, warnings } = await readConfig(line, shell);
  checkBatchFlags(line, config);
  const host = new Host(config);
  for (const warning of warnings) host.notice("config_unused", warning);
  const run = new Run({
    publish: (config.each ? createBatchReporter : createReporter)(shell, config.json, host.mask),
    signal: shell.signal,
    ask: config.noAsk ? undefined : shell.ask,
    timeout: config.each ? undefined : config.timeout,
  });
  const { exitCode } = await run.complete(
    () => (config.each ? runEach : runOnce)(line, shell, host, run),
    () => shell.finish(host.close()),
  );
  if (run.failure?.cause) shell.log.line("debug", "debug", Bun.inspect(run.failure.cause));
  return exitCode;
}
