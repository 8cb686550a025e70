import type { Tool, ToolCall } from "#plugin-api";

type Named = Pick<Tool | ToolCall, "tool" | "annotations"> & { description?: string };

export const snakeCase = (name: string): string => name.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2").toLowerCase();

export const wordsOfName = ({ tool }: Named): string[] => snakeCase(tool).split(/[_.-]+/);

const has = (named: Named, words: RegExp): boolean => wordsOfName(named).some((word) => words.test(word));

const READS =
  /^(read|get|list|ls|search|find|describe|show|view|fetch|status|lookup|retrieve|compute|calculate|estimate)$/;

/** By the verb of the first sentence that is not about "this tool". A later one may say what a change returns. */
const isDescribedAsRead = ({ description = "" }: Named): boolean =>
  /^(get|retrieve|check|convert|compute|calculate)s? (?!in |out )/i.test(
    description.split(/[.:] (?=[A-Z])/).find((sentence) => !/^(this )?tool\b/i.test(sentence)) ?? "",
  );

/** Many servers give no hints, so a name or a description's verb counts too. This only steers: no approval rests on it. */
export const looks = (named: Named): boolean =>
  named.annotations.readOnlyHint ??
  (!named.annotations.destructiveHint && !changesByName(named) && (has(named, READS) || isDescribedAsRead(named)));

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

export const lists = (named: Named): boolean => looks(named) && has(named, /^(list|ls|tree|describe|status|log)$/);

/** Some servers report an error as an ordinary result. What a read-only tool gives may be a file that says so. */
export const isErrorText = (named: Named, text: string): boolean =>
  !named.annotations.readOnlyHint && /^((\w+ )?error|\{\s*"error"): (?!null|false)[^\n]{0,300}\s*$/i.test(text);

export const pathKey = (object: unknown): string | undefined =>
  Object.keys(object ?? {}).find((key) => /^(path|file(_?(path|name))?)$/i.test(key));

/** The first tool that reads one file. */
export const fileReader = (tools: Tool[]): Tool | undefined =>
  tools.find((tool) => looks(tool) && wordsOfName(tool).includes("read") && pathKey(tool.inputSchema.properties));
