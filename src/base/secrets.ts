import { isObject, mapValues } from "./json.ts";

export type Mask = <T>(value: T) => T;

const MASK = "***";
const SECRET_NAME =
  "(?:password|passwd|passphrase|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret)[-_]?key)";
const SECRET_KEY = new RegExp(`${SECRET_NAME}(?:[-_]?(?:value|hash))?$|^(?:auth|pwd|pass)$`, "i");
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
const ASSIGNED_SECRET = new RegExp(String.raw`(${SECRET_NAME}(?:["']? ?= ?["']?|["']: ?["']))[^\s"'&]+`, "gi");

/** Shorter values, such as `1`, are masked only where they stand alone: they are part of too many other words. */
const SHORTEST_MASKED_PART = 4;

export function createMask(secrets: string[]): Mask {
  // "Bearer abc" is also known by its last word.
  const known = new Set(secrets.flatMap((secret) => [secret, secret.replace(/^(?:Bearer|Basic|Token) +/i, "")]));
  known.delete("");
  const parts = [...known].filter(({ length }) => length >= SHORTEST_MASKED_PART).sort((a, b) => b.length - a.length);

  function mask(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(mask);
    if (isObject(value))
      return mapValues(value, (item, key) => (item !== undefined && SECRET_KEY.test(key) ? MASK : mask(item)));
    if ((typeof value === "number" || value instanceof Number) && parts.includes(String(value))) return MASK;
    if (typeof value !== "string") return value;
    if (known.has(value)) return MASK;
    return parts
      .reduce((text, secret) => text.replaceAll(secret, MASK), value)
      .replace(TOKEN_SHAPES, MASK)
      .replace(ASSIGNED_SECRET, `$1${MASK}`);
  }
  return mask as Mask;
}
