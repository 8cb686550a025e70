import { type AgentError, decidingFailure, toAgentError } from "../../base/errors.ts";
import type { Mask } from "../../base/secrets.ts";
import { jsonLine, visible } from "../../base/text.ts";
import type { Caller } from "../../models/backend.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";

type Status = "ok" | "warn" | "fail" | "skip";

const COLOURS: Record<Status, number> = { ok: 32, warn: 33, fail: 31, skip: 2 };

/** Prints each finding as it is made, and keeps the failures. */
export class Examination implements Caller {
  readonly signal: AbortSignal;
  mask: Mask = (value) => value;
  readonly #failures: AgentError[] = [];

  constructor(
    private readonly shell: Shell,
    private readonly json: boolean,
  ) {
    this.signal = shell.signal;
  }

  get exitCode(): number {
    return decidingFailure(this.#failures)?.exitCode ?? 0;
  }

  /** What start-up would note is covered by the checks themselves. */
  notice(): void {}

  report(check: string, status: Status, said: string): void {
    const { stdout, log } = this.shell;
    const message = this.mask(said);
    const label =
      stdout.isTerminal && !process.env.NO_COLOR
        ? `\x1b[${COLOURS[status]}m${status.padEnd(4)}\x1b[0m`
        : status.padEnd(4);
    log.eraseStatus();
    const text = `${label}  ${visible(`${check}: ${message}`).replaceAll("\n", "\n      ")}`;
    stdout.write(this.json ? jsonLine({ check, status, message }) : `${wrap(text, stdout)}\n`);
  }

  /** Runs one check. If it throws, that is reported and the examination goes on. */
  async stage<T>(
    check: string,
    work: (report: (status: Status, message: string) => void) => Promise<T>,
  ): Promise<T | undefined> {
    this.shell.log.waitFor(`the ${check} check`);
    try {
      return await work((status, message) => this.report(check, status, message));
    } catch (error) {
      this.signal.throwIfAborted();
      const failure = toAgentError(error);
      this.#failures.push(failure);
      this.report(check, "fail", failure.message);
      return undefined;
    } finally {
      this.shell.log.waitFor();
    }
  }
}
