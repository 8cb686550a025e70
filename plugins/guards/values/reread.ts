// Within the conversation, a small model fills in every field and then copies its own call. Asked apart what the
// request says for a field, it knows.
import { type Context, type Message, type ToolCall, wordsOf } from "#plugin-api";
import { formOf } from "../../lib/try-generate.ts";
import { holds, isExampleFile, isUnlisted, type Seen, type Value } from "./origin.ts";

type Fields = Record<string, string | null>;

const TOKENS_A_FIELD = 30;

const questionOn = (request: string, keys: string[]): string => `Request: ${request}\nFields: ${keys.join(", ")}`;

const example = (request: string, fields: Fields): Message[] => [
  { role: "user", text: questionOn(request, Object.keys(fields)) },
  { role: "assistant", text: JSON.stringify(fields, null, 1).replace(/(,?)\n */g, (_all, comma) => comma && ", ") },
];

const EXAMPLES: Message[] = [
  {
    role: "system",
    text: "Copy from the request what it says for each field. Give null for a field that it does not mention.",
  },
  ...example("book the blue room for Monday", { building: null, seats: null }),
  ...example("what is the total in march.csv?", { file: "march.csv" }),
  ...example("Züge nach München, erste Klasse", { city: "Munich", class: "first", platform: null }),
  ...example("append a row to costs.ods", { path: "costs.ods", position: null }),
  ...example("close the ticket about the printer", { category: null, team: null }),
];

/** The model is not shown its values, since it would give them again. */
function whatRequestSays(request: string, keys: string[], ctx: Context): Promise<Fields | undefined> {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: ["null", "string"] }]));
  const schema = { type: "object", properties, required: keys };
  return formOf(
    { messages: EXAMPLES, prompt: questionOn(request, keys), schema, maxTokens: TOKENS_A_FIELD * keys.length },
    ctx,
  );
}

/** The call's arguments as the model gives them on reading the request again. Code leaves none out by itself. */
export async function reread(
  { arguments: args }: ToolCall,
  doubtful: Value[],
  seen: Seen,
  ctx: Context,
): Promise<ToolCall["arguments"]> {
  const keys = [...new Set(doubtful.map(({ key }) => key))].sort();
  const says = await whatRequestSays(seen.request, keys, ctx);
  const sound = wordsOf(
    JSON.stringify(Object.entries(args).flatMap(([key, value]) => (keys.includes(key) ? [] : value))),
  );
  const entries = Object.entries(args).flatMap(([key, written]) => {
    const [value, said] = [doubtful.find((one) => one.key === key), says?.[key]];
    if (!value || said === undefined) return [[key, written]];
    if (said && isExampleFile(value, seen) && written === value.text && holds(seen.request, said)) return [[key, said]];
    // The schema has no place for it here, and another argument says the same.
    const isSaidElsewhere = isUnlisted(value) && !!said && wordsOf(said).every((word) => sound.includes(word));
    return value.isOptional && (said === null || isSaidElsewhere) ? [] : [[key, written]];
  });
  return Object.fromEntries(entries);
}
