import { AgentError, type ErrorCode } from "../../core/errors.ts";
import { duration, visible } from "../../core/text.ts";
import { jsonLine } from "../render/answer.ts";
import type { Shell } from "../shell.ts";
import type { Batch, RecordOutcome } from "./record-run.ts";

/** No later record would fare better. */
const FATAL = new Set<string>([
  "ollama_unreachable",
  "ollama_unauthorized",
  "model_missing",
  "server_failed",
  "config",
] satisfies ErrorCode[]);
const MAX_MODEL_FAILURES_IN_A_ROW = 20;

/** Prints each record's line and keeps the count. */
export class Tally {
  done = 0;
  failed = 0;
  skipped = 0;
  #modelFailures = 0;
  readonly #started = performance.now();

  constructor(
    private readonly shell: Shell,
    private readonly batch: Batch,
  ) {}

  /** Throws when the batch cannot go on. */
  async take(outcome: RecordOutcome): Promise<void> {
    const { log, stdout, signal } = this.shell;
    const { host, out } = this.batch;
    signal.throwIfAborted();
    if ("earlier" in outcome) {
      if (outcome.earlier === "ok") this.skipped++;
      else
        this.#fail(
          outcome.line,
          `It failed after a call that may have written, so it is not run again. To rerun it, delete its line from ${out?.path}.`,
        );
    } else {
      const { error, line, text } = outcome;
      this.#modelFailures = error?.code === "model_failed" ? this.#modelFailures + 1 : 0;
      if (error && (FATAL.has(error.code) || this.#modelFailures === MAX_MODEL_FAILURES_IN_A_ROW)) {
        throw new AgentError(error.code as ErrorCode, `The batch stopped at record ${line}. ${error.message}`);
      }
      if (error) this.#fail(line, host.mask(error.message));
      const answer = error ? "" : text.replace(/\r\n?|\n/g, "\\n");
      if (stdout.isTerminal) log.eraseStatus();
      if (!out)
        stdout.write(host.config.json ? jsonLine(outcome) : `${stdout.isTerminal ? visible(answer) : answer}\n`);
    }
    if (++this.done > this.skipped && performance.now() - this.#started > 1000)
      log.progress(`records: ${this.summary}`);
    // A slow reader slows the batch, instead of filling the memory.
    await stdout.drained();
  }

  get summary(): string {
    const skipped = this.skipped > 0 ? `, ${this.skipped} skipped as done` : "";
    return `${this.done} done${skipped}, ${this.failed} failed, in ${duration(performance.now() - this.#started)}`;
  }

  #fail(line: number, message: string): void {
    this.failed++;
    this.shell.log.line("error", "error", `Record ${line}: ${message}`);
  }
}
