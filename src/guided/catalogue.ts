import { mapValues } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import type { Tool } from "../core/tools.ts";
import { describeSchema } from "../schema/lower.ts";
import { type NormalSchema, normalizeArguments } from "../schema/normalize.ts";

const LONGEST_LINE = 110;
const LONGEST_NOTE = 160;

/** Some servers open every description with the same words. */
function withoutSharedOpening({ description, server }: Tool, all: Tool[]): string {
  const others = all.filter((tool) => tool.server === server && tool.description !== description);
  const shared = [...description.matchAll(/[.:] /g)]
    .map(({ index }) => description.slice(0, index + 2))
    .findLast((opening) => others.filter((tool) => tool.description.startsWith(opening)).length > 1);
  return description.slice(shared?.length);
}

/** The first sentence of what the tool's server says of it. */
function summaryOf(tool: Tool, all: Tool[]): string {
  const text = withoutSharedOpening(tool, all).replace(/\s+/g, " ").trim();
  return shorten(text.split(/(?<=[.!?]) (?=[A-Z])/)[0] ?? "", LONGEST_LINE);
}

/** One line for each tool. */
export function catalogue(all: Tool[]): string {
  const { described = [], named = [] } = Object.groupBy(all, (tool) => (tool.isNameOnly ? "named" : "described"));
  // Shown the arguments too, a model writes a call where it is to say what it wants, and reads a third more.
  const lines = described.map((tool) => `${tool.name}: ${summaryOf(tool, all)}`);
  return [...lines, ...(named.length > 0 ? [`More tools: ${named.map(({ name }) => name).join(" ")}`] : [])].join("\n");
}

/** What the tool's server says of each argument. */
const notesOf = ({ inputSchema }: Tool): Record<string, string> =>
  mapValues(normalizeArguments(inputSchema).properties ?? {}, (schema) =>
    shorten(describeSchema(schema).replace(/\s+/g, " "), LONGEST_NOTE),
  );

function describeType({ types, enum: values, items, properties }: NormalSchema): string {
  if (values) return values.map((value) => JSON.stringify(value)).join(" or ");
  if (items) return `list of ${describeType(items)}`;
  if (!properties) return types.filter((type) => type !== "null").join(" or ") || "any value";
  return `{${Object.entries(properties)
    .map(([key, inner]) => `${key}: ${describeType(inner)}`)
    .join(", ")}}`;
}

/** Gives nothing for a tool that takes no arguments. */
export function argumentsQuestion(tool: Tool, purpose: string): string | undefined {
  const { name, inputSchema, argumentHint } = tool;
  const notes = notesOf(tool);
  const { properties = {}, required } = normalizeArguments(inputSchema);
  const lines = Object.entries(properties).map(([key, schema]) => {
    const note = notes[key];
    return `${key} (${describeType(schema)}${required.includes(key) ? "" : ", optional"})${note && `: ${note}`}`;
  });
  const folder = argumentHint ? ` (${argumentHint})` : "";
  // Last, or the model has forgotten by then what the call is for.
  const order = `Give them as JSON${folder}${purpose && purpose !== name ? `, to do this: ${purpose}` : "."}`;
  return lines.length > 0 ? [`The arguments of ${name}:`, ...lines, order].join("\n") : undefined;
}
