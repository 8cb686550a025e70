import type { RecordOutcome } from "../../agent/batch/record-run.ts";
import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { BatchRecord } from "../../input/records.ts";

/** What `--filter` or `--group` makes of a batch. */
export interface BatchMode {
  options: Partial<BatchOptions>;
  records: AsyncIterable<BatchRecord>;
  /** Hears of each record in order. Gives whether `--output` is to print it. */
  take(result: ResultEvent, record: RecordOutcome): boolean;
  /** Only after a batch that has run to its end. */
  finish(hasFailures: boolean): void;
}
