/** The same numbers on every run, so that the questions keep their answers. */
export function seeded(seed: number): {
  below(limit: number): number;
  oneOf<T>(items: readonly T[]): T;
  skewed<T>(items: readonly T[]): T;
} {
  let draws = 0;
  const fraction = (): number => Bun.hash.xxHash32(`${seed} ${draws++}`) / 2 ** 32;
  return {
    below: (limit) => Math.floor(fraction() * limit),
    oneOf: (items) => items[Math.floor(fraction() * items.length)] as never,
    /** The first items are the likeliest. */
    skewed: (items) => items[Math.floor(fraction() ** 2 * items.length)] as never,
  };
}
