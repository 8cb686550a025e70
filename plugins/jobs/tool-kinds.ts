import type { Tool, ToolCall } from "#plugin-api";

type Named = Pick<Tool | ToolCall, "tool" | "annotations">;

export const wordsOfName = ({ tool }: Named): string[] =>
  tool
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
    .toLowerCase()
    .split(/[_.-]+/);

const has = (named: Named, words: RegExp): boolean => wordsOfName(named).some((word) => words.test(word));

/** Many servers give no hints, so a name counts too. This only steers: no approval rests on it. */
export const looks = (named: Named): boolean =>
  named.annotations.readOnlyHint ??
  (!named.annotations.destructiveHint &&
    !changesByName(named) &&
    has(named, /^(read|get|list|ls|search|find|describe|show|view|fetch|status)$/));

const changesByName = (named: Named): boolean =>
  has(
    named,
    /^(write|create|delete|remove|drop|update|insert|append|edit|move|rename|send|post|commit|reset|cancel|rm|mv|mkdir)$/,
  );

/** Sure to change something, as opposed to a tool of which nothing is known. */
export const changes = (named: Named): boolean =>
  named.annotations.readOnlyHint === undefined
    ? changesByName(named) || !!named.annotations.destructiveHint
    : !named.annotations.readOnlyHint;

export const lists = (named: Named): boolean => looks(named) && has(named, /^(list|ls|tree|describe|status)$/);

/** Some servers report an error as an ordinary result. What a read-only tool gives may be a file that says so. */
export const isErrorText = (named: Named, text: string): boolean =>
  !named.annotations.readOnlyHint && /^(\w+ )?error: [^\n]{0,300}\s*$/i.test(text);

export const pathKey = (object: unknown): string | undefined =>
  Object.keys(object ?? {}).find((key) => /^(path|file(_?(path|name))?)$/i.test(key));

/** The first tool that reads one file. */
export const fileReader = (tools: Tool[]): Tool | undefined =>
  tools.find((tool) => looks(tool) && wordsOfName(tool).includes("read") && pathKey(tool.inputSchema.properties));
