/**
 * Turns work that pushes values into an iterable. `push` settles when the reader has asked for more. The signal fires
 * when the reader leaves early, and the iterable ends only after the work has.
 */
export async function* pulled<T>(
  work: (push: (value: T) => Promise<void>, left: AbortSignal) => Promise<unknown>,
): AsyncGenerator<T> {
  const left = new AbortController();
  const { readable, writable } = new TransformStream<T, T>();
  const writer = writable.getWriter();
  const ignore = (): void => {};
  const ended = work((value) => writer.write(value).catch(ignore), left.signal).finally(
    () => void writer.close().catch(ignore),
  );
  ended.catch(ignore);
  try {
    yield* readable;
  } finally {
    left.abort();
    await ended;
  }
}
