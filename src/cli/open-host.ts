import { Host, type HostOptions, type HostRuntime } from "../agent/host.ts";
import { unmatchedRules } from "../agent/settings.ts";
import { untilAborted } from "../base/abort.ts";
import { AgentError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import { traceTo } from "../base/trace.ts";
import { mergeLayers } from "../config/merge.ts";
import type { Config } from "../config/schema.ts";
import type { Run, RunOptions, Work } from "../core/run.ts";
import type { CommandLine } from "./command-line.ts";
import { globsOf, isOfCommandLine, readConfig } from "./settings.ts";
import type { Shell } from "./shell.ts";

const MAX_TRACED_CHARACTERS = 20_000;

/** A host on the merged config. Nothing has started yet. */
export async function openHost(line: CommandLine, shell: Shell, options?: HostOptions): Promise<Host> {
  return hostOn(await readConfig(line, shell), line, shell, options);
}

export async function hostOn(
  { config, layers, warnings }: Awaited<ReturnType<typeof readConfig>>,
  line: CommandLine,
  shell: Shell,
  options?: HostOptions,
): Promise<Host> {
  const unnamed = line.has("mcp") ? (await import("./mcp-flag.ts")).parseMcpFlags(line.list("mcp")).unnamed : [];
  const hasServers = Object.keys(config.mcpServers ?? {}).length > 0;
  const approvals = hasServers ? (await import("../agent/approvals.ts")).storedApprovals(config) : undefined;
  const host = new Host(config, { ...options, unnamed, approvals });
  const path = line.text("record");
  if (path !== undefined) {
    const { Recorder } = await import("../agent/recording/recorder.ts");
    const [flags, files] = [true, false].map((wanted) =>
      mergeLayers(layers.filter((layer) => isOfCommandLine(layer, line) === wanted)),
    );
    host.options.tap = new Recorder(path, host.mask, { flags: flags as Config, files: files as Config });
  }
  for (const warning of warnings) host.notice("config_unused", warning);
  if (config.debug) {
    traceTo((label, message) =>
      shell.log.line("debug", label, shorten(JSON.stringify(host.mask(message)), MAX_TRACED_CHARACTERS)),
    );
  }
  return host;
}

export function newRun(shell: Shell, host: Host, options: Pick<RunOptions, "publish"> & Partial<RunOptions>): Run {
  const { config } = host;
  return host.newRun({
    signal: shell.signal,
    ask: config.noAsk ? undefined : shell.ask,
    timeout: config.timeout,
    ...options,
  });
}

export async function startUp(line: CommandLine, shell: Shell, host: Host, run: Run): Promise<HostRuntime> {
  const runtime = await host.ready(run).catch(async (error) => {
    const hasNoModel =
      error instanceof AgentError && error.code === "model_missing" && !host.config.model && line.command !== "serve";
    if (hasNoModel && (await (await import("./first-model.ts")).offerFirstModel(shell, host.config, run)))
      return host.ready(run);
    throw error;
  });
  // A misspelt --deny would leave the tool that it meant unguarded.
  const unmatchedDenial = (): string | undefined =>
    host.config.noTools ? undefined : unmatchedRules("--deny", globsOf(line, "deny"), runtime.toolbox)[0];
  if (unmatchedDenial()) await untilAborted(runtime.toolbox.wakeAll(), run.signal);
  const unmatched = unmatchedDenial();
  if (unmatched) throw new AgentError("usage", unmatched);
  return runtime;
}

/** Does a command's one run, stops what the host started, and gives the exit code. */
export async function completeAndClose(shell: Shell, host: Host, run: Run, work: Work): Promise<number> {
  run.signal.addEventListener("abort", () => run.signal.reason?.code === "timeout" && shell.hurry());
  const { exitCode } = await run.complete(work, () => shell.finish(host.close()));
  if (run.failure?.cause) shell.log.line("debug", "debug", Bun.inspect(run.failure.cause));
  return exitCode;
}
