/** Puts off what is slow to make until its first use, so that a run which never needs it starts sooner. */
export function once<T extends object>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
