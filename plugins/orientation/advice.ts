// What a model is told when a change fails for want of something. No repair may send a change elsewhere.
import { basename, extname, join } from "node:path/posix";
import { type Context, type ToolCall, wordsOf } from "#plugin-api";

/** A model expects what `mv` does. */
export function adviceOnMove({ arguments: { source, destination } }: ToolCall, error: string): string | undefined {
  if (typeof source !== "string" || typeof destination !== "string") return undefined;
  return /exists|EISDIR/.test(error) && !extname(destination) && basename(source) !== basename(destination)
    ? `If ${destination} is the folder to put it in, the destination is ${join(destination, basename(source))}`
    : undefined;
}

/** It expects what `git checkout -b` does, too. A grammar of the branches would send it to one of those instead. */
export function adviceOnBranch(call: ToolCall, branches: string[] | undefined, { tools }: Context): string | undefined {
  const [, name] = Object.entries(call.arguments).find(([key]) => /^branch(_?name)?$/i.test(key)) ?? [];
  const maker = tools.find(
    ({ server, tool }) => server === call.server && /\bcreate branch$/.test(wordsOf(tool).join(" ")),
  );
  if (typeof name !== "string" || !maker || maker.tool === call.tool || branches?.includes(name) !== false)
    return undefined;
  return `There is no branch ${name} yet. If it is to be a new one, make it with ${maker.name} first.`;
}
