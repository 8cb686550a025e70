import type { Host } from "../../agent/host.ts";
import { untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import type { Config } from "../../config/schema.ts";
import type { Input } from "../../core/messages.ts";
import type { Answer, Run } from "../../core/run.ts";
import type { CommandLine } from "../command-line.ts";
import type { FlagName } from "../flags.ts";
import { addServerInput, gatherInput, hasInput } from "../input/gather.ts";
import { stdinIsTerminal } from "../input/stdin.ts";
import { completeAndClose, newRun, openHost, startUp } from "../open-host.ts";
import { createBatchReporter, createReporter } from "../render/reporter.ts";
import type { Shell } from "../shell.ts";

const BATCH_FLAGS: FlagName[] = ["input", "output", "null", "out"];
const NOT_FOR_BATCHES: FlagName[] = ["no-stdin", "session", "continue"];

function checkBatchFlags(line: CommandLine, { each, dryRun, json, output }: Config): void {
  const stray = (each ? NOT_FOR_BATCHES : BATCH_FLAGS).find((name) => line.has(name));
  if (stray) throw new AgentError("usage", `--${stray} ${each ? "does not go" : "goes"} with --each.`);
  if (each && json && output) throw new AgentError("usage", "Give --json or --output, not both.");
  if (dryRun && line.has("out")) throw new AgentError("usage", "--dry-run has no results to keep. Drop --out.");
}

async function answererFor(
  line: CommandLine,
  host: Host,
): Promise<{ answer(run: Run, input: Input): Promise<Answer> }> {
  if (!line.has("session") && !line.has("continue")) return host;
  const [{ Dialogue }, { namedSession }] = await Promise.all([
    import("../../agent/sessions/dialogue.ts"),
    import("../named-session.ts"),
  ]);
  const session = namedSession(line);
  return session ? new Dialogue(host, session) : host;
}

async function runOnce(line: CommandLine, shell: Shell, host: Host, run: Run): Promise<Answer | undefined> {
  const answerer = await answererFor(line, host);
  // The servers start while stdin is read, unless there may be nothing to do.
  const starting = host.config.noRunIfEmpty ? undefined : startUp(line, shell, host, run);
  starting?.catch(() => {});
  const input = await untilAborted(gatherInput(line, host.config, shell.log, run), run.signal);
  if (!input) return;
  shell.log.waitFor("the model and the servers");
  const { sources } = await (starting ?? startUp(line, shell, host, run));
  return answerer.answer(run, await untilAborted(addServerInput(line, sources, input), run.signal));
}

async function runRecords(line: CommandLine, shell: Shell, host: Host, run: Run): Promise<void> {
  shell.log.waitFor("the model and the servers");
  const [runtime, { runEach }] = await Promise.all([startUp(line, shell, host, run), import("./each.ts")]);
  await runEach(line, shell, host, runtime, run);
}

/** `agent PROMPT`: one run, or with `--each` one for each record. On a terminal with nothing to answer, a chat. */
export default async function run(line: CommandLine, shell: Shell): Promise<number> {
  const host = await openHost(line, shell);
  const { each, json, timeout } = host.config;
  checkBatchFlags(line, host.config);
  const isIdle = stdinIsTerminal() && shell.stdout.isTerminal && !each && !json && !hasInput(line, host.config);
  if (isIdle || line.mcphostFlags.has("no-exit")) return (await import("./chat.ts")).chatOn(line, shell, host);
  const publish = (each ? createBatchReporter : createReporter)(shell, json, host.mask);
  const run = newRun(shell, host, { publish, timeout: each ? undefined : timeout });
  return completeAndClose(shell, host, run, () => (each ? runRecords : runOnce)(line, shell, host, run));
}
