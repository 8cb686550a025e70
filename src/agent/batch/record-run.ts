import { breathe } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Attachment, Input } from "../../core/messages.ts";
import type { Run, RunOptions } from "../../core/run.ts";
import { readPath } from "../../input/files/index.ts";
import type { BatchRecord, RecordFormat, Row } from "../../input/records.ts";
import { checkedText, type Notice, SizeLimit } from "../../input/text.ts";
import type { Host } from "../host.ts";
import type { RunSettings } from "../settings.ts";
import { asStored, type OutFile, type Stored } from "./out-file.ts";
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
  optionsFor(line: number): RunOptions;
}

export type RecordResult = ResultEvent & { line: number };

/** A record's new result, or how an earlier run with `--out` left it. */
export type RecordOutcome = { row?: Row } & (
  | { result: RecordResult; failure?: AgentError }
  | { line: number; earlier: Stored }
);

async function inputFor(
  { host, prompt, values = {}, attachments, kind, signal }: Batch,
  record: BatchRecord,
  notice: Notice,
): Promise<Input & { fields?: JsonObject }> {
  if (record.fault) throw new AgentError("input", record.fault);
  const text = checkedText(record.text, "The record", notice);
  if (kind === "files") {
    const filled = fillPrompt(prompt, { ...record.fields, ...values });
    const { maxInput, converters } = host.config;
    const parts = await readPath(record.text, { limit: new SizeLimit(maxInput), notice, signal, converters, prompt });
    return { prompt: filled, attachments: [...attachments, ...parts] };
  }
  const own = applyTemplate(prompt, values, { ...record, text }, !!host.config.examples);
  return { ...own, attachments: [...attachments, ...own.attachments, ...(record.enclosed ?? [])] };
}

export async function runRecord(batch: Batch, record: BatchRecord): Promise<RecordOutcome> {
  await breathe();
  const { host, out } = batch;
  const { line, input: shown, row } = record;
  const notices: Parameters<Notice>[] = (record.notes ?? []).map((note) => ["table_assumed", note]);
  if (record.warning) notices.push(["shell_slip", record.warning]);
  const input = record.text ? inputFor(batch, record, (...notice) => notices.push(notice)) : undefined;
  const content = await input?.catch(() => undefined);
  const identity = [
    shown,
    batch.kind === "files" && content && { ...content, attachments: asStored(content.attachments) },
  ];
  const earlier = out?.earlier(line, identity);
  if (earlier?.isOk || earlier?.wrote) return { line, earlier, row };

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
    if (!input) return;
    const { fields, ...given } = await input;
    return host.answer(run, given, { settings: batch.settings, fields });
  });
  const result = { ...ended, line, input: shown };
  out?.append(result, identity, run.sentChanges > 0);
  return { result, failure: run.failure, row };
}
