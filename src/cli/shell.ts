import { within } from "../base/abort.ts";
import { AgentError, type ErrorCode, messageOf, withOwnStack } from "../base/errors.ts";
import type { Ask } from "../core/question.ts";
import { Log } from "./log.ts";
import { divertStdout, Output } from "./output.ts";

const SIGNALS: [NodeJS.Signals, ErrorCode, string][] = [
  ["SIGINT", "interrupted", "Interrupted."],
  ["SIGTERM", "terminated", "Terminated."],
  ["SIGHUP", "hangup", "The terminal was closed."],
];

/** How long in all a stopped run waits for what it cannot hurry: a reader, a server, or a plugin's teardown. */
const LAST_WAIT_MS = 650;
/** Even after that, the last line gets its chance. */
const LAST_LINE_MS = 80;
/** Behind a launcher that passes signals on, one Ctrl-C arrives twice. */
const ECHO_MS = 200;

/** The process's ties to the outside: its streams, its terminal and its signals. */
export class Shell {
  readonly #stopped = new AbortController();
  readonly signal: AbortSignal = this.#stopped.signal;
  readonly log = new Log();
  readonly stdout = new Output(1, (error) =>
    this.stop(
      error.code === "EPIPE"
        ? new AgentError("output_closed", "The reader of stdout has gone.")
        : new AgentError("internal", `Cannot write to stdout: ${messageOf(error)}`),
    ),
  );
  /** Takes Ctrl-C in place of ending the process. */
  onInterrupt?: () => void;
  readonly #hurried = Promise.withResolvers<void>();
  #deadline?: number;
  #interruptedAt = -Infinity;
  #lastQuestion: Promise<unknown> = Promise.resolve();

  constructor() {
    divertStdout();
    for (const [name, code, message] of SIGNALS) {
      process.on(name, () => {
        if (name !== "SIGINT" || !this.#passOnInterrupt()) this.stop(new AgentError(code, message));
      });
    }
    const onStray = (error: unknown): void =>
      this.stop(new AgentError("internal", `Nothing handled this error: ${withOwnStack(error)}`, { cause: error }));
    process.on("uncaughtException", onStray);
    process.on("unhandledRejection", onStray);
  }

  /** From now on, nothing is waited for long. */
  hurry(): void {
    this.#deadline ??= performance.now() + LAST_WAIT_MS;
    this.#hurried.resolve();
  }

  stop(reason: AgentError): void {
    this.hurry();
    this.#stopped.abort(reason);
  }

  #passOnInterrupt(): boolean {
    if (performance.now() - this.#interruptedAt < ECHO_MS) return true;
    if (!this.onInterrupt) return false;
    this.#interruptedAt = performance.now();
    this.onInterrupt();
    return true;
  }

  /** Questions go to the terminal device, one at a time. */
  readonly ask: Ask = (question, signal) => {
    const answer = this.#lastQuestion.then(async () => {
      signal.throwIfAborted();
      this.log.waitFor();
      return (await import("./terminal.ts")).askOnTerminal(question, signal);
    });
    this.#lastQuestion = answer.catch(() => {});
    return answer;
  };

  /** Waits for the work however long it takes, or only briefly once the process is being stopped. */
  async finish(work: Promise<unknown>): Promise<void> {
    await Promise.race([work, this.#hurried.promise]);
    await within(Math.max((this.#deadline ?? 0) - performance.now(), LAST_LINE_MS), work);
  }

  async exit(code: number): Promise<never> {
    this.log.waitFor();
    const wasStopped = this.signal.aborted;
    await this.finish(this.stdout.drained());
    const reason: AgentError | undefined = this.signal.reason;
    // Only now is it known whether the reader took every byte.
    if (reason && !wasStopped && reason.exitCode < 128) this.log.line("error", "error", reason.message);
    await this.finish(this.log.stderr.drained());
    process.exit(reason && (!wasStopped || code === 0) ? reason.exitCode : code);
  }
}
