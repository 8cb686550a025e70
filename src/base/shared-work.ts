/** Work that several runs need, done by the first. Its failure is its own, since that may be its deadline. */
export class SharedWork {
  readonly #made = new Map<unknown, Promise<unknown>>();

  async once<T>(key: unknown, make: () => T | Promise<T>): Promise<T> {
    const known = this.#made.get(key) as Promise<T> | undefined;
    if (known) return known.catch(() => this.once(key, make));
    const making = Promise.try(make).catch((error) => {
      this.#made.delete(key);
      throw error;
    });
    this.#made.set(key, making);
    return making;
  }
}
