import { isObject } from "./json.ts";
import { suggestion } from "./text.ts";

export type Kind = "string" | "number" | "boolean" | "list" | "object" | "function";

const kindOf = (value: unknown): string => (Array.isArray(value) ? "list" : value === null ? "null" : typeof value);

function requireKinds(entries: [string, unknown][], kinds: Record<string, Kind | undefined>, prefix = ""): void {
  for (const [key, value] of entries) {
    const kind = kinds[key];
    if (!kind) throw new Error(`${prefix}"${key}" is unknown.${suggestion(key, Object.keys(kinds))}`);
    if (value === undefined || kindOf(value) === kind) continue;
    throw new Error(`${prefix}"${key}" must be a ${kind}, not a ${kindOf(value)}.`);
  }
}

/** A hook's return value as a patch. A misspelt one throws, since ignoring it would switch a guard off. */
export function asPatch<Patch>(returned: unknown, kinds: Record<keyof Patch, Kind>): Partial<Patch> {
  if (returned === undefined || returned === null) return {};
  if (!isObject(returned)) {
    throw new Error(`it returned a ${kindOf(returned)}, not an object with any of: ${Object.keys(kinds).join(", ")}.`);
  }
  const entries = Object.entries(returned).filter(([, value]) => value !== undefined);
  const known = entries.filter(([key]) => key in kinds);
  // `{ ...call, arguments }` carries other keys along, and is meant as a patch all the same.
  requireKinds(known.length > 0 ? known : entries, kinds);
  return Object.fromEntries(known) as Partial<Patch>;
}

/**
 * Throws on an unknown option or one of the wrong kind. Nothing checks a config's types when it runs.
 * @example checkOptions("confirm", options, { allow: "list", deny: "list" })
 */
export function checkOptions<Options>(plugin: string, options: Options, kinds: Record<keyof Options, Kind>): void {
  if (!isObject(options)) throw new Error(`${plugin}() takes an object with any of: ${Object.keys(kinds).join(", ")}.`);
  requireKinds(Object.entries(options), kinds, `${plugin}(): the option `);
}
