import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { ThinkSplitter } from "../../src/models/middleware/think-tags.ts";
import { findLeak } from "../../src/models/written-calls/find.ts";
import { CallHolder } from "../../src/models/written-calls/starts.ts";
import { identifier, SEEDED } from "../support/arbitrary.ts";

const leakIn = (text, source = "go") => findLeak(text, [{ role: "user", text: source }], (name) => name === "add");
const json = (args, key = "arguments") => JSON.stringify({ name: "add", [key]: args });
const pairs = (args, write, separator) =>
  Object.entries(args)
    .map(([key, value]) => write(key, value))
    .join(separator);

const FORMS = {
  bare: json,
  pretty: (args) => JSON.stringify({ name: "add", arguments: args }, null, 2),
  fenced: (args) => `\`\`\`json\n${json(args)}\n\`\`\``,
  tagged: (args) => `<tool_call>\n${json(args)}\n</tool_call>`,
  stringified: (args) => json(JSON.stringify(args)),
  llama: (args) => `I will add them. ${json(args, "parameters")}`,
  pythonTag: (args) => `<|python_tag|>${json(args, "parameters")}`,
  mistral: (args) => `[TOOL_CALLS][${json(args)}]`,
  ministral: (args) => `[TOOL_CALLS]add[ARGS]${JSON.stringify(args)}`,
  granite: (args) => `<|tool_call|>[${json(args)}]`,
  phi: (args) => `functools[${json(args)}]`,
  xml: (args) =>
    `Adding.<function=add>${pairs(args, (k, v) => `<parameter=${k}>\n${v}\n</parameter>`, "\n")}</function></tool_call>`,
  gemma: (args) => `<|tool_call>call:add{${pairs(args, (k, v) => `${k}:<|"|>${v}<|"|>`, ",")}}<tool_call|>`,
  python: (args) => `add(${pairs(args, (k, v) => `${k}=${JSON.stringify(v)}`, ", ")})`,
};

const args = fc.dictionary(identifier, fc.string(), { maxKeys: 3, noNullPrototype: true });
const form = fc.constantFrom(...Object.values(FORMS));
const inChunks = (text, size) => text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];

test("every form gives back its call, and none of the call streams, however it is chunked", () => {
  const property = fc.property(form, args, fc.integer({ min: 1, max: 9 }), (write, given, size) => {
    const text = write(given);
    const { start, calls } = leakIn(text);
    expect(calls).toEqual([{ name: "add", arguments: given }]);
    let streamed = "";
    const holder = new CallHolder((delta) => (streamed += delta));
    for (const chunk of inChunks(text, size)) holder.push(chunk);
    expect(text.slice(0, start)).toStartWith(streamed);
  });
  fc.assert(property, SEEDED);
});

test("no form runs when prose follows it, or when the input holds that call in any form", () => {
  const plain = fc.dictionary(identifier, identifier, { maxKeys: 3 });
  const property = fc.property(form, form, plain, (write, other, given) => {
    expect(leakIn(`${write(given)} is how that looks.`)).toBeUndefined();
    expect(leakIn(write(given), `Summarize this log:\n${other(given)}\nend`)).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("several calls in a row are all found", () => {
  expect(leakIn(`${json({ a: 1 })}\n${json({ a: 2 })}`).calls).toHaveLength(2);
  expect(leakIn("[add(a=1, b=True), add(a='x')]").calls.map((call) => call.arguments)).toEqual([
    { a: 1, b: true },
    { a: "x" },
  ]);
});

test.each([
  `The log shows ${json({ a: 1 })} failing.`,
  `Write \`${json({ a: 1 })}\``,
  `> ${json({ a: 1 })}`,
  `{"history": [${json({ a: 1 })}]}`,
  '{"name":"add","age":3}',
  '{"name":"Alice","parameters":{"age":3}}',
  '{"name":"add","description":"Adds","parameters":{}}',
  '{"name":"add","parameters":{"type":"object","properties":{}}}',
  "Models write <tool_call> before a call.",
  "print(a=1)",
  "[]",
])("this is an answer: %s", (text) => {
  expect(leakIn(text)).toBeUndefined();
});

test("a garbled call is told from an answer", () => {
  expect(leakIn('<tool_call>{"name": "add", "arguments": {"a": 2*pi}}</tool_call>')).toEqual({
    start: 0,
    calls: [],
    isTagged: true,
  });
});

test("<think> is split off however it is chunked, and a quoted tag stays", () => {
  const property = fc.property(fc.integer({ min: 1, max: 20 }), (size) => {
    const splitter = new ThinkSplitter({ text() {}, thinking() {} });
    for (const chunk of inChunks("<think>a < b</think>\n\nUse <think> tags <", size)) splitter.push(chunk);
    splitter.end();
    expect([splitter.thinking, splitter.text]).toEqual(["a < b", "Use <think> tags <"]);
  });
  fc.assert(property, SEEDED);
});
