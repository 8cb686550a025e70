import { breathe } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { fileReadingOf } from "../../config/file-reading.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Attachment, Input } from "../../core/messages.ts";
import type { Answer, Run, RunOptions } from "../../core/run.ts";
import { readPath } from "../../input/files.ts";
import type { BatchRecord, RecordFormat } from "../../input/records.ts";
import { checkedText, type Notice } from "../../input/text.ts";
import type { Host } from "../host.ts";
import type { RunSettings } from "../settings.ts";
import { earlierForm, storedForm } from "./identity.ts";
import type { OutFile, Stored } from "./out-file.ts";
import { applyTemplate, fillPrompt } from "./template.ts";

/** What every record of a batch shares. */
export interface Batch {
  host: Host;
  prompt: string;
  /** A script's parameters. */
  values?: JsonObject;
  /** From `-f`. */
  attachments: Attachment[];
  kind: RecordFormat["kind"];
  settings?: RunSettings;
  signal: AbortSignal;
  out?: OutFile;
  /** Words a record's input in another way. */
  reword?(input: Input): Input;
  /** The answers so far, by a hash of their input. Without it, equal records are each asked about. */
  answers?: Map<string, Promise<KnownAnswer | undefined>>;
  optionsFor(line: number): RunOptions;
}

type KnownAnswer = { answer: Answer; model?: string };

const MOST_KNOWN_ANSWERS = 10_000;

export type RecordResult = ResultEvent & { line: number };

/** A record's new result, or how an earlier run with `--out` left it. */
export type RecordOutcome = Pick<BatchRecord, "row" | "raw" | "text"> &
  ({ result: RecordResult; failure?: AgentError } | { line: number; earlier: Stored });

async function inputFor(
  { host, prompt, values = {}, attachments, kind, signal }: Batch,
  record: BatchRecord,
  notice: Notice,
): Promise<Input & { fields?: JsonObject }> {
  if (record.fault) throw new AgentError("input", record.fault);
  const text = checkedText(record.text, "The record", notice);
  if (kind === "files") {
    const filled = fillPrompt(prompt, { ...record.fields, ...values });
    const parts = await readPath(record.text, fileReadingOf(host.config, { notice, signal }, prompt));
    return { prompt: filled, attachments: [...attachments, ...parts] };
  }
  const own = applyTemplate(prompt, values, { ...record, text }, !!host.config.examples);
  return { ...own, attachments: [...attachments, ...own.attachments, ...(record.enclosed ?? [])] };
}

/** A failure is not shared, since another try may go better. */
async function answerOnce(
  { host, settings, answers, reword }: Batch,
  run: Run,
  { fields, ...given }: Input & { fields?: JsonObject },
): Promise<Answer> {
  const ask = (): Promise<Answer> => host.answer(run, reword?.(given) ?? given, { settings, fields });
  if (!answers) return ask();
  const key = Bun.SHA256.hash(JSON.stringify([given, fields]), "base64");
  const known = answers.has(key) && (await answers.get(key));
  if (known) {
    run.model = known.model;
    return known.answer;
  }
  const asked = ask();
  answers.set(
    key,
    asked.then(
      (answer) => (run.failure ? undefined : { answer, model: run.model }),
      () => undefined,
    ),
  );
  if (answers.size > MOST_KNOWN_ANSWERS) answers.delete(answers.keys().next().value as string);
  return asked;
}

export async function runRecord(batch: Batch, record: BatchRecord): Promise<RecordOutcome> {
  await breathe();
  const { host, out } = batch;
  const { line, input: shown, row, raw, text } = record;
  const notices: Parameters<Notice>[] = (record.notes ?? []).map((note) => ["table_assumed", note]);
  if (record.warning) notices.push(["shell_slip", record.warning]);
  const input = record.text ? inputFor(batch, record, (...notice) => notices.push(notice)) : undefined;
  const content = await input?.catch(() => undefined);
  const file = out && batch.kind === "files" && content;
  const identity = [shown, file && { ...file, attachments: await storedForm(file.attachments) }];
  const earlier = await out?.earlier(line, {
    now: identity,
    async *earlier() {
      if (file) yield [shown, { ...file, attachments: await earlierForm(file.attachments) }];
    },
  });
  if (earlier?.isOk || earlier?.wrote) return { line, earlier, row, raw, text };

  const run: Run = host.newRun(
    {
      ...batch.optionsFor(line),
      // Stored ahead of the call, so that a rerun knows of it even after a kill.
      beforeChange() {
        const error = { code: "interrupted", message: "The run ended after a call that may have written." };
        const stopped = { ...run.result, status: "error" as const, exitCode: 130, error, line, input: shown };
        if (run.sentChanges === 0) out?.append(stopped, identity, true);
      },
    },
    record.fields,
  );
  const ended = await run.complete(async () => {
    for (const notice of notices) run.notice(...notice);
    return input && answerOnce(batch, run, await input);
  });
  const result = { ...ended, line, input: shown };
  out?.append(result, identity, run.sentChanges > 0);
  return { result, failure: run.failure, row, raw, text };
}
