// A tool in few tokens, so that a long list can still be offered whole.
import { shorten, type Tool } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";

const LONGEST_DESCRIPTION = 100;
const MOST_CHOICES = 8;

type Schema = Record<string, unknown>;

function briefSchema({ type, enum: choices, anyOf, items }: Schema = {}): Schema {
  const [first] = Array.isArray(anyOf) ? anyOf.filter((branch) => branch?.type !== "null") : [];
  if (first && !type) return briefSchema(first);
  return {
    type,
    enum: Array.isArray(choices) && choices.length <= MOST_CHOICES ? choices : undefined,
    items: items ? briefSchema(items as Schema) : undefined,
  };
}

/** The first sentence of its description, and its arguments by their types alone. */
export function briefly(tool: Tool): Tool {
  const properties: Record<string, Schema> = Object(tool.inputSchema.properties);
  const required = requiredOf(tool);
  const [sentence = ""] = tool.description.trim().split(/(?<=[.!?])\s|\n\s*\n/, 1);
  const entries = Object.entries(properties).map(([key, schema]) => [key, briefSchema(schema)]);
  return {
    ...tool,
    description: shorten(sentence.replace(/\s+/g, " "), LONGEST_DESCRIPTION),
    inputSchema: { type: "object", properties: Object.fromEntries(entries), required },
  };
}
