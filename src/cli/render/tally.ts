import type { OutFile } from "../../agent/batch/out-file.ts";
import type { RecordOutcome, RecordResult } from "../../agent/batch/record-run.ts";
import type { Host } from "../../agent/host.ts";
import { withoutFence } from "../../base/code-block.ts";
import { AgentError } from "../../base/errors.ts";
import { duration, jsonLine, visible } from "../../base/text.ts";
import type { BatchMode } from "../batch/mode.ts";
import type { Shell } from "../shell.ts";
import { Table } from "./table.ts";

/** A secret could not be masked in the bytes of another encoding. */
function asUtf8(bytes: Uint8Array): string | undefined {
  const text = Buffer.from(bytes).toString();
  return /\ufffd|\0./s.test(text) ? undefined : text;
}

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
    readonly mode?: BatchMode,
  ) {
    this.table = host.config.output && new Table(shell, host);
  }

  /** Takes the bytes above the first record. */
  open(bytes: Uint8Array): void {
    this.mode?.open?.(bytes);
    this.host.options.tap?.printed?.({ line: 0, text: asUtf8(bytes) });
  }

  async take(outcome: RecordOutcome, out?: OutFile): Promise<void> {
    const [{ mode, table }, { log, stdout }] = [this, this.shell];
    if (stdout.isTerminal) log.eraseStatus();
    if (mode || table) {
      const result = "result" in outcome ? outcome.result : (out?.resultOf(outcome.earlier) as RecordResult);
      if (mode?.take(result, outcome) ?? true) table?.add(result, outcome.row);
    }
    if ("result" in outcome) {
      const { result } = outcome;
      const { line, text, error } = result;
      if (error?.code === "server_failed") this.#lost++;
      if (error) this.#fail(line, this.host.mask(error.message));
      const answer = error ? "" : withoutFence(text).replace(/\r\n?|\n/g, "\\n");
      if (!out || mode)
        this.host.options.tap?.printed?.({
          line,
          input: result.input,
          row: table && outcome.row,
          text: mode && (outcome.raw ? (asUtf8(outcome.raw) ?? `${outcome.text}\n`) : outcome.text),
        });
      if (!out && !table && (!mode || this.host.config.json))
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

  get summary(): string {
    const skipped = this.#skipped > 0 ? `, ${this.#skipped} skipped as done` : "";
    return `${this.done} done${skipped}, ${this.#failed} failed, in ${duration(performance.now() - this.#started)}`;
  }

  /** Call it after a batch that has run to its end. */
  finish(): void {
    this.mode?.finish(this.#failed > 0);
    const code = this.#lost === this.#failed ? "server_failed" : "records_failed";
    if (this.#failed > 0) throw new AgentError(code, `${this.#failed} of ${this.done} records failed.`);
  }

  #fail(line: number, message: string): void {
    this.#failed++;
    this.shell.log.line("error", "error", `Record ${line}: ${message}`);
  }
}
