import { AbortScope, timedOut, untilAborted, within } from "../base/abort.ts";
import { AgentError, decidingFailure, toAgentError } from "../base/errors.ts";
import { SharedWork } from "../base/shared-work.ts";
import type { CallRecord } from "./call/record.ts";
import type { AgentEvent, ResultEvent } from "./events.ts";
import type { Attachment, Message } from "./messages.ts";
import type { Usage } from "./model.ts";
import type { Need } from "./plugin.ts";
import type { Ask, Question } from "./question.ts";
import type { Scope } from "./reader.ts";

export interface RunOptions {
  publish(event: AgentEvent): void;
  signal?: AbortSignal;
  ask?: Ask;
  /** Seconds. */
  timeout?: number;
  /** The number of the record, in a batch. */
  line?: number;
  /** How often the person has asked for another answer to this prompt. */
  attempt?: number;
  /** The records of a batch have the same. */
  shared?: SharedWork;
  /** Why nobody can be asked, where a terminal is not the way to ask. */
  whyNobody?: string;
  /** Hears that a call which is not read-only is about to leave. */
  beforeChange?(): void;
}

/** `data` is there under `--schema` or `--choice`, and `plan` under `--dry-run`. */
export type Answer = Pick<ResultEvent, "text" | "data" | "confidence" | "plan" | "sources">;

// biome-ignore lint/suspicious/noConfusingVoidType: a command that prints for itself has no answer
export type Work = () => Promise<Answer | void>;

/** How long plugins get to hear the last events of a run that was stopped. */
const LAST_WORDS_MS = 150;
const OVER = new AgentError("interrupted", "The run is over.");

/** One prompt to one answer: its events, its failures, and the totals that make its result. */
export class Run {
  readonly id: string = crypto.randomUUID();
  seed: string = this.id;
  readonly signal: AbortSignal;
  readonly usage: Usage & { requests: number } = { input: 0, output: 0, requests: 0 };
  step = 0;
  /** The calls that are not read-only and may have reached their tool. */
  sentChanges = 0;
  /** The calls of the model's that were not settled by a hook. */
  attempts = 0;
  /** The model's next reply has no tools. */
  mustAnswer = false;
  need?: Need;
  /** What the prompt needs of its input, where a plugin has said so. */
  scope?: Scope;
  /** The prompt seems to need no tool, so the first request has none. */
  startsWithoutTools = false;
  /** Every call that has ended, in order. */
  readonly calls: CallRecord[] = [];
  /** The ids of the calls that only a second try brought out. */
  readonly secondTries = new Set<string>();
  hasTools = false;
  /** The messages of the latest requests, as they left. */
  sent: Message[][] = [];
  /** The files that plugins have had converted, by name. */
  readonly documents = new Map<string, Attachment[]>();
  /** The day, as 2026-01-31. A replay has the recorded one. */
  date?: string;
  model?: string;
  reading?: ResultEvent["reading"];
  /** Hears each event in order. If it throws, the run ends. */
  observer?: (event: AgentEvent) => Promise<void>;

  readonly #scope: AbortScope;
  readonly #shared: SharedWork;
  readonly #started = performance.now();
  readonly #failures: AgentError[] = [];
  readonly #statuses = { ok: 0, error: 0, denied: 0 };
  readonly #notices = new Set<string>();
  /** Notices from start-up wait here, so that `start` is the first event. */
  #early?: AgentEvent[] = [];
  #observed: Promise<void> = Promise.resolve();
  #isOver = false;
  #answer: Answer = { text: "" };
  #callIds = 0;

  constructor(readonly options: RunOptions) {
    const { signal, timeout } = options;
    this.#shared = options.shared ?? new SharedWork();
    this.#scope = new AbortScope(signal);
    this.signal = this.#scope.signal;
    if (timeout) this.#scope.abortAfter(timeout, () => timedOut(timeout));
  }

