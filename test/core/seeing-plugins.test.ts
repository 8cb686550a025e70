import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, parseLines, sandbox } from "../support/sandbox.ts";

const ADDING = [calls(call("add", { a: 1, b: 2 })), "done"];

test.each([
  ['beforeToolCall: () => ({ deny: "No." })', "denied", "denied by mine"],
  ['approveToolCall: () => ({ deny: "No." })', "denied", "denied by mine"],
  ['approveToolCall() { throw new Error("x"); }', "denied", "denied by mine"],
  ["beforeToolCall(call) { call.arguments.a = 5; }", "changed-arguments", "arguments changed by mine"],
  ['beforeToolCall: () => ({ result: { text: "9" } })', "answered", "answered by mine"],
  ['wrapToolCall: () => "9"', "answered", "answered by mine"],
  ['wrapToolCall: async (_call, next) => (await next()).text + "!"', "changed-result", "result changed by mine"],
  ['afterToolCall(result) { result.text = "9"; }', "changed-result", "result changed by mine"],
])("%s is named in the event, on stderr and in the audit log", async (hook, action, said) => {
  const idle = '{ name: "idle", afterToolCall: (result) => result, wrapToolCall: (_call, next) => next() }';
  const box = sandbox(ADDING).serve([ADD], `${idle}, { name: "mine", ${hook} }`);
  const { all, stderr } = await box.json(["add", "--audit", "calls.jsonl"]);
  const plugins = [{ name: "mine", action }];
  expect([all("tool_result")[0].plugins, parseLines(box.read("calls.jsonl")).at(-1).plugins]).toEqual([
    plugins,
    plugins,
  ]);
  expect(stderr).toContain(said);
});

test("--debug gives each hook's time", async () => {
  const box = sandbox(ADDING).serve([ADD], '{ name: "slow", beforeToolCall: () => Bun.sleep(60) }');
  const { stderr } = await box.run(["add", "--debug"]);
  expect(Number(/"plugin":"slow","hook":"beforeToolCall","ms":([\d.]+)/.exec(stderr)[1])).toBeGreaterThan(50);
});

test.each([
  ["approveToolCall() {}", "runs unless a plugin objects, checked by mine"],
  ["beforeToolCall() {}", "runs unless a plugin objects, checked by mine"],
  ["approveToolCall() {}, predictApproval() {}", "runs unasked,"],
  ["afterToolCall() {}", "runs unasked,"],
])("beside a plugin with %s, agent tools says: %s", async (hooks, said) => {
  expect((await sandbox([]).serve([ADD], `{ name: "mine", ${hooks} }`).run(["tools"])).stdout).toContain(said);
});

test("a plugin's own event has its data", async () => {
  const box = sandbox(ADDING).serve(
    [ADD],
    '{ name: "mine", onCallEnd: (_end, call, ctx) => ctx.emit("sum", call.arguments) }',
  );
  const { all } = await box.json(["add"]);
  expect(all("plugin")).toEqual([{ type: "plugin", plugin: "mine", name: "sum", data: { a: 1, b: 2 } }]);
});

test("usage counts the requests and the cached tokens", async () => {
  const box = sandbox([
    { text: "a", promptTokens: 10, cachedTokens: 4 },
    { text: "b", promptTokens: 20, cachedTokens: 9 },
  ]);
  box.configure({}, '{ name: "mine", onInput: async (_input, ctx) => void (await ctx.generate({ prompt: "x" })) }');
  expect((await box.json(["hi"])).result.usage).toEqual({ input: 30, output: 10, requests: 2, cached: 13 });
});
