import { AgentError, type ErrorCode } from "../../core/errors.ts";
import { duration, jsonLine, visible } from "../../core/text.ts";
import { ServerFailure } from "../../core/tools.ts";
import type { Shell } from "../shell.ts";
import type { Batch, RecordOutcome } from "./record-run.ts";

/** No later record would fare better. */
const FATAL = new Set<string>([
  "ollama_unreachable",
  "ollama_unauthorized",
  "model_missing",
  "config",
] satisfies ErrorCode[]);
const MAX_MODEL_FAILURES_IN_A_ROW = 20;
/** For each job, since one crash loses every call that is under way. */
const MAX_SERVER_FAILURES_IN_A_ROW = 3;

/** Prints each record's line and keeps the count. */
export class Tally {
  done = 0;
  failed = 0;
  skipped = 0;
  /** Those of `failed` whose server failed. */
  lost = 0;
  #inARow = { code: "", count: 0 };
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
      const { result, failure: error } = outcome;
      const { line, text } = result;
      if (this.#isHopeless(error) && error) {
        const advice = out ? "\nThe same command goes on from there." : "";
        throw new AgentError(error.code, `The batch stopped at record ${line}. ${error.message}${advice}`);
      }
      if (error?.code === "server_failed") this.lost++;
      if (error) this.#fail(line, host.mask(error.message));
      const answer = error ? "" : text.replace(/\r\n?|\n/g, "\\n");
      if (stdout.isTerminal) log.eraseStatus();
      if (!out) stdout.write(host.config.json ? jsonLine(result) : `${stdout.isTerminal ? visible(answer) : answer}\n`);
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

  #isHopeless(failure?: AgentError): boolean {
    const code = failure?.code ?? "";
    const count = code === this.#inARow.code ? this.#inARow.count + 1 : 1;
    this.#inARow = { code, count };
    if (code === "model_failed") return count === MAX_MODEL_FAILURES_IN_A_ROW;
    if (failure instanceof ServerFailure && failure.fate !== "unsent")
      return count === MAX_SERVER_FAILURES_IN_A_ROW * (this.batch.host.config.jobs ?? 1);
    return code === "server_failed" || FATAL.has(code);
  }

  #fail(line: number, message: string): void {
    this.failed++;
    this.shell.log.line("error", "error", `Record ${line}: ${message}`);
  }
}
