// `--schema 'order_id int, amount number, topic: in two words'`
import { AgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { suggestion } from "../base/text.ts";

const TYPES = new Map([
  ...["str", "string", "text"].map((name) => [name, "string"] as const),
  ...["int", "integer"].map((name) => [name, "integer"] as const),
  ...["float", "number"].map((name) => [name, "number"] as const),
  ...["bool", "boolean"].map((name) => [name, "boolean"] as const),
]);

/** Commas divide the fields, or lines do if there are several. Each may be null, since a model would else make one up. */
export function shortSchema(text: string): JsonObject {
  const fields = text.split(text.trim().includes("\n") ? /,?[ \t\r]*\n/ : ",").filter((field) => field.trim());
  const properties = new Map<string, JsonObject>();
  for (const field of fields) {
    const [head = "", ...note] = field.split(":");
    const [name = "", ...words] = head.trim().split(/\s+/);
    const description = note.join(":").trim();
    // Many people write a type as TypeScript does.
    const isTypeNoted = words.length === 0 && TYPES.has(description);
    const given = isTypeNoted ? description : words.join(" ") || "string";
    const type = TYPES.get(given.toLowerCase());
    const fault = !name
      ? "it has no name."
      : properties.has(name)
        ? "that name comes twice."
        : !type && `"${given}" is no type.${suggestion(given, [...TYPES.keys()])} There are str, int, number and bool.`;
    if (fault)
      throw new AgentError(
        "config",
        `--schema: in "${field.trim()}", ${fault} A field is written as NAME TYPE: DESCRIPTION.`,
      );
    properties.set(name, { type: [type, "null"], ...(description && !isTypeNoted && { description }) });
  }
  return { type: "object", properties: Object.fromEntries(properties), required: [...properties.keys()] };
}
