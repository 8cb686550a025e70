import type { RecordOutcome } from "../../agent/batch/record-run.ts";
import type { Config } from "../../config/schema.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Output } from "../output.ts";

/** What `--filter` or `--group` prints of a batch, or of its replay. */
export interface BatchMode {
  /** Hears what stands above the records. */
  open?(bytes: Uint8Array): void;
  /** Hears of each record in order. Gives whether `--output` is to print it. */
  take(result: ResultEvent, record: RecordOutcome): boolean;
  /** Only after a batch that has run to its end. */
  finish(hasFailures: boolean): void;
}

export async function modeOf(config: Config, stdout: Output): Promise<BatchMode | undefined> {
  if (config.filter) return (await import("./filter.ts")).printingMatches(config, stdout);
  return config.group ? (await import("./group.ts")).countingGroups(config, stdout) : undefined;
}
