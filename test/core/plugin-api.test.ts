import { expect, test } from "bun:test";
import { runScripted } from "pipe-agent/testing";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, readOnly, sandbox } from "../support/sandbox.ts";

const asking = (request) =>
  `{ name: "p", onInput: async (_input, ctx) => ({ prompt: JSON.stringify(await ctx.generate(${JSON.stringify(request)})) }) }`;
const COUNT = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

test("ctx.generate asks the run's model alone, counts in its usage, and stays off stdout", async () => {
  const box = sandbox([
    { text: "<think>hm</think>aside", promptTokens: 7 },
    { text: "answer", promptTokens: 11 },
  ]);
  box.configure({ systemPrompt: "Be brief." }, asking({ prompt: "Say it", maxTokens: 20 }));
  const { result, all } = await box.json(["hi"]);
  expect(result).toMatchObject({ text: "answer", steps: 1, usage: { input: 18, output: 10 } });
  expect(all("text").map(({ delta }) => delta)).toEqual(["answer"]);
  expect(box.ollama.requests[0]).toMatchObject({ messages: [{ content: "Say it" }], options: { num_predict: 20 } });
  expect(box.ollama.requests[1].messages.at(-1).content).toBe('"aside"');
});

test("with a schema ctx.generate gives data, and asks again for what does not fit", async () => {
  const box = sandbox(['{"m":1}', '{"n":"2"}', "ok"]).configure({}, asking({ prompt: "Count", schema: COUNT }));
  await box.run(["hi"]);
  expect(box.ollama.requests[0].format.required).toEqual(["n"]);
  expect(box.ollama.requests[2].messages.at(-1).content).toBe('{"n":2}');
});

test("ctx.generate ends at the run's deadline, says when it was cut, and asks nothing in a dry run", async () => {
  const box = sandbox([never, { text: "Half", reason: "length" }, "ok"]).configure({}, asking({ prompt: "Say it" }));
  expect((await box.json(["--timeout", "0.5", "hi"])).result.error.code).toBe("timeout");
  expect((await box.run(["-q", "hi"])).stderr).toContain("length limit");
  expect([(await box.run(["--dry-run", "hi"])).code, box.ollama.requests.length]).toEqual([0, 3]);
});

test("a model that fails inside ctx.generate is the model's failure", async () => {
  const box = sandbox([{ status: 500, error: "out of memory" }]).configure({}, asking({ prompt: "Say it" }));
  expect((await box.json(["hi"])).result.error.code).toBe("model_failed");
});

test("ctx.generate takes no scripted reply", async () => {
  const plugins = [{ name: "p", onInput: async (_input, ctx) => ({ prompt: await ctx.generate({ prompt: "x" }) }) }];
  const { result, requests } = await runScripted({ plugins }, { replies: ["answer"], generated: ["aside"] });
  expect([result.text, requests.map(({ messages }) => messages[0].text)]).toEqual(["answer", ["aside"]]);
});

test("onAnswer sends an answer back, and only the last one is printed", async () => {
  const hook = `{ name: "p", onAnswer: ({ text }) => text.includes("5") ? undefined : { retry: "Give the number." } }`;
  const box = sandbox(["I would add them.", "It is 5."]).configure({}, hook);
  expect((await box.run(["2 + 3"])).stdout).toBe("It is 5.\n");
  expect(box.ollama.requests[1].messages.at(-1).content).toBe("Give the number.");
});

test("with no step left the answer stands, and the hook can fail the run", async () => {
  const hook = `{ name: "p", onAnswer: ({ canRetry }, ctx) => canRetry ? { retry: "More." } : ctx.fail("Too thin.", "answer_invalid") }`;
  const { result } = await sandbox(["a", "b"]).configure({}, hook).json(["--max-steps", "2", "hi"]);
  expect(result).toMatchObject({ text: "b", exitCode: 3, error: { message: "Too thin." } });
});

test("onAnswer can send back an answer in a format", async () => {
  const hook = `{ name: "p", onAnswer: ({ text }) => text === "a" ? { retry: "Not a." } : undefined }`;
  expect((await sandbox(['"a"', '"b"']).configure({}, hook).run(["--choice", "a,b", "pick"])).stdout).toBe("b\n");
});

test("wrapModel may change the request and the reply, or answer by itself", async () => {
  const shout = `{ name: "shout", async wrapModel(request, next) {
    const reply = await next({ ...request, maxTokens: 9 }); return { ...reply, text: reply.text.toUpperCase() }; } }`;
  const cache = `{ name: "cache", wrapModel: (request, next) => request.messages.at(-1).text === "known" ? { text: "kept" } : next(request) }`;
  const box = sandbox([{ text: ["qu", "iet"] }]).configure({}, `${shout}, ${cache}`);
  expect([(await box.run(["hi"])).stdout, (await box.run(["known"])).stdout]).toEqual(["QUIET\n", "KEPT\n"]);
  expect(box.ollama.requests.map(({ options }) => options.num_predict)).toEqual([9]);
});

test("a wrapModel that uses ctx.generate does not call itself", async () => {
  const hook = `{ name: "p", wrapModel: async (_request, _next, ctx) => ({ text: await ctx.generate({ prompt: "x" }) }) }`;
  expect((await sandbox(["once"]).configure({}, hook).run(["hi"])).stdout).toBe("once\n");
});

test.each(["wrapModel", "onAnswer"])("a %s that throws ends the run with 1", async (hook) => {
  const { result } = await sandbox()
    .configure({}, `{ name: "p", ${hook}() { throw new Error("boom"); } }`)
    .json(["hi"]);
  expect(result.error).toMatchObject({ code: "plugin_failed", message: expect.stringContaining(`${hook}: boom`) });
});

test("onCallEnd hears every call, and what it returns reaches the model", async () => {
  const hook = `{ name: "p", onCallEnd: ({ status, wasMade }) => status + " " + wasMade }`;
  const box = sandbox([calls(call("add", { a: 1, b: 1 }), call("hush")), calls(call("ghost")), "[]", "done"]);
  const { all } = await box.serve([ADD, readOnly("hush")], hook).json(["--deny", "hush", "go"]);
  expect(all("tool_result").map(({ text }) => text.split("\n").at(-1))).toEqual([
    "ok true",
    "denied false",
    "error false",
  ]);
  expect(box.ollama.requests[1].messages[2].content).toBe("2\nok true");
});

test("a tool that takes a repository is told the working folder", async () => {
  const inputSchema = { type: "object", properties: { repo_path: { type: "string" } } };
  const box = sandbox().serve([readOnly("status", { inputSchema })]);
  await box.run(["hi"]);
  expect(box.ollama.requests[0].tools[0].function.description).toContain(box.dir);
});

test("wrapToolCall stands around an approved call, and its failure fails the run", async () => {
  const wrapping = (body) => `{ name: "around", async wrapToolCall(call, next) { ${body} } }`;
  const adding = [calls(call("add", { a: 1, b: 2 })), "done"];
  const box = sandbox(adding).serve(undefined, wrapping('return "(" + (await next()).text + ")";'));
  expect([(await box.run(["add"])).code, box.ollama.results()]).toEqual([0, ["(3)"]]);
  const changing = sandbox(adding).serve(undefined, wrapping("call.arguments.a = 5; return next();"));
  expect([(await changing.json(["add"])).result.error.code, changing.serverCalls()]).toEqual(["plugin_failed", []]);
});
