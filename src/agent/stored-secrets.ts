import { isObject, mapValues } from "../base/json.ts";
import { createMask, type Mask, secretsNamedIn } from "../base/secrets.ts";

/** Their values hold the run together, and a server's `env` may well have the same word. */
const STRUCTURE =
  /^(type|role|id|callId|name|tool|server|code|status|required|seed|cwd|plugins|without|\$ref|time|replaces|model)$/;
/** These hold the user's own data, whose keys tell what is secret. */
const DATA = /^(arguments|data|examples)$/;

/** Masks texts, and data by its keys too. A schema's property keeps its form, even if it is named `password`. */
export function maskEntry<T>(value: T, mask: Mask): T {
  function walk(item: unknown, key = "", parent = ""): unknown {
    if (DATA.test(key) && parent !== "properties") return mask(item);
    if (Array.isArray(item)) return item.map((inner) => walk(inner, key));
    if (isObject(item))
      return "mimeType" in item && "data" in item ? item : mapValues(item, (inner, own) => walk(inner, own, key));
    return typeof item === "string" && !STRUCTURE.test(key) ? mask(item) : item;
  }
  return walk(value) as T;
}

/** Masks what one run stores. A secret that has once stood beside its name is masked from then on, wherever it stands. */
export class StoredSecrets {
  readonly #known = new Set<string>();

  constructor(private readonly mask: Mask) {}

  add(secrets: string[]): this {
    for (const secret of secrets) this.#known.add(secret);
    return this;
  }

  masked<T>(entry: T): T {
    this.add(secretsNamedIn(entry));
    const masked = maskEntry(entry, this.mask);
    return this.#known.size > 0 ? maskEntry(masked, createMask([...this.#known])) : masked;
  }
}
