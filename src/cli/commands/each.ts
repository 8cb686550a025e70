import { textToResume } from "../../agent/batch/earlier-records.ts";
import { type BatchOptions, runBatch } from "../../agent/batch/run-batch.ts";
import { fieldsIn } from "../../agent/batch/template.ts";
import type { Host, HostRuntime } from "../../agent/host.ts";
import { shorten } from "../../base/text.ts";
import { fileReadingOf } from "../../config/file-reading.ts";
import { hasOwnApprover, predictApproval } from "../../core/call/predict.ts";
import type { Run } from "../../core/run.ts";
import type { Runtime } from "../../core/run-context.ts";
import { recordsOfFile } from "../../input/file-records.ts";
import type { RecordFormat } from "../../input/records.ts";
import { modeOf } from "../batch/mode.ts";
import type { CommandLine } from "../command-line.ts";
import { addServerInput, filesInEarlierReleases, promptOf, readFiles, scriptValues } from "../input/gather.ts";
import { stdinBytes } from "../input/stdin.ts";
import { renderRecordActivity } from "../render/activity.ts";
import { Tally } from "../render/tally.ts";
import type { Shell } from "../shell.ts";

async function warnOfUnaskableTools(runtime: Runtime, { config }: Host, run: Run): Promise<void> {
  if (hasOwnApprover(runtime)) return;
  const asking = runtime.toolbox.offered.filter((tool) => predictApproval(runtime, tool) === "ask");
  if (asking.length === 0 || (!config.noAsk && (await import("../terminal.ts")).hasTerminal())) return;
  const names = shorten(asking.map(({ name }) => name).join(", "), 200);
  run.notice(
    "no_terminal",
    `There is no terminal to ask on, so a record that calls one of these will fail: ${names}. See --allow.`,
  );
}

/** `--each`: one run for each record of stdin, on the same servers. `whole` stands for the batch itself. */
export async function runEach(
  line: CommandLine,
  shell: Shell,
  host: Host,
  runtime: HostRuntime,
  whole: Run,
): Promise<void> {
  const { config } = host;
  const typed = promptOf(line, config);
  const reading = fileReadingOf(config, whole, typed);
  const files = await readFiles(line, reading);
  const { prompt, attachments } = await addServerInput(line, runtime.sources, {
    prompt: typed,
    attachments: files,
  });
  const values = scriptValues(line);
  const tally = new Tally(shell, host, await modeOf(config, shell.stdout));
  const out = line.text("out");
  const format: RecordFormat = {
    kind: config.input ?? "lines",
    separator: line.has("null") ? "\0" : "\n",
    limit: reading.limit,
    wanted: fieldsIn(config.filter ?? config.group ?? prompt, values),
    onLayout: (layout) => tally.table?.keep(layout),
    onOpening: config.filter ? (bytes) => tally.open(bytes) : undefined,
    textOf: out ? (part, own) => textToResume(out, part, own) : undefined,
  };
  await warnOfUnaskableTools(runtime, host, whole);
  whole.emit({
    type: "start",
    v: 1,
    model: runtime.model.name,
    tools: runtime.toolbox.offered.map(({ name }) => name),
  });

  const options: BatchOptions = {
    host,
    prompt,
    values,
    attachments,
    async *earlierAttachments() {
      const fromServers = attachments.filter((attachment) => !files.includes(attachment));
      for await (const earlier of filesInEarlierReleases(line, files, reading)) yield [...earlier, ...fromServers];
    },
    kind: format.kind,
    jobs: config.jobs,
    out,
    signal: whole.signal,
    ask: whole.options.ask,
    publisherFor: (record) => renderRecordActivity(shell.log, host.mask, record),
  };
  const given = recordsOfFile(stdinBytes(shell.log, "Each line is a record."), format, reading, !!config.input);
  const [own, records] = config.group
    ? await (await import("../batch/group.ts")).settleGroups(options, shell.log, given)
    : [config.filter ? (await import("../batch/filter.ts")).filterOptions(config.filter) : {}, given];
  await runBatch({ ...options, ...own }, records, (outcome, file) => tally.take(outcome, file)).finally(() => {
    shell.log.waitFor();
    tally.table?.flush();
  });
  tally.finish();
  if (out || (tally.done === 0 && !tally.mode)) shell.log.line("info", "progress", tally.summary);
}
