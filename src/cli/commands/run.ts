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
import { completeAndClose, hostOn, newRun, openHost, startUp } from "../open-host.ts";
import { renderAnswer } from "../render/answer.ts";
import { createBatchReporter, createReporter } from "../render/reporter.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

const BATCH_FLAGS: FlagName[] = ["input", "output", "null", "out"];
const NOT_FOR_BATCHES: FlagName[] = ["no-stdin", "session", "continue", "shell"];

function checkFlags(line: CommandLine, config: Config): void {
  const { each, dryRun, json, output, filter, group, schema, choice, code } = config;
  const batch = filter ? "--filter" : group ? "--group" : "--each";
  const stray = (each ? NOT_FOR_BATCHES : BATCH_FLAGS).find((name) => line.has(name));
  if (stray) throw new AgentError("usage", `--${stray} ${each ? "does not go" : "goes"} with ${batch}.`);
  if (each && json && output) throw new AgentError("usage", "Give --json or --output, not both.");
  if (dryRun && line.has("out")) throw new AgentError("usage", "--dry-run has no results to keep. Drop --out.");
  if (line.has("invert") && !filter) throw new AgentError("usage", "--invert goes with --filter.");
  const forms = { filter, group, schema, choice: !group && choice, [line.has("shell") ? "shell" : "code"]: code };
  const [first, second] = Object.entries(forms).flatMap(([name, value]) => (value ? name : []));
  if (second) throw new AgentError("usage", `Give --${first} or --${second}, not both.`);
  if ((filter || group) && line.words.length > Number(!!line.script))
    throw new AgentError("usage", `${batch} takes one text, in quotes, and no prompt beside it.`);
}

/** A person is there if the answer goes to a terminal that we can ask on. */
const isWatched = async ({ stdout, log }: Shell, { json, noAsk }: Config): Promise<boolean> =>
  stdout.isTerminal && log.stderr.isTerminal && !json && !noAsk && (await import("../terminal.ts")).hasTerminal();

async function answererFor(
  line: CommandLine,
  shell: Shell,
  host: Host,
): Promise<{ answer(run: Run, input: Input): Promise<Answer> }> {
  const isKept = host.config.keepLast !== false && (await isWatched(shell, host.config));
  if (!line.has("session") && !line.has("continue") && !isKept) return host;
  const [{ Dialogue }, { LastRun }, { namedSession }] = await Promise.all([
    import("../../agent/sessions/dialogue.ts"),
    import("../../agent/sessions/last-run.ts"),
    import("../named-session.ts"),
  ]);
  return new Dialogue(host, namedSession(line, host, isKept) ?? new LastRun({ goesOn: false, isKept }));
}

async function runOnce(line: CommandLine, shell: Shell, host: Host, run: Run): Promise<Answer | undefined> {
  const answerer = await answererFor(line, shell, host);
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

/** Prose is drawn as Markdown on a terminal. Code and data are printed as they are, to be copied. */
async function rendererFor({ stdout }: Shell, { code, schema, choice, dryRun }: Config): Promise<typeof renderAnswer> {
  const isProse = stdout.isTerminal && process.env.TERM !== "dumb" && !(code || schema || choice || dryRun);
  return isProse ? (await import("../render/markdown.ts")).renderMarkdown : (output) => renderAnswer(output, code);
}

async function writeCommand(line: CommandLine, shell: Shell): Promise<number> {
  const { asCommand, offerToRun, shellConfig, usersShell } = await import("../shell-command/index.ts");
  const program = usersShell();
  const own = { source: "flags", config: shellConfig(program) };
  const host = await hostOn(await readConfig(line, shell, (layers) => [own, ...layers]), line, shell);
  checkFlags(line, host.config);
  const run = newRun(shell, host, {
    publish: createReporter(shell, host.config.json, host.mask, await rendererFor(shell, host.config)),
  });
  const exitCode = await completeAndClose(shell, host, run, async () =>
    asCommand(run, await runOnce(line, shell, host, run)),
  );
  const { text, plan } = run.result;
  return exitCode === 0 && text && !plan && (await isWatched(shell, host.config))
    ? offerToRun(text, program, shell)
    : exitCode;
}

/** `agent PROMPT`: one run, or with `--each` one for each record. On a terminal with nothing to answer, a chat. */
export default async function run(line: CommandLine, shell: Shell): Promise<number> {
  if (line.has("shell")) return writeCommand(line, shell);
  const host = await openHost(line, shell);
  const { each, json, timeout } = host.config;
  checkFlags(line, host.config);
  const isIdle = stdinIsTerminal() && shell.stdout.isTerminal && !each && !json && !hasInput(line, host.config);
  if (isIdle || line.mcphostFlags.has("no-exit")) return (await import("./chat.ts")).chatOn(line, shell, host);
  const publish = each
    ? createBatchReporter(shell, json, host.mask)
    : createReporter(shell, json, host.mask, await rendererFor(shell, host.config));
  const run = newRun(shell, host, { publish, timeout: each ? undefined : timeout });
  return completeAndClose(shell, host, run, () => (each ? runRecords : runOnce)(line, shell, host, run));
}
