import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";

const FIELD = /\{\{\s*([^{}]+?)\s*\}\}/g;

export const fieldsIn = (prompt: string): string[] => [...prompt.matchAll(FIELD)].map(([, name = ""]) => name);

function valueAt(fields: JsonObject, name: string): unknown {
  if (Object.hasOwn(fields, name)) return fields[name];
  return name
    .split(".")
    .reduce<unknown>((node, key) => (isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined), fields);
}

/** Puts a record's fields into the prompt, in one pass, so that a field's own braces stay text. */
export function fillPrompt(prompt: string, fields: JsonObject): string {
  return prompt.replace(FIELD, (_match, name: string) => {
    const value = valueAt(fields, name);
    if (value === undefined)
      throw new AgentError("input", `It has no field ${name}.${suggestion(name, Object.keys(fields))}`);
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}
