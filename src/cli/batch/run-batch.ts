import { foreseeVerdict, hasOwnApprover } from "../../agent/foresee.ts";
import type { Host, HostParts } from "../../agent/host.ts";
import { AbortScope, untilAborted } from "../../core/abort.ts";
import { AgentError } from "../../core/errors.ts";
import { forEachInOrder } from "../../core/ordered.ts";
import type { Run } from "../../core/run.ts";
import type { Parts } from "../../core/task.ts";
import { shorten } from "../../core/text.ts";
import type { CommandLine } from "../command-line.ts";
import { addServerInput, promptOf, readFiles } from "../input/gather.ts";
import { stdinBytes } from "../input/stdin.ts";
import { SizeLimit } from "../input/text.ts";
import { renderRecordActivity } from "../render/activity.ts";
import type { Shell } from "../shell.ts";
import { OutFile } from "./out-file.ts";
import { type Batch, type RecordOutcome, runRecord } from "./record-run.ts";
import { type BatchRecord, type RecordFormat, readRecords } from "./records.ts";
import { Tally } from "./tally.ts";
import { fieldsIn } from "./template.ts";

async function warnOfUnaskableTools(parts: Parts, { config }: Host, run: Run): Promise<void> {
  if (hasOwnApprover(parts)) return;
  const asking = parts.toolbox.offered.filter((tool) => foreseeVerdict(parts, tool) === "ask");
  if (asking.length === 0 || (!config.noAsk && (await import("../terminal.ts")).hasTerminal())) return;
  const names = shorten(asking.map(({ name }) => name).join(", "), 200);
  run.notice(
    "no_terminal",
    `There is no terminal to ask on, so a record that calls one of these will fail: ${names}. See --allow.`,
  );
}

/** `--each`: one run for each record of stdin, on the same servers. `whole` stands for the batch itself. */
export async function runBatch(
  line: CommandLine,
  shell: Shell,
  host: Host,
  parts: HostParts,
  whole: Run,
): Promise<void> {
  const { config } = host;
  const limit = new SizeLimit(config.maxInput);
  const files = await readFiles(line, limit, whole.notice);
  const { prompt, attachments } = await addServerInput(line, parts.sources, {
    prompt: promptOf(line, config),
    attachments: files,
  });
  const format: RecordFormat = {
    kind: config.input ?? "lines",
    separator: line.has("null") ? "\0" : "\n",
    limit,
    wanted: fieldsIn(prompt),
  };
  await warnOfUnaskableTools(parts, host, whole);
  whole.emit({ type: "start", v: 1, model: parts.model.name, tools: parts.toolbox.offered.map(({ name }) => name) });

  const outPath = line.text("out");
  const job = [prompt, attachments, format.kind, config.systemPrompt, config.schema, config.choice];
  using scope = new AbortScope(whole.signal);
  const batch: Batch = {
    host,
    prompt,
    attachments,
    out: outPath ? await OutFile.open(outPath, job) : undefined,
    optionsFor: (record) => ({
      line: record,
      publish: renderRecordActivity(shell.log, host.mask, record),
      signal: scope.signal,
      ask: whole.options.ask,
      timeout: config.timeout,
    }),
  };
  const tally = new Tally(shell, batch);
  const running = new Set<Promise<unknown>>();
  const start = (record: BatchRecord): Promise<RecordOutcome> => {
    const outcome = runRecord(batch, record).finally(() => running.delete(outcome));
    running.add(outcome);
    return outcome;
  };
  try {
    const records = readRecords(stdinBytes(shell.log, "Each line is a record."), format);
    await untilAborted(
      forEachInOrder(records, config.jobs ?? 1, start, (outcome) => tally.take(outcome)),
      scope.signal,
    );
    batch.out?.requireNoneAfter(tally.done);
  } finally {
    scope.abort();
    await Promise.allSettled(running);
    batch.out?.close();
    shell.log.waitFor();
  }
  const code = tally.lost === tally.failed ? "server_failed" : "records_failed";
  if (tally.failed > 0) throw new AgentError(code, `${tally.failed} of ${tally.done} records failed.`);
  if (batch.out || tally.done === 0) shell.log.line("info", "progress", tally.summary);
}
