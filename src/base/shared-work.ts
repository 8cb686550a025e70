/** Work that several runs need, done by the first. Its failure is its own, since that may be its deadline. */
export class SharedWork implements Disposable {
  readonly #made = new Map<unknown, Promise<unknown>>();
  readonly #endings = new DisposableStack();

  async once<T>(key: unknown, make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T> {
    const known = this.#made.get(key) as Promise<T> | undefined;
    if (known) return known.catch(() => this.once(key, make, dispose));
    const making = Promise.try(make).catch((error) => {
      this.#made.delete(key);
      throw error;
    });
    this.#made.set(key, making);
    const made = await making;
    if (dispose) this.#endings.disposed ? dispose(made) : this.#endings.adopt(made, dispose);
    return made;
  }

  [Symbol.dispose](): void {
    this.#endings.dispose();
  }
}
