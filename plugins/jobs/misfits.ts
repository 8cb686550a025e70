// Changes that are not the one that the prompt orders. Each function says what is wrong, for the model.
import { basename } from "node:path";
import type { ToolCall } from "#plugin-api";
import { filesIn, ordersIn } from "./intent.ts";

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

const wordsIn = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu));

/** Where the one ordered change speaks of a line that goes, it is not meant for others that it has no word of. */
export function faultOfReplacing(before: string, after: string, prompt: string): string | undefined {
  const { orders, rest } = ordersIn(prompt);
  if (orders.length !== 1 || rest === "unknown") return undefined;
  const kept = new Set(after.split("\n").map((line) => line.trim()));
  const lost = before.split("\n").filter((line) => line.trim() && !kept.has(line.trim()));
  const said = wordsIn(filesIn(prompt).reduce((text, file) => text.replace(file, ""), prompt));
  const stray = lost.filter((line) => wordsIn(line).isDisjointFrom(said));
  if (stray.length === 0 || stray.length === lost.length) return undefined;
  return `this also changes the line ${JSON.stringify(stray[0]?.slice(0, 80))}, which must stay as it is.`;
}

function faultOfStatement(statement: string, prompt: string): string | undefined {
  const verb = /^\s*(insert into|delete from|drop table)\b/i.exec(statement)?.[1]?.split(" ")[0]?.toUpperCase();
  if (verb === "INSERT" && allOrdersAre(/^(update|change|set|increase|decrease|raise|lower|rename|mark)\b/i, prompt))
    return "this adds a row, and the task is to change one that is there. Use UPDATE.";
  if (verb && verb !== "INSERT" && allOrdersAre(/^(add|append|insert|put|update|set|increase|decrease)\b/i, prompt))
    return `this is a ${verb}, and the task removes nothing.`;
  if (
    /^\s*create table\b/i.test(statement) &&
    allOrdersAre(/^(add|append|insert|update|mark|delete|remove)\b(?!.*\b(new|a) table\b)/i, prompt)
  )
    return "this makes a table, and the task is about rows of one that is there.";
  return undefined;
}

export function faultOfArguments({ arguments: args }: ToolCall, prompt: string, lastLine = ""): string | undefined {
  const edits = [args.edits ?? []].flat() as { oldText?: unknown; newText?: unknown }[];
  // A server may match an empty text at the very start, and join the new one to the first line.
  const lacksOld = edits.some((edit) => edit?.oldText === "");
  if (lacksOld && allOrdersAre(/^(replace|update|change|fix|increase|decrease|raise|lower)\b/i, prompt))
    return "this edit has no oldText. Give the line that is to change as oldText, as the file has it.";
  if (lacksOld)
    return lastLine
      ? `this edit has no oldText. To add at the end, oldText is ${JSON.stringify(lastLine)} and newText is ${JSON.stringify(`${lastLine}\n${String(edits.find((edit) => edit?.oldText === "")?.newText).trim()}`)}.`
      : "this edit has no oldText. To add a line, give the line before it as oldText, and both lines as newText.";
  const statement = args.query ?? args.sql;
  if (typeof statement === "string") return faultOfStatement(statement, prompt);
  const texts = (key: "oldText" | "newText"): string => edits.map((edit) => edit?.[key]).join("\n");
  return faultOfReplacing(texts("oldText"), texts("newText"), prompt);
}
