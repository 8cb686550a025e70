/** Lets so many holders in at a time, in the order that they came. */
export class Slots {
  readonly #waiting = new Set<() => void>();

  constructor(private free: number) {}

  async take(signal: AbortSignal): Promise<Disposable> {
    signal.throwIfAborted();
    if (this.free > 0) this.free--;
    else await this.#wait(signal);
    return { [Symbol.dispose]: () => this.#passOn() };
  }

  #wait(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => void (this.#waiting.delete(enter) && reject(signal.reason));
      const enter = (): void => {
        this.#waiting.delete(enter);
        signal.removeEventListener("abort", leave);
        resolve();
      };
      this.#waiting.add(enter);
      signal.addEventListener("abort", leave);
    });
  }

  #passOn(): void {
    const [next] = this.#waiting;
    if (next) next();
    else this.free++;
  }
}
