import { AgentError } from "./errors.ts";

/** Stops waiting once the signal fires, for work that cannot itself be cancelled. */
export async function untilAborted<T>(work: T | Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const onAbort = (): void => reject(signal.reason);
  if (signal.aborted) onAbort();
  signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}

export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  await untilAborted(promise, signal).finally(() => clearTimeout(timer));
}

/** A controller that also follows its parent, until it is disposed of. */
export class AbortScope extends AbortController implements Disposable {
  #timer?: Timer;
  readonly #follow = (): void => this.abort(this.parent?.reason);

  constructor(private readonly parent?: AbortSignal) {
    super();
    if (parent?.aborted) this.#follow();
    parent?.addEventListener("abort", this.#follow);
  }

  /** Sets the deadline, or moves it. */
  abortAfter(seconds: number, reason: () => Error): void {
    clearTimeout(this.#timer);
    // A longer delay overflows the timer, which then fires at once.
    this.#timer = setTimeout(() => this.abort(reason()), Math.min(seconds * 1000, 2 ** 31 - 1));
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.parent?.removeEventListener("abort", this.#follow);
  }
}

export const timedOut = (seconds: number): AgentError =>
  new AgentError("timeout", `Stopped after ${seconds} s. Raise --timeout to allow more.`);

/** Waits for the work, but no longer than `ms`. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  await Promise.race([work, promise]).finally(() => clearTimeout(timer));
}

const LONGEST_STRETCH_MS = 50;
let lastBreath = 0;

/** Lets signals and timers in now and then, during work that would never have to wait. */
export async function breathe(signal?: AbortSignal): Promise<void> {
  if (performance.now() - lastBreath > LONGEST_STRETCH_MS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastBreath = performance.now();
  }
  signal?.throwIfAborted();
}
