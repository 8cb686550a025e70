// What a tool does, worked out once from what its server lists. Only `likelyEffect` is a guess.
import { wordsOf } from "../base/text.ts";
import { type NormalSchema, normalizeArguments } from "../schema/normalize.ts";
import type { Tool, ToolDefinition } from "./tools.ts";

export type Effect = "read" | "change" | "unknown";

/** Which arguments play which part, by their names. */
export interface ArgumentRoles {
  /** They name a file or a folder. */
  places: string[];
  /** The text that is put in the place. */
  content?: string;
  /** The text that is replaced in the place, and its replacement. They may be the keys of each item of a `list`. */
  edit?: { list?: string; before: string; after: string };
  /** It may hold SQL. */
  statement?: string;
  /** It may name another machine. */
  address?: string;
}

export interface ToolTraits {
  /** From its annotations, its arguments or a profile. */
  effect: Effect;
  /** The same, but from its name where that is unknown. It steers, and no guard rests on it. */
  likelyEffect: Effect;
  roles: ArgumentRoles;
}

/** The helper through which a server's prompt is read. */
export const PROMPT_TOOL = "get_server_prompt";

const READ_VERB =
  /^(read|get|list|ls|search|find|describe|show|view|fetch|lookup|retrieve|compute|calculate|estimate|snapshot|check)$/;
const CHANGE_VERB =
  /^(write|create|delete|remove|drop|update|insert|append|add|set|clear|edit|move|rename|send|post|commit|reset|cancel|rm|mv|mkdir)$/;

const PLACE = /^(?!repo)(\w+_)?(path|file|file_?(path|name)|dir|directory|folder)s?$|^(source|destination)$/;
const CONTENT = /^((file|new)_)?(contents?|text|body|data|markdown)$/;
const BEFORE = /^(old_?(text|str|string|content)|search|find)$/;
const AFTER = /^(new_?(text|str|string|content)|replace|replacement)$/;
const STATEMENT = /(^|_)(sql|statements?|query|queries)(_|$)/;
const ADDRESS = /(^|_)(urls?|uris?|href|links?|endpoint|host|hostname|domain|address|webhook|website|site)$/;

type Properties = Record<string, NormalSchema>;

const keysLike = (properties: Properties, name: RegExp): string[] =>
  Object.keys(properties).filter((key) => name.test(wordsOf(key).join("_")));

function editIn(properties: Properties, list?: string): ArgumentRoles["edit"] {
  const [[before], [after]] = [keysLike(properties, BEFORE), keysLike(properties, AFTER)];
  return before && after ? { list, before, after } : undefined;
}

const holdsAddress = (key: string, schema: NormalSchema): boolean =>
  ADDRESS.test(wordsOf(key).join("_")) ||
  /^(ur[il]|iri|hostname|ipv\d)/.test(String(schema.keywords.format)) ||
  Object.entries((schema.items ?? schema).properties ?? {}).some((entry) => holdsAddress(...entry));

function rolesOf({ description }: ToolDefinition, { properties = {}, required }: NormalSchema): ArgumentRoles {
  const entries = Object.entries(properties);
  const places = keysLike(properties, PLACE);
  const edits = [editIn(properties), ...entries.map(([key, { items }]) => editIn(items?.properties ?? {}, key))];
  const edit = places.length > 0 ? edits.find(Boolean) : undefined;
  // Beside other needed arguments, a `body` or a `text` is a comment or a caption.
  const isContent = (key: string): boolean =>
    key !== edit?.after && (/content|file/i.test(key) || required.every((one) => one === key || places.includes(one)));
  const speaksOfSql = (key: string): boolean =>
    /\bSQL\b/.test(properties[key]?.description ?? "") || (required.join() === key && /SQL/.test(description));
  return {
    places,
    content: places.length > 0 ? keysLike(properties, CONTENT).find(isContent) : undefined,
    edit,
    statement: keysLike(properties, STATEMENT)[0] ?? Object.keys(properties).find(speaksOfSql),
    address: entries.find((entry) => holdsAddress(...entry))?.[0],
  };
}

/** `known` is what a profile says. */
export function traitsOf(
  definition: ToolDefinition,
  known: { isRead?: boolean; roles?: Partial<ArgumentRoles> } = {},
): ToolTraits {
  const { name, annotations: { readOnlyHint, destructiveHint } = {} } = definition;
  const roles = { ...rolesOf(definition, normalizeArguments(definition.inputSchema)), ...known.roles };
  const isChange = readOnlyHint === false || destructiveHint || roles.content || roles.edit;
  const isRead = readOnlyHint || (!isChange && known.isRead);
  const effect = isRead ? "read" : isChange ? "change" : "unknown";
  const has = (verb: RegExp): boolean => wordsOf(name).some((word) => verb.test(word));
  const byName = has(CHANGE_VERB) ? "change" : has(READ_VERB) ? "read" : "unknown";
  return { effect, likelyEffect: effect === "unknown" ? byName : effect, roles };
}

/**
 * By its name, a tool that is called until something else has finished.
 * @example isPolled({ tool: "job_status", likelyEffect: "read" }) // true
 */
export const isPolled = ({ tool, likelyEffect }: { tool: string; likelyEffect: Effect }): boolean =>
  likelyEffect !== "change" && /^(poll|wait|watch)\b|\b(status|progress)$/.test(wordsOf(tool).join(" "));

/** The `caller` of the read with which a guided edit begins. Code has the whole of that text, so it must not be cut. */
export const EDIT_CALLER = "guided-edit";

const isDeprecated = ({ description }: Tool): boolean => /\bdeprecated\b/i.test(description);

/**
 * The read-only tools that give the text of one file, the likeliest first.
 * @example const [reader] = fileReaders(ctx.tools)
 */
export const fileReaders = (tools: Tool[]): Tool[] =>
  tools
    .filter(({ effect, roles: { places }, tool }) => {
      const name = wordsOf(tool).join(" ");
      const isOne = places.length === 1 && !/s$/.test(places[0] ?? "");
      return (
        effect === "read" &&
        isOne &&
        /\b(read|cat|contents?|get (file|note)$)\b/.test(name) &&
        !/media|image|dir/.test(name)
      );
    })
    .toSorted((a, b) => Number(isDeprecated(a)) - Number(isDeprecated(b)));
