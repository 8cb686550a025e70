// An undo must mask the secrets of the run's config without having that config, and the store must not hold them.

/** A secret's length and a hash that is too short to tell the secret by. */
export type Fingerprint = [length: number, hash: number];

const hashOf = (text: string): number => Bun.hash.xxHash32(text);

export const fingerprintsOf = (secrets: string[]): Fingerprint[] =>
  secrets
    .flatMap((secret) => [secret, secret.replace(/^\w+ /, "")])
    .flatMap((secret): Fingerprint[] => (secret ? [[secret.length, hashOf(secret)]] : []));

export function secretsIn(text: string, fingerprints: Fingerprint[]): string[] {
  const found = new Set<string>();
  for (const [length, hash] of fingerprints)
    for (let at = 0; at + length <= text.length; at++)
      if (hashOf(text.slice(at, at + length)) === hash) found.add(text.slice(at, at + length));
  return [...found];
}
