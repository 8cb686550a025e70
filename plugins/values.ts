import { type Context, folded, type Message, type Plugin, rank, type ToolCall, wordsOf } from "#plugin-api";
import { requiredOf } from "./local-files.ts";

interface Memory {
  /** What the model was last sent, apart from its own words. */
  request: string;
  results: string;
}

interface Value {
  key: string;
  text: string;
  isOptional: boolean;
  isPlace: boolean;
  /** Its part of the schema, as text. */
  schema: string;
}

/** A longer text is one that the model has composed. */
const LONGEST_NAME = 60;
const MOST_NEAREST = 3;
const MOST_SEARCHED = 50_000;

/** The short texts among a call's arguments, each under the key of its argument. */
function valuesOf({ arguments: args, inputSchema, roles }: ToolCall): Value[] {
  const required = requiredOf({ inputSchema });
  const composed = [roles.content, roles.statement, roles.edit?.list, roles.edit?.before, roles.edit?.after];
  const textsIn = (value: unknown): string[] =>
    typeof value === "string"
      ? [value]
      : value && typeof value === "object"
        ? Object.values(value).flatMap(textsIn)
        : [];
  return Object.entries(args).flatMap(([key, value]) =>
    (composed.includes(key) ? [] : textsIn(value))
      .filter((text) => text.trim() && text.length <= LONGEST_NAME)
      .map((text) => ({
        key,
        text,
        isOptional: Object.hasOwn(Object(inputSchema.properties), key) && !required.includes(key),
        isPlace: roles.places.includes(key),
        schema: JSON.stringify(Object(inputSchema.properties)[key] ?? {}),
      })),
  );
}

const holds = (known: string, text: string): boolean => folded(known).includes(folded(text));

function sharesWord(known: string, text: string): boolean {
  const words = new Set(wordsOf(folded(known)));
  return wordsOf(folded(text)).some((word) => words.has(word) || (word.length > 3 && holds(known, word)));
}

/** The values in the results that are most like this one. */
async function nearest(text: string, { state, signal }: Context<Memory>): Promise<string[]> {
  const pieces = `${state.request}\n${state.results}`
    .slice(-MOST_SEARCHED)
    .split(/[\n",[\]{}]|: /)
    .map((piece) => piece.trim());
  const candidates = [...new Set(pieces)].filter((piece) => piece && piece.length <= LONGEST_NAME && piece !== text);
  const ranked = await rank(candidates, (piece) => wordsOf(piece).join(" "), wordsOf(text).join(" "), signal);
  return ranked.flatMap(({ item, score }) => (score > 0 ? item : [])).slice(0, MOST_NEAREST);
}

async function describe({ key, text }: Value, ctx: Context<Memory>): Promise<string> {
  const others = await nearest(text, ctx);
  return `${key} ${JSON.stringify(text)} is not in the request or a result.${others.length > 0 ? ` The nearest: ${others.map((other) => JSON.stringify(other)).join(", ")}.` : ""}`;
}

const isListed = ({ text, schema }: Value): boolean =>
  schema.includes(JSON.stringify(text)) && /"(enum|const|default)":/.test(schema);

/** A filter that comes from nowhere, or the schema's example. Any other value may be a translation or a conclusion. */
function isMadeUp(value: Value, { request, results }: Memory): boolean {
  const isExample = value.schema.includes(value.text);
  // A server's instructions may repeat the example.
  if (isExample && value.isPlace && value.text.includes("."))
    return value.text.length > 3 && !holds(request, value.text);
  if (isListed(value) || !/\p{L}{3}/u.test(value.text) || holds(request + results, value.text)) return false;
  return (value.isOptional || isExample) && !sharesWord(request + results, value.text);
}

const textOf = (messages: Message[]): string => messages.map(({ text }) => text).join("\n");

/** Tells a model which of its values it has made up, and which it has seen. It never changes a call itself. On by default. */
export function values(): Plugin<Memory> {
  return {
    name: "values",
    order: "last",
    state: () => ({ request: "", results: "" }),

    onInput(_input, { state }) {
      state.request = "";
    },

    beforeModel({ messages, tools }, { state }) {
      if (tools.length === 0) return;
      const given = messages.filter(({ role }) => role !== "assistant");
      state.request ||= given.at(-1)?.text ?? "";
      // An error quotes the value that it finds fault with.
      state.results = textOf(
        given.filter((message) => message.text !== state.request && !(message.role === "tool" && message.isError)),
      );
    },

    async beforeToolCall(call, ctx) {
      if (call.caller || ctx.toolMode === "guided" || ctx.calls.some(({ held }) => held === "made-up")) return;
      const madeUp = valuesOf(call).filter((value) => isMadeUp(value, ctx.state));
      if (madeUp.length === 0) return;
      const faults = await Promise.all(madeUp.map((value) => describe(value, ctx)));
      const advice = madeUp.some(({ isOptional }) => isOptional)
        ? "Leave out an optional argument that the request does not give."
        : "";
      return {
        result: { text: `Not run: ${faults.join(" ")} ${advice}\nCall it again.`, isError: true },
        held: "made-up",
      };
    },

    async onCallEnd({ wasMade }, call, ctx) {
      const { status, isEmpty, likelyEffect } = ctx.calls.at(-1) ?? {};
      if (!wasMade || call.caller || ctx.toolMode === "guided") return;
      const given = valuesOf(call);
      if (isEmpty && likelyEffect === "read" && given.some(({ text }) => wordsOf(text).length > 1))
        return "That found nothing. One word, such as a plain name, may find more.";
      if (status !== "error") return;
      const { request, results } = ctx.state;
      const unseen = given.filter((value) => !isListed(value) && !holds(request + results, value.text));
      const extra = given.filter(({ isOptional, text }) => isOptional && !sharesWord(request, text));
      const keys = [...new Set(extra.map(({ key }) => key))];
      const faults = await Promise.all(
        unseen.filter((value) => !extra.includes(value)).map((value) => describe(value, ctx)),
      );
      return (
        [
          ...faults,
          ...(keys.length > 0 ? [`The request does not give ${keys.join(" or ")}. Try the call without.`] : []),
        ].join(" ") || undefined
      );
    },
  };
}
