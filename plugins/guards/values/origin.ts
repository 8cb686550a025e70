// Where the values of a call come from: the request, a result, the schema, or nowhere.
import { basename } from "node:path/posix";
import { type Context, folded, rank, type ToolCall, wordsOf } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { unfounded } from "../../lib/unfounded.ts";

/** What the model was sent, apart from its own words. */
export interface Seen {
  request: string;
  /** Everything else, with the servers' instructions. */
  results: string;
  instructions: string;
}

export interface Value {
  key: string;
  text: string;
  isNumber: boolean;
  isOptional: boolean;
  isPlace: boolean;
  /** Its part of the schema, as text. */
  schema: string;
}

/** A longer text is one that the model has composed. */
const LONGEST_NAME = 60;
const MOST_NEAREST = 3;
const MOST_SEARCHED = 50_000;

const scalarsOf = (value: unknown): unknown[] =>
  value && typeof value === "object" ? Object.values(value).flatMap(scalarsOf) : [value];

/** The short texts and the numbers among a call's arguments, each under the key of its argument. */
export function valuesOf({ arguments: args, inputSchema, roles, profile }: ToolCall): Value[] {
  const [required, properties] = [requiredOf({ inputSchema }), Object(inputSchema.properties)];
  const composed = [roles.content, roles.statement, roles.edit?.list, roles.edit?.before, roles.edit?.after];
  return Object.entries(args).flatMap(([key, given]) =>
    (composed.includes(key) || key in (profile?.fixed ?? {}) ? [] : scalarsOf(given))
      .filter((value) => typeof value === "number" || (typeof value === "string" && value.trim()))
      .map((value) => ({
        key,
        text: String(value),
        isNumber: typeof value === "number",
        isOptional: Object.keys(properties).length > 0 && !required.includes(key),
        isPlace: roles.places.includes(key),
        schema: JSON.stringify(properties[key] ?? {}),
      }))
      .filter(({ text }) => text.length <= LONGEST_NAME),
  );
}

/** The short values in results, whether those are JSON, YAML or lines. */
const valuesIn = (results: string): string[] =>
  results
    .slice(-MOST_SEARCHED)
    .split(/[\n",[\]{}]|: /)
    .map((piece) => piece.trim())
    .filter((piece) => piece && piece.length <= LONGEST_NAME);

const hasWord = (text: string): boolean => /\p{L}{3}/u.test(text);

export const holds = (known: string, text: string): boolean => folded(known).includes(folded(text));

export function sharesWord(known: string, text: string): boolean {
  const words = new Set(wordsOf(folded(known)));
  return wordsOf(folded(text)).some((word) => words.has(word) || (word.length > 3 && holds(known, word)));
}

export const isListed = ({ text, schema }: Value): boolean =>
  schema.includes(JSON.stringify(text)) && /"(enum|const|default)":/.test(schema);

export const isUnlisted = (value: Value): boolean => value.schema.includes('"enum":') && !isListed(value);

/** Whether the request has a word of it, or a result all of it. */
export const isGiven = ({ text, isNumber }: Value, { request, results }: Seen): boolean =>
  sharesWord(request, text) || (!isNumber && holds(results, text));

/** A time or an amount may be written in another way than it was given, as 08:30 for 8:30. */
export const wasSeen = ({ text }: Value, { request, results }: Seen): boolean =>
  holds(request + results, text) ||
  (/^\d[\d:.,]*$/.test(text) && unfounded(text, `${request}\n${results}`, 0).length === 0);

/** A file from the examples of the schema or the server, which the user has not named. */
export const isExampleFile = ({ text, isPlace, schema }: Value, { request, results, instructions }: Seen): boolean =>
  isPlace &&
  /\w\.\w/.test(text) &&
  (schema + instructions).includes(basename(text)) &&
  !holds(request + results.replace(instructions, ""), basename(text));

/** A filter that comes from nowhere, or an example. Any other value may be a translation or a conclusion. */
export function isMadeUp(value: Value, seen: Seen): boolean {
  const isWord = !isListed(value) && hasWord(value.text);
  const isExample = value.schema.includes(value.text);
  return isExampleFile(value, seen) || ((value.isOptional || isExample) && isWord && !isGiven(value, seen));
}

/** An optional argument that repeats another's value, which the results give under that other's name. */
export const isCopy = ({ key, text, isOptional }: Value, all: Value[], { results }: Seen): boolean =>
  isOptional &&
  hasWord(text) &&
  !holds(results, key) &&
  all.some((other) => other.key !== key && folded(other.text) === folded(text) && holds(results, other.key));

/** Whether the results have it just once, as they have the name of one thing. */
export const namesOneThing = ({ text, isNumber }: Value, { results }: Seen): boolean =>
  !isNumber && valuesIn(results).filter((value) => value === text).length === 1;

/** Whether the request has it. Of a text with spaces, which the model may have composed, one word is enough. */
export const isRequested = ({ text }: Value, { request }: Seen): boolean =>
  text.includes(" ") ? sharesWord(request, text) : holds(request, text);

/** Says that a value was not seen, and which of those that were seen are most like it. */
export async function describeUnseen({ key, text }: Value, { results }: Seen, { signal }: Context): Promise<string> {
  const candidates = [...new Set(valuesIn(results))].filter((value) => value !== text);
  const ranked = await rank(candidates, (piece) => wordsOf(piece).join(" "), wordsOf(text).join(" "), signal);
  const nearest = ranked.flatMap(({ item, score }) => (score > 0 ? JSON.stringify(item) : [])).slice(0, MOST_NEAREST);
  return `${key} ${JSON.stringify(text)} is not in the request or a result.${nearest.length > 0 ? ` The nearest: ${nearest.join(", ")}.` : ""}`;
}
