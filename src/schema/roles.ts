// What part each argument of a tool plays, by its name in the schema.
import { wordsOf } from "../base/text.ts";
import type { NormalSchema } from "./normalize.ts";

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

export function rolesOf(description: string, { properties = {}, required }: NormalSchema): ArgumentRoles {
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
