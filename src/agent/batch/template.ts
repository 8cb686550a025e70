import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { BatchRecord } from "../../input/records.ts";

const FIELD = /\{\{\s*([^{}]+?)\s*\}\}/g;

/** Those that a record must fill. `values` are a script's parameters. */
export const fieldsIn = (prompt: string, values: JsonObject = {}): string[] =>
  [...prompt.matchAll(FIELD)].flatMap(([, name = ""]) => (Object.hasOwn(values, name) ? [] : name));

function valueAt(fields: JsonObject, name: string): unknown {
  if (Object.hasOwn(fields, name)) return fields[name];
  return name
    .split(".")
    .reduce<unknown>((node, key) => (isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined), fields);
}

function textAt(fields: JsonObject, name: string): string {
  const value = valueAt(fields, name);
  if (value === undefined)
    throw new AgentError("input", `It has no field ${name}.${suggestion(name, Object.keys(fields))}`);
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Puts fields into the prompt, in one pass, so that a field's own braces stay text. */
export const fillPrompt = (prompt: string, fields: JsonObject): string =>
  prompt.replace(FIELD, (_match, name: string) => textAt(fields, name));

/**
 * The prompt for one record. The record comes attached, unless the prompt takes its fields. With examples it goes apart
 * from the prompt, in `fields`, to be shown as they are.
 */
export function applyTemplate(
  template: string,
  values: JsonObject,
  { text, fields }: Pick<BatchRecord, "text" | "fields">,
  hasExamples: boolean,
): Input & { fields?: JsonObject } {
  const wanted = fieldsIn(template, values);
  const taken = (valueFor: (name: string) => string): JsonObject =>
    Object.fromEntries(wanted.map((name) => [name, valueFor(name)]));
  const own = taken((name) => textAt(fields, name));
  const prompt = fillPrompt(template, { ...(hasExamples ? taken((name) => `<${name}>`) : own), ...values });
  if (hasExamples) return { prompt, attachments: [], fields: wanted.length > 0 ? own : fields };
  return { prompt, attachments: wanted.length > 0 ? [] : [{ name: "stdin", text }] };
}
