import type { Header } from "../../agent/recording/format.ts";
import { Player } from "../../agent/recording/player.ts";
import { type RecordedRun, readRecording } from "../../agent/recording/read.ts";
import { breathe } from "../../base/abort.ts";
import { AgentError, type ErrorCode } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import type { Layer } from "../../config/merge.ts";
import { modeOf } from "../batch/mode.ts";
import type { CommandLine } from "../command-line.ts";
import { completeAndClose, newRun } from "../open-host.ts";
import { renderRecordActivity } from "../render/activity.ts";
import { describeRecording } from "../render/recording.ts";
import { createBatchReporter, createReporter } from "../render/reporter.ts";
import { Tally } from "../render/tally.ts";
import { isOfCommandLine, readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";
import { asCommand, CHECKER, checker, usersShell } from "../shell-command/writer.ts";

/** What was typed then lies under what is typed now. The recorded files count only where there is no config now. */
function withRecorded(layers: Layer[], line: CommandLine, { flags, files }: Header): Layer[] {
  const typed = layers.filter((layer) => isOfCommandLine(layer, line));
  const present = layers.filter((layer) => !typed.includes(layer));
  const source = "the recording";
  return [...typed, { source, config: flags }, ...(present.length > 0 ? present : [{ source, config: files }])];
}

/** The records of a batch, or the turns of a chat. It ends as the recorded whole did, unless something differs. */
async function playEach(
  player: Player,
  [whole, ...runs]: RecordedRun[],
  shell: Shell,
  isCheck: boolean,
): Promise<void> {
  const { host } = player;
  const tally = new Tally(shell, host, await modeOf(host.config, shell.stdout));
  const printed = new Map(whole?.entries.flatMap((entry) => (entry.type === "printed" ? [[entry.line, entry]] : [])));
  tally.open(Buffer.from(printed.get(0)?.text ?? ""));
  // Version 1 gives no number to a record that the model was not asked about.
  const numbered = runs.map((recorded, index) => ({
    recorded,
    line: recorded.opening ? recorded.opening.line : (recorded.end?.line ?? index + 1),
  }));
  // Parallel records may start in another order than they are printed in.
  if (host.config.each) numbered.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  for (const { recorded, line } of numbered) {
    await breathe(shell.signal);
    const publish = host.config.each
      ? renderRecordActivity(shell.log, host.mask, line ?? 0)
      : createReporter(shell, host.config.json, host.mask);
    const result = await player.play(recorded, { publish, signal: shell.signal }, isCheck);
    const record = line && printed.get(line);
    if (!record) continue;
    const { input, row, text = "" } = record;
    await tally.take({ result: { ...result, line, input }, row, text, raw: Buffer.from(text) });
  }
  tally.table?.flush();
  if (isCheck && player.difference) throw new AgentError("replay_differs", player.difference);
  const { code, message = "" } = whole?.end?.result.error ?? {};
  if (player.difference || !code || code === "records_failed") return tally.finish();
  throw new AgentError(code as ErrorCode, message);
}

/** `agent replay FILE [--show | --check]` */
export default async function replay(line: CommandLine, shell: Shell): Promise<number> {
  const [path] = line.words;
  if (!path) throw new AgentError("usage", "agent replay needs a file that --record has written.");
  if (line.has("show") && line.has("check")) throw new AgentError("usage", "Give --show or --check, not both.");
  const recording = await readRecording(path);
  if (line.has("show")) shell.stdout.write(visible(describeRecording(recording)));
  if (recording.torn) throw recording.torn;
  if (line.has("show")) return 0;

  const { config } = await readConfig(line, shell, (layers) => withRecorded(layers, line, recording.header));
  const player = recording.runs[0]?.opening?.plugins.includes(CHECKER)
    ? new Player(recording, { ...config, plugins: [...(config.plugins ?? []), checker(usersShell())] }, asCommand)
    : new Player(recording, config);
  const { host } = player;
  const [only, ...others] = recording.runs;
  if (only && others.length === 0 && !config.each) {
    const options = { publish: createReporter(shell, config.json, host.mask), signal: shell.signal };
    return (await player.play(only, options, line.has("check")).finally(() => shell.finish(host.close()))).exitCode;
  }
  const whole = newRun(shell, host, { publish: createBatchReporter(shell, config.each && config.json, host.mask) });
  return completeAndClose(shell, host, whole, () => playEach(player, recording.runs, shell, line.has("check")));
}
