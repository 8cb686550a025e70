import { AbortScope, untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import { forEachInOrder } from "../../base/ordered.ts";
import { SharedWork } from "../../base/shared-work.ts";
import type { Attachment } from "../../core/messages.ts";
import { isUnavailable } from "../../core/model.ts";
import type { Ask } from "../../core/question.ts";
import { Run, type RunOptions } from "../../core/run.ts";
import { ServerFailure } from "../../core/tools.ts";
import type { BatchRecord } from "../../input/records.ts";
import { withSettings } from "../settings.ts";
import { earlierForm, type Identity, storedForm } from "./identity.ts";
import { OutFile } from "./out-file.ts";
import { type Batch, type RecordOutcome, runRecord } from "./record-run.ts";

const MAX_MODEL_FAILURES_IN_A_ROW = 20;
/** For each job, since one crash loses every call that is under way. */
const MAX_SERVER_FAILURES_IN_A_ROW = 3;

export interface BatchOptions extends Omit<Batch, "out" | "optionsFor" | "answers"> {
  /** Those of `--group`, which each stored result keeps. */
  groups?: string[];
  /** The other lists of `attachments` that earlier releases may have made of the same command. */
  earlierAttachments?(): AsyncIterable<Attachment[]>;
  jobs?: number;
  /** The file that keeps the results. */
  out?: string;
  ask?: Ask;
  /** Hears the events of a record's run. */
  publisherFor(line: number): RunOptions["publish"];
}

/** Whether no later record would fare better, now that a failure of this code has come `count` times running. */
function isHopeless(failure: AgentError, count: number, jobs: number): boolean {
  if (failure.code === "model_failed") return count === MAX_MODEL_FAILURES_IN_A_ROW;
  if (failure instanceof ServerFailure && failure.fate !== "unsent")
    return count === MAX_SERVER_FAILURES_IN_A_ROW * jobs;
  return failure.code === "server_failed" || failure.code === "config" || isUnavailable(failure);
}

/** All that is asked of every record. */
async function identityOf(options: BatchOptions): Promise<Identity> {
  const { host, prompt, values = {}, attachments, kind, settings } = options;
  const { systemPrompt, schema, choice, examples } = withSettings(host.config, settings);
  // Only where there are any, so that a file of release 0.1.0 still resumes.
  const more = examples || Object.keys(values).length > 0 ? [examples, values] : [];
  const jobWith = (files: unknown[]): unknown => [prompt, files, kind, systemPrompt, schema, choice, ...more];
  return {
    now: jobWith(await storedForm(attachments)),
    async *earlier() {
      yield jobWith(await earlierForm(attachments));
      for await (const other of options.earlierAttachments?.() ?? []) yield jobWith(await earlierForm(other));
    },
  };
}

/** One run for each record, on the same servers. It delivers them in order, and throws when it cannot go on. */
export async function runBatch(
  options: BatchOptions,
  records: AsyncIterable<BatchRecord> | BatchRecord[],
  deliver: (outcome: RecordOutcome, out?: OutFile) => void | Promise<void>,
): Promise<void> {
  const { host, jobs = 1, ask } = options;
  const { timeout, temperature } = withSettings(host.config, options.settings);
  const out = options.out ? await OutFile.open(options.out, await identityOf(options), options.groups) : undefined;
  using scope = new AbortScope(options.signal);
  const { signal } = scope;
  using shared = new SharedWork();
  const { toolbox } = await host.ready(new Run({ publish() {}, signal }), options.settings);
  const batch: Batch = {
    ...options,
    out,
    // With a temperature, equal records are meant to get different answers.
    answers: toolbox.offered.length === 0 && !temperature ? new Map() : undefined,
    optionsFor: (line) => ({ line, publish: options.publisherFor(line), signal, ask, timeout, shared }),
  };
  const running = new Set<Promise<unknown>>();
  let [last, streak] = [0, { code: "", count: 0 }];

  function start(record: BatchRecord): Promise<RecordOutcome> {
    const outcome = runRecord(batch, record).finally(() => running.delete(outcome));
    running.add(outcome);
    return outcome;
  }

  async function take(outcome: RecordOutcome): Promise<void> {
    options.signal.throwIfAborted();
    last++;
    if ("result" in outcome) {
      const { failure } = outcome;
      streak = { code: failure?.code ?? "", count: failure?.code === streak.code ? streak.count + 1 : 1 };
      if (failure && isHopeless(failure, streak.count, jobs)) {
        const advice = out ? "\nThe same command goes on from there." : "";
        throw new AgentError(failure.code, `The batch stopped at record ${last}. ${failure.message}${advice}`);
      }
    }
    await deliver(outcome, out);
  }

  try {
    await untilAborted(forEachInOrder(records, jobs, start, take), signal);
    out?.requireNoneAfter(last);
  } finally {
    scope.abort();
    await Promise.allSettled(running);
    out?.close();
  }
}
