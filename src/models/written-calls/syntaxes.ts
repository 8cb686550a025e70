import { isObject, parseJson } from "../../base/json.ts";
import { leadingGroup, withoutTrailingCommas } from "../../base/written-json.ts";
import type { WrittenCall } from "../../core/messages.ts";

/** Reads the calls at the start of a text, and gives what follows them. */
type Form = (text: string) => { calls: WrittenCall[]; rest: string } | undefined;

/** What models put before, between and after their calls. */
const PADDING =
  /^(?:\s|[,;]|```\w*|<\/?tool_call>|<\|\/?tool_call\|?>|<tool_call\|>|<\|python_tag\|>|<\|eo[mt]_id\|>|\[\/?TOOL_CALLS\]|functools)+/;
const CALL_KEYS = new Set(["name", "arguments", "parameters", "type", "id"]);
const GEMMA_QUOTE = '<|"|>';

/** Anything with other keys, or whose parameters are a schema, is data about a tool and no call of it. */
function asCall(value: unknown): WrittenCall | undefined {
  if (!isObject(value)) return undefined;
  if (isObject(value.function)) return asCall(value.function);
  const written = value.arguments ?? value.parameters;
  const args = typeof written === "string" ? parseJson(written) : written;
  if (typeof value.name !== "string" || !isObject(args) || !Object.keys(value).every((key) => CALL_KEYS.has(key)))
    return undefined;
  return args.type === "object" && isObject(args.properties) ? undefined : { name: value.name, arguments: args };
}

export function callsInJson(value: unknown): WrittenCall[] | undefined {
  const calls = [isObject(value) && value.tool_calls ? value.tool_calls : value].flat().map(asCall);
  return calls.every((call) => call !== undefined) ? calls : undefined;
}

const json: Form = (text) => {
  const group = leadingGroup(text) ?? "";
  const calls = callsInJson(parseJson(withoutTrailingCommas(group)));
  return calls && { calls, rest: text.slice(group.length) };
};

/** qwen3-coder. Values stay text here, and are typed by the tool's schema later. */
const xml: Form = (text) => {
  const [whole, name, body = ""] = /^<function=([^>\s]+)>(.*?)<\/function>/s.exec(text) ?? [];
  const parameter = /<parameter=([^>\s]+)>\n?(.*?)\n?<\/parameter>/gs;
  if (!whole || !name) return undefined;
  const args = body.replace(parameter, "").trim()
    ? parseJson(body)
    : Object.fromEntries([...body.matchAll(parameter)].map(([, key, value]) => [key, value]));
  return isObject(args) ? { calls: [{ name, arguments: args }], rest: text.slice(whole.length) } : undefined;
};

/** A form that is a name and then one bracketed group, which `toJson` rewrites. */
function named(head: RegExp, toJson: (group: string) => string, prepare = (text: string): string => text): Form {
  return (text) => {
    const [whole, name] = head.exec(text) ?? [];
    if (!whole || !name) return undefined;
    const tail = prepare(text.slice(whole.length));
    const group = leadingGroup(tail);
    const args = group && parseJson(toJson(group));
    return group && isObject(args) ? { calls: [{ name, arguments: args }], rest: tail.slice(group.length) } : undefined;
  };
}

const ministral = named(/^([\w.-]+)\[ARGS\]\s*/, (group) => group);

const gemma = named(
  /^call:([\w.-]+)/,
  (group) => group.replace(/"(?:[^"\\]|\\.)*"|(?<![\w-])([\w-]+)(?=\s*:)/g, (token, key) => (key ? `"${key}"` : token)),
  (text) =>
    text
      .split(GEMMA_QUOTE)
      .map((part, index) => (index % 2 ? JSON.stringify(part) : part))
      .join(""),
);

const PYTHON_WORDS: Record<string, string> = { True: "true", False: "false", None: "null" };

const pythonCall = named(/^([\w.-]+)(?=\()/, (group) => {
  const tokens = /"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|\b(\w+)\s*=|\b(True|False|None)\b/g;
  const body = group.slice(1, -1).replace(tokens, (token, quoted?: string, key?: string, word?: string) => {
    if (quoted !== undefined)
      return `"${quoted.replace(/\\.|"/g, (part) => (part === '"' ? '\\"' : part === "\\'" ? "'" : part))}"`;
    return key ? `"${key}":` : (PYTHON_WORDS[word ?? ""] ?? token);
  });
  return `{${body}}`;
});

const pythonList: Form = (text) => {
  const group = /^\[[\w.-]+\(/.test(text) ? leadingGroup(text) : undefined;
  const calls = group && parseCalls(group.slice(1, -1));
  return calls ? { calls, rest: text.slice(group.length) } : undefined;
};

const FORMS = [json, xml, ministral, gemma, pythonCall, pythonList];

/** A model's way to say that no tool fits: its mark for a call, and an empty list. */
export function isEmptyCallList(text: string): boolean {
  const [, rest] = /^\[\s*\](.*)/s.exec(text.replace(PADDING, "")) ?? [];
  return rest?.replace(PADDING, "") === "";
}

/** The calls of a text that holds calls and nothing else. */
export function parseCalls(text: string): WrittenCall[] | undefined {
  const calls: WrittenCall[] = [];
  for (let rest = text.replace(PADDING, ""); rest !== ""; ) {
    const read = FORMS.values()
      .map((form) => form(rest))
      .find(Boolean);
    if (!read) return undefined;
    calls.push(...read.calls);
    rest = read.rest.replace(PADDING, "");
  }
  return calls.length > 0 ? calls : undefined;
}
