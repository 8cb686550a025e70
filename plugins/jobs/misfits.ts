// Changes that are not the one that the prompt orders. Each function says what is wrong, for the model.
import { basename } from "node:path";
import type { ToolCall } from "#plugin-api";
import { ordersIn } from "./intent.ts";

const LONGEST_SUGGESTED = 1000;

function allOrdersAre(verbs: RegExp, prompt: string): boolean {
  const { orders } = ordersIn(prompt);
  return orders.length > 0 && orders.every((order) => verbs.test(order));
}

/** What is wrong with a write to a file to which the prompt only adds. */
export function faultOfAdding(path: string, before: string, after: string, prompt: string): string | undefined {
  if (!allOrdersAre(/^(add|append|insert)\b/i, prompt) || !prompt.includes(basename(path))) return undefined;
  if (after.trim() === before.trim()) return `this adds nothing to ${path}.`;
  const lines = before.split("\n").filter((line) => line.trim());
  const lost = lines.filter((line) => !after.includes(line.trim()));
  if (lost.length === 0) return undefined;
  return lost.length === lines.length && before.length <= LONGEST_SUGGESTED
    ? `this would erase ${path}. To add to it, the content is ${JSON.stringify(`${before.trimEnd()}\n${after}`)}`
    : `this would remove ${lost.length} of the lines of ${path}, such as ${JSON.stringify(lost[0]?.slice(0, 80))}. Keep them.`;
}

function faultOfStatement(statement: string, prompt: string): string | undefined {
  const verb = /^\s*(insert into|delete from|drop table)\b/i.exec(statement)?.[1]?.split(" ")[0]?.toUpperCase();
  if (verb === "INSERT" && allOrdersAre(/^(update|change|set|increase|decrease|raise|lower|rename|mark)\b/i, prompt))
    return "this adds a row, and the task is to change one that is there. Use UPDATE.";
  if (verb && verb !== "INSERT" && allOrdersAre(/^(add|append|insert|put|update|set|increase|decrease)\b/i, prompt))
    return `this is a ${verb}, and the task removes nothing.`;
  return undefined;
}

export function faultOfArguments({ arguments: args }: ToolCall, prompt: string): string | undefined {
  // A server may match an empty text at the very start, and join the new one to the first line.
  if ([args.edits].flat().some((edit) => (edit as { oldText?: unknown } | undefined)?.oldText === ""))
    return "this edit has no oldText. To add a line, give the line before it as oldText, and both lines as newText.";
  const statement = args.query ?? args.sql;
  return typeof statement === "string" ? faultOfStatement(statement, prompt) : undefined;
}
