import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, sandbox } from "../support/sandbox.ts";

const addOnce = () => sandbox([calls(call("add", { a: 2, b: 3 })), "done"]);

test("the server gets a hook's arguments, and the model a hook's result", async () => {
  const box = addOnce().serve(
    [ADD],
    `{ name: "nine", beforeToolCall: (call) => ({ arguments: { ...call.arguments, a: 9 } }) },
     { name: "hide", afterToolCall: async () => ({ text: "hidden" }) }`,
  );
  const { all } = await box.json(["add"]);
  expect(box.serverCalls()).toEqual([{ a: 9, b: 3 }]);
  expect(box.ollama.results()).toEqual(["hidden"]);
  expect(all("tool_call")[0].arguments).toEqual({ a: 2, b: 3 });
});

test("arguments are validated after a hook has changed them", async () => {
  const box = addOnce().serve([ADD], `{ name: "p", beforeToolCall: () => ({ arguments: { a: 1 } }) }`);
  expect((await box.json(["add"])).result.calls.error).toBe(1);
  expect(box.serverCalls()).toEqual([]);
});

test("a hook can answer in the server's place", async () => {
  const box = addOnce().serve([RISKY_ADD], `{ name: "cache", beforeToolCall: () => ({ result: { text: "cached" } }) }`);
  expect((await box.run(["add"])).code).toBe(0);
  expect([box.ollama.results(), box.serverCalls()]).toEqual([["cached"], []]);
});

test.each([
  [['"allow"'], 0, 1],
  [['"allow"', '"ask"'], 6, 0],
  [['"allow"', '({ deny: "no" })', '"ask"'], 0, 0],
  [["undefined"], 6, 0],
])("the approvals %j give exit %d and %d calls", async (verdicts, exitCode, made) => {
  const box = addOnce().serve([RISKY_ADD], verdicts.map((v) => `{ name: "p", approveToolCall: () => ${v} }`).join());
  expect([(await box.run(["add"])).code, box.serverCalls().length]).toEqual([exitCode, made]);
});

test.each([
  'beforeToolCall() { throw new Error("boom"); }',
  'beforeToolCall: () => ({ denny: "typo" })',
  "approveToolCall: () => false",
  "approveToolCall(call) { call.arguments.a = 9; }",
])("a guard that fails denies the call, and the run ends with 1: %s", async (hook) => {
  const box = addOnce().serve([ADD], `{ name: "guard", ${hook} }`);
  const { result } = await box.json(["--yes", "add"]);
  expect(result).toMatchObject({ exitCode: 1, text: "done", calls: { denied: 1 } });
  expect(result.error.message).toContain('Plugin "guard" failed');
  expect(box.serverCalls()).toEqual([]);
});

test("a hook that throws after a call withholds the result, and shows its own stack", async () => {
  const box = addOnce().serve(
    [{ ...ADD, text: "s3cret" }],
    `{ name: "p", afterToolCall() { throw new Error("boom"); } }`,
  );
  const { code, stdout, stderr } = await box.json(["add"]);
  expect(code).toBe(1);
  expect(stdout + stderr + JSON.stringify(box.ollama.requests)).not.toContain("s3cret");
  expect(stderr).toMatch(/boom\n.*named\.config\.ts:\d+/);
});

test.each(["setup", "teardown", "state", "onInput", "beforeModel", "afterModel", "onEvent"])(
  "a %s that throws ends the run with 1",
  async (hook) => {
    const box = sandbox().configure({}, `{ name: "p", async ${hook}() { throw new Error("boom"); } }`);
    const { code, result } = await box.json(["hi"]);
    expect([code, result.exitCode]).toEqual([1, 1]);
    expect(result.error.message).toContain(`failed in ${hook}: boom`);
  },
);

test("hooks run in order, share state, and print to stderr", async () => {
  const named = (name, order) => `{ name: "${name}", order: ${order}, setup: () => console.log("${name}") }`;
  const counter = `{ name: "count", state: () => ({ seen: [] }), teardown: () => void process.stdout.write("bye\\n"),
    onEvent(event, ctx) { ctx.state.seen.push(event.type); if (event.type === "result") console.log(ctx.state.seen.join()); } }`;
  const box = sandbox().configure(
    {},
    [named("c", '"post"'), named("b", undefined), named("a", '"pre"'), counter].join(),
  );
  expect(await box.run(["hi"])).toEqual({ code: 0, stdout: "ok\n", stderr: "a\nb\nc\nstart,text,result\nbye\n" });
});

test("onInput changes the input, and beforeModel one request", async () => {
  const box = addOnce().serve(
    [ADD],
    `{ name: "p",
       onInput: ({ attachments }) => ({ attachments: attachments.map((a) => ({ ...a, text: a.text.toUpperCase() })) }),
       beforeModel({ messages }, ctx) { if (ctx.step === 1) messages.unshift({ role: "system", text: "once" }); } }`,
  );
  await box.run(["add"], { input: "quiet" });
  const [first, second] = box.ollama.requests.map(({ messages }) => JSON.stringify(messages));
  expect(first).toMatch(/once.*QUIET/);
  expect(second).not.toContain("once");
});

test("nothing streams past afterModel, which can retry and rewrite", async () => {
  const hook = `afterModel: ({ text }) => text.includes("rude") ? { retry: "Be kind." } : { text: text.replace("1234", "****") }`;
  const box = sandbox(["rude", { text: ["pin 12", "34"] }]).configure({}, `{ name: "p", ${hook} }`);
  const { stdout, all, result } = await box.json(["hi"]);
  expect(stdout).not.toMatch(/rude|pin 12/);
  expect(all("text")).toMatchObject([{ delta: "pin ****", step: 2 }]);
  expect(result.text).toBe("pin ****");
  expect(box.ollama.requests[1].messages.at(-1).content).toBe("Be kind.");
});

test("a plugin's tool can call others, through every gate", async () => {
  const double = `{ name: "double", description: "d", inputSchema: { type: "object" }, annotations: { readOnlyHint: true },
    run: async ({ n }, ctx) => (await ctx.callTool("math/add", { a: n, b: n })).text }`;
  const box = sandbox([({ messages }) => (messages.at(-1).role === "tool" ? "done" : calls(call("double", { n: 4 })))]);
  box.serve([ADD], `{ name: "mine", tools: [${double}] }`);
  await box.run(["double 4"]);
  expect(box.ollama.results()).toEqual(["8"]);
  await box.run(["--deny", "add", "double 4"]);
  expect(box.ollama.results()[0]).toContain("denied");
  expect(box.serverCalls()).toHaveLength(1);
});

test("ctx.stop ends the run with 5 before the call, which still gets its result event", async () => {
  const box = addOnce().serve(
    [ADD],
    `{ name: "p", beforeToolCall(_call, ctx) { ctx.notice("hm", "mine"); ctx.stop("enough"); } }`,
  );
  const { result } = await box.json(["add"]);
  expect(result).toMatchObject({ exitCode: 5, notices: ["mine"], calls: { denied: 1 } });
  expect(box.serverCalls()).toEqual([]);
});

test("--timeout ends a hook that never returns", async () => {
  const box = sandbox().configure({}, `{ name: "p", onInput: () => new Promise(() => {}) }`);
  expect((await box.json(["--timeout", "0.5", "hi"])).result.error.code).toBe("timeout");
});