  emit(event: AgentEvent, isQuiet = false): void {
    if (this.#isOver) return;
    if (isQuiet) return void this.#observe(event);
    if (event.type === "notice" && this.#early) return void this.#early.push(event);
    if (event.type === "notice") this.#notices.add(event.code);
    if (event.type === "tool_result") this.#statuses[event.status]++;
    this.options.publish(event);
    this.#observe(event);
    if (event.type === "start") this.#releaseEarly();
  }

  readonly notice = (code: string, message: string): void => this.emit({ type: "notice", code, message });

  /** The notices that wait for `start`. */
  get earlyNotices(): [code: string, message: string][] {
    return (this.#early ?? []).flatMap((event) => (event.type === "notice" ? [[event.code, event.message]] : []));
  }

  /** Notes how the input is read. What an earlier step has left out stays left out. */
  noteReading(reading: NonNullable<ResultEvent["reading"]>): void {
    const { tokens, isWhole } = this.reading ?? reading;
    this.reading = { ...reading, tokens, isWhole: isWhole && reading.isWhole };
  }

  /** It follows from the seed, so that a replay gives the recorded ones. */
  newCallId(): string {
    return `call_${Bun.hash(`${this.seed} ${++this.#callIds}`)
      .toString(16)
      .slice(-8)}`;
  }

  async ask(question: Question): Promise<string | undefined> {
    return untilAborted(this.options.ask?.(question, this.signal), this.signal);
  }

  /** Makes a thing once for this run, or for all the records of its batch. What a stopped run made may be incomplete. */
  once<T>(key: unknown, make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T> {
    const { signal } = this;
    return untilAborted(
      this.#shared.once(
        key,
        () => {
          signal.throwIfAborted();
          return untilAborted(make(), signal);
        },
        dispose,
      ),
      signal,
    );
  }

  /** Sets the exit code, and lets the run go on. */
  fail(error: AgentError): void {
    this.#failures.push(error);
  }

  stop(error: AgentError): void {
    this.fail(error);
    this.#scope.abort(error);
  }

  /** Waits until plugins have heard every event so far, and throws if the run has been stopped. */
  async checkpoint(): Promise<void> {
    await untilAborted(this.#observed, this.signal);
  }

  /** Does the work and publishes the result, whatever happens. A failure of `cleanUp` counts in that result. */
  async complete(work: Work, cleanUp?: () => Promise<void>): Promise<ResultEvent> {
    try {
      this.#answer = (await work()) ?? this.#answer;
    } catch (error) {
      if (!this.signal.aborted) this.fail(toAgentError(error));
    }
    this.#releaseEarly();
    await this.#lastWords();
    this.#observe(this.result);
    await this.#lastWords();
    this.#isOver = true;
    if (!this.options.shared)
      await Promise.try(() => this.#shared[Symbol.dispose]()).catch((error) => this.fail(toAgentError(error)));
    await cleanUp?.().catch((error) => this.fail(toAgentError(error)));
    this.#scope[Symbol.dispose]();
    const { result } = this;
    // Whatever is still under way, such as the other parts of a failed input, has no reader now.
    this.#scope.abort(OVER);
    this.options.publish(result);
    return result;
  }

  get failure(): AgentError | undefined {
    if (!this.signal.aborted || this.signal.reason === OVER) return decidingFailure(this.#failures);
    const { reason } = this.signal;
    const cause = reason instanceof AgentError ? reason : new AgentError("interrupted", "The run was cancelled.");
    return decidingFailure([cause, ...this.#failures]);
  }

  #releaseEarly(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const event of early) this.emit(event);
  }

  #observe(event: AgentEvent): void {
    const { observer } = this;
    if (!observer) return;
    this.#observed = this.#observed.then(() => observer(event)).catch((error) => this.stop(toAgentError(error)));
  }

  async #lastWords(): Promise<void> {
    await this.checkpoint().catch(() => within(LAST_WORDS_MS, this.#observed));
  }

  get result(): ResultEvent {
    const { failure } = this;
    return {
      type: "result",
      v: 1,
      status: failure ? "error" : "ok",
      exitCode: failure?.exitCode ?? 0,
      ...(failure && { error: { code: failure.code, message: failure.message } }),
      ...this.#answer,
      ...(this.reading && { reading: this.reading }),
      ...(this.hasTools && { changes: this.calls.flatMap(({ change }) => change ?? []) }),
      model: this.model,
      steps: this.step,
      calls: { ...this.#statuses },
      notices: [...this.#notices],
      usage: { ...this.usage },
      ms: Math.round(performance.now() - this.#started),
    };
  }
}
