import { oneLine, shorten } from "../../base/text.ts";
import type { Tool } from "../../core/tools.ts";
import { describeSchema } from "../../schema/lower.ts";
import type { NormalSchema } from "../../schema/normalize.ts";
import { argumentsWithChoice, askedArguments } from "./arguments.ts";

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
  const text = oneLine(withoutSharedOpening(tool, all));
  return shorten(text.split(/(?<=[.!?]) (?=[A-Z])/)[0] ?? "", LONGEST_LINE);
}

/** One line for each tool. */
export function catalogue(all: Tool[]): string {
  const { described = [], named = [] } = Object.groupBy(all, (tool) => (tool.isNameOnly ? "named" : "described"));
  const lines = described.map((tool) => `${signatureOf(tool, all)}: ${summaryOf(tool, all)}`);
  return [...lines, ...(named.length > 0 ? [`More tools: ${named.map(({ name }) => name).join(" ")}`] : [])].join("\n");
}

function signatureOf(tool: Tool, all: Tool[]): string {
  const schema = argumentsWithChoice(tool, all);
  const keys = Object.keys(schema?.properties ?? {}).map((key) => (schema?.required.includes(key) ? key : `${key}?`));
  return schema ? `${tool.name}(${keys.join(", ")})` : tool.name;
}

function describeType({ types, enum: values, items, properties }: NormalSchema): string {
  if (values) return values.map((value) => JSON.stringify(value)).join(" or ");
  if (items) return `list of ${describeType(items)}`;
  if (!properties) return types.filter((type) => type !== "null").join(" or ") || "any value";
  return `{${Object.entries(properties)
    .map(([key, inner]) => `${key}: ${describeType(inner)}`)
    .join(", ")}}`;
}

/** Gives nothing if there are none to ask for. */
export function argumentsQuestion(tool: Tool, purpose: string): string | undefined {
  const { properties = {}, required } = askedArguments(tool);
  const lines = Object.entries(properties).map(([key, schema]) => {
    const note = shorten(describeSchema(schema).replace(/\s+/g, " "), LONGEST_NOTE);
    return `${key} (${describeType(schema)}${required.includes(key) ? "" : ", optional"})${note && `: ${note}`}`;
  });
  // Last, or the model has forgotten by then what the call is for.
  const order = `Give them as JSON${purpose && purpose !== tool.name ? `, to do this: ${purpose}` : "."}`;
  return lines.length > 0 ? [`The arguments of ${tool.name}:`, ...lines, order].join("\n") : undefined;
}
