// Which of a tool's arguments the model is asked for, and when.
import { editedPlaceOf } from "../../../plugins/lib/edited-place.ts";
import type { JsonObject } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { Tool } from "../../core/tools.ts";
import { type NormalSchema, normalizeArguments } from "../../schema/normalize.ts";

const takesDigits = (key: string, { types }: NormalSchema): boolean =>
  types.includes("number") || types.includes("integer") || wordsOf(key).some((word) => /^(date|timestamp)$/.test(word));

function keeping(schema: NormalSchema, isKept: (key: string, inner: NormalSchema) => boolean): NormalSchema {
  const properties = Object.fromEntries(Object.entries(schema.properties ?? {}).filter((entry) => isKept(...entry)));
  return { ...schema, properties, required: schema.required.filter((key) => key in properties) };
}

/** All but those that code fills in. */
export const askedArguments = ({ inputSchema, filled = {} }: Tool): NormalSchema =>
  keeping(normalizeArguments(inputSchema), (key) => !(key in filled));

/**
 * The arguments that come in one reply with the choice of the tool. Gives nothing where the model must first be shown
 * what the server says of them. For an edit that is the file alone, since code makes it.
 */
export function argumentsWithChoice(tool: Tool, all: Tool[]): NormalSchema | undefined {
  const schema = askedArguments(tool);
  const { places, content, edit, statement } = tool.roles;
  const place = editedPlaceOf(tool);
  const isForNewFiles = !edit && all.some(({ server, roles }) => server === tool.server && roles.edit);
  if (place) return keeping(schema, (key) => key === place || (isForNewFiles && key === content));
  if (tool.isNameOnly) return undefined;
  const needsNote = ([key, inner]: [string, NormalSchema]): boolean =>
    !!(inner.items ?? inner).properties ||
    (!!inner.description &&
      ![...places, statement].includes(key) &&
      (schema.required.includes(key) || !takesDigits(key, inner)));
  return Object.entries(schema.properties ?? {}).some(needsNote) ? undefined : schema;
}

/** The arguments of a tool whose schema leaves no choice. */
export function fixedArguments(tool: Tool): JsonObject | undefined {
  const entries = Object.entries(askedArguments(tool).properties ?? {});
  const isFixed = entries.every(([, schema]) => schema.enum?.length === 1);
  return isFixed ? Object.fromEntries(entries.map(([key, schema]) => [key, schema.enum?.[0]])) : undefined;
}

/** The call's arguments: with those of code, and without the empty text or the no lines that a model gives a read. */
export function completed(args: JsonObject, tool: Tool): JsonObject {
  const { required } = normalizeArguments(tool.inputSchema);
  const isIdle = (key: string): boolean =>
    tool.likelyEffect === "read" &&
    !required.includes(key) &&
    (args[key] === "" || (args[key] === 0 && tool.roles.places.length > 0));
  return { ...tool.filled, ...Object.fromEntries(Object.entries(args).filter(([key]) => !isIdle(key))) };
}
