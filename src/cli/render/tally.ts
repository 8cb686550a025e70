import type { OutFile } from "../../agent/batch/out-file.ts";
import type { RecordOutcome, RecordResult } from "../../agent/batch/record-run.ts";
import type { Host } from "../../agent/host.ts";
import { withoutFence } from "../../base/code-block.ts";
import { AgentError } from "../../base/errors.ts";
import { duration, jsonLine, visible } from "../../base/text.ts";
import type { BatchMode } from "../batch/mode.ts";
import type { Shell } from "../shell.ts";
import { Table } from "./table.ts";

/** Prints each record's line of a batch, and keeps the count. */
export class Tally {
  readonly table?: Table;
  done = 0;
  #failed = 0;
  #skipped = 0;
  /** Those of the failed whose server failed. */
  #lost = 0;
  readonly #started = performance.now();

  constructor(
    private readonly shell: Shell,
    private readonly host: Host,
  ) {
    this.table = host.config.output && new Table(shell, host);
  }

  async take(outcome: RecordOutcome, out?: OutFile, mode?: BatchMode): Promise<void> {
    const { log, stdout } = this.shell;
    if (stdout.isTerminal) log.eraseStatus();
    const resultOf = (): RecordResult =>
      "result" in outcome ? outcome.result : (out?.resultOf(outcome.earlier) as RecordResult);
    const isShown = mode?.take(resultOf(), outcome) ?? true;
    if (isShown) this.table?.add(resultOf(), outcome.row);
    if ("result" in outcome) {
      const { result } = outcome;
      const { line, text, error } = result;
      if (error?.code === "server_failed") this.#lost++;
      if (error) this.#fail(line, this.host.mask(error.message));
      const answer = error ? "" : withoutFence(text).replace(/\r\n?|\n/g, "\\n");
      if (!out) this.host.options.tap?.printed?.(line, result.input, this.table && outcome.row);
      if (!out && !this.table && (!mode || this.host.config.json))
        stdout.write(this.host.config.json ? jsonLine(result) : `${stdout.isTerminal ? visible(answer) : answer}\n`);
    } else if (outcome.earlier.isOk) {
      this.#skipped++;
    } else {
      const advice = `To rerun it, delete its line from ${out?.path}.`;
      this.#fail(outcome.line, `It failed after a call that may have written, so it is not run again. ${advice}`);
    }
    if (++this.done > this.#skipped && performance.now() - this.#started > 1000)
      log.progress(`records: ${this.summary}`);
    // A slow reader slows the batch, instead of filling the memory.
    await stdout.drained();
  }

  get hasFailures(): boolean {
    return this.#failed > 0;
  }

  get summary(): string {
    const skipped = this.#skipped > 0 ? `, ${this.#skipped} skipped as done` : "";
    return `${this.done} done${skipped}, ${this.#failed} failed, in ${duration(performance.now() - this.#started)}`;
  }

  requireNoneFailed(): void {
    const code = this.#lost === this.#failed ? "server_failed" : "records_failed";
    if (this.#failed > 0) throw new AgentError(code, `${this.#failed} of ${this.done} records failed.`);
  }

  #fail(line: number, message: string): void {
    this.#failed++;
    this.shell.log.line("error", "error", `Record ${line}: ${message}`);
  }
}
