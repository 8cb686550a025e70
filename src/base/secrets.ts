import { isObject, type JsonObject, mapValues, scalarsIn } from "./json.ts";
import { replaceNamedSecrets, SECRET_KEY } from "./named-secrets.ts";

export type Mask = <T>(value: T) => T;

const MASK = "***";
const SCHEME = /^(?:Bearer|Basic|Token) +/i;
const TOKEN_SHAPES = new RegExp(
  [
    String.raw`\b(?:sk|pk|rk)[-_][\w-]{12,}`,
    String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|npm_|AIza)[\w-]{10,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\beyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*`,
    "-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?",
    String.raw`(?<=\bBearer )[\w.~+/=-]{8,}`,
    String.raw`(?<=://[^\s/:@]{0,64}:)[^\s/@]+(?=@)`,
  ].join("|"),
  "g",
);

/** Shorter values, such as `1`, are masked only where they stand alone: they are part of too many other words. */
const SHORTEST_MASKED_PART = 4;

export function createMask(secrets: string[]): Mask {
  // "Bearer abc" is also known by its last word.
  const known = new Set(secrets.flatMap((secret) => [secret, secret.replace(SCHEME, "")]));
  known.delete("");
  const parts = [...known].filter(({ length }) => length >= SHORTEST_MASKED_PART).sort((a, b) => b.length - a.length);

  function mask(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(mask);
    if (isObject(value))
      return mapValues(value, (item, key) => (item !== undefined && SECRET_KEY.test(key) ? MASK : mask(item)));
    if ((typeof value === "number" || value instanceof Number) && parts.includes(String(value))) return MASK;
    if (typeof value !== "string") return value;
    if (known.has(value)) return MASK;
    const shaped = parts.reduce((text, secret) => text.replaceAll(secret, MASK), value).replace(TOKEN_SHAPES, MASK);
    return replaceNamedSecrets(shaped, () => MASK);
  }
  return mask as Mask;
}

/** The values of a record's secret fields. */
export const secretFields = (fields: JsonObject): string[] =>
  Object.entries(fields).flatMap(([key, value]) =>
    SECRET_KEY.test(key) ? scalarsIn(value ?? []) : [value].flat().filter(isObject).flatMap(secretFields),
  );

/** The secrets that some text inside names as such, since an answer may repeat one bare. A plain word may be prose. */
export function secretsNamedIn(value: unknown): string[] {
  const secrets: string[] = [];
  for (const text of scalarsIn(value))
    replaceNamedSecrets(text, (secret) => {
      secrets.push(secret);
      return MASK;
    });
  return secrets.filter((secret) => /^(?=.*[\d_!@#$%])\S{6,}$/.test(secret));
}

/** A shorter one may be an ordinary word or number. */
const SHORTEST_CREDENTIAL = 8;

/** Hides the values of the secret fields, and nothing that only looks like one. */
export function withoutCredentials(text: string, fields: JsonObject): string {
  const credentials = secretFields(fields)
    .map((secret) => secret.replace(SCHEME, ""))
    .filter(({ length }) => length >= SHORTEST_CREDENTIAL);
  return credentials.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}
