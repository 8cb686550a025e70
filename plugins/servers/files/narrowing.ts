// What a guided model is offered, given what has been seen.
import { basename } from "node:path/posix";
import { fileReaders, type Tool } from "#plugin-api";
import { fileNamesIn } from "../../lib/named.ts";
import type { Tree } from "./tree.ts";

const MOST_CHOICES = 32;
const PATH_HINT = 'With no slash in front, such as "name" or "folder/name.txt"';
/** Left to guess, a small model makes a path absolute, or names the folder where a file is meant. */
const HINTS = new Map([
  ["path", PATH_HINT],
  ["source", PATH_HINT],
  ["destination", "The whole new path with its name, such as folder/name.txt"],
]);

function withArgument(tool: Tool, key: string, change: (schema: object) => object): Tool {
  const properties = Object(tool.inputSchema.properties);
  return {
    ...tool,
    inputSchema: { ...tool.inputSchema, properties: { ...properties, [key]: change(properties[key]) } },
  };
}

export const withHints = (tool: Tool): Tool =>
  tool.roles.places
    .filter((key) => HINTS.has(key))
    .reduce((hinted, key) => withArgument(hinted, key, (schema) => ({ description: HINTS.get(key), ...schema })), tool);

/**
 * Where all files are known, the one to read, edit or move is a choice among them. The prompt's own names are choices
 * too, since a grammar would turn a request for a file that is not there into one for another.
 */
export function withExistingPaths(tool: Tool, { paths, unlisted }: Tree, prompt: string): Tool {
  const [key] = tool.roles.places;
  const isMove = key === "source";
  const isOfFile = isMove || tool.roles.edit || fileReaders([tool]).length > 0;
  if (!key || !isOfFile || unlisted.size > 0) return tool;
  const existing = [...paths].filter((path) => isMove || !path.endsWith("/")).map((path) => path.replace(/\/$/, ""));
  const others = fileNamesIn(prompt).filter((name) => !existing.some((path) => basename(path) === name));
  const choices = [...new Set([...existing, ...others])];
  if (choices.length === 0 || choices.length > MOST_CHOICES) return tool;
  return withArgument(tool, key, (schema) => ({ ...schema, enum: choices }));
}
