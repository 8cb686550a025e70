import { scalarsIn } from "../../base/json.ts";
import type { Message } from "../../core/messages.ts";
import type { Tool } from "../../core/tools.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import { isInBlockQuote, sourcesIn, squash } from "./find.ts";

const REACH = 200;

/** Where the text has the tool's name, and soon after each of its arguments as a key. `gap` lies between the two. */
function mention(text: string, { name, inputSchema }: Tool, gap = ""): { at: number; call: string } | undefined {
  const { properties = {}, required } = normalizeArguments(inputSchema);
  const hasKey = (call: string, key: string): boolean =>
    new RegExp(`(?<![\\w-])${RegExp.escape(key)}["'*\`]*\\s*[:=>]`).test(call);
  for (const { index, 0: found } of text.matchAll(
    new RegExp(`(?<![\\w-])${RegExp.escape(name)}(?![\\w-])${gap}`, "g"),
  )) {
    const call = text.slice(index, index + found.length + REACH);
    const keys = Object.keys(properties);
    // A call with no arguments shows only by its brackets.
    const isBare = required.length === 0 && /^[\w.-]+(\(\)|["'],\s*["']\w+["']:\s*\{\s*\}|["']\s*\/?>)/.test(call);
    if (isBare || keys.some((key) => hasKey(call, key))) return { at: index, call };
  }
  return undefined;
}

/**
 * The offered tool that a reply names beside its arguments, in whatever form. It is none if the call is quoted,
 * stands in the input, or is one that was already made.
 */
export function describedTool(text: string, tools: Tool[], messages: Message[]): Tool | undefined {
  const made = messages.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));
  const sources = sourcesIn(messages);
  return tools.find((tool) => {
    const found = mention(text, tool);
    if (!found || isInBlockQuote(text.slice(0, found.at))) return false;
    const isMade = made.some(
      ({ name, arguments: args }) =>
        name === tool.name && scalarsIn(args).every((value) => squash(text).includes(squash(value))),
    );
    return !isMade && !sources.some((source) => mention(source, tool, String.raw`(?=\\?["']|[(<>{[]|\s*\n)`));
  });
}
