import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { DONE, delta, scriptedOpenAi, sse } from "../support/openai.ts";
import { readOnly, sandbox, USER_CONFIG } from "../support/sandbox.ts";

const LLAMA = { kind: "llama-server" };
const piece = (index, id, name, args) => delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
const ending = (reason = "tool_calls") => [delta({}, reason), DONE];

test.each([
  ["llama-server", [], 3000, []],
  ["vLLM", [], 3000, []],
  ["LM Studio", [], 3000, []],
  ["LM Studio", ["-m", "google/idle"], 4096, ["context_assumed"]],
  ["unknown", [], 4096, ["context_assumed"]],
  ["unknown", ["--num-ctx", "9000"], 9000, []],
  ["vLLM", ["--num-ctx", "9000"], 3000, ["context_capped"]],
  ["vLLM", ["--num-ctx", "2000"], 2000, []],
])("on %s with %j the context is %d", async (kind, flags, context, notices) => {
  const { result } = await sandbox([], { kind, context: 3000 }).json([...flags, "--dry-run", "hi"]);
  expect([result.plan.context, result.notices]).toEqual([context, notices]);
});

test("with no model named, a loaded chat model is chosen", async () => {
  const { result } = await sandbox(["ok"], { kind: "LM Studio" }).json(["hi"], { env: { AGENT_MODEL: "" } });
  expect(result).toMatchObject({ model: "tiny", notices: ["model_chosen"] });
});

test("the config's api overrides the guess, for that config's host alone", async () => {
  const box = sandbox(["ollama"]);
  const other = scriptedOpenAi(["openai"], LLAMA);
  box.configure({ api: "openai", host: `127.0.0.1:${other.port}` });
  expect((await box.run(["hi"], { env: { OLLAMA_HOST: "" } })).stdout).toBe("openai\n");
  expect((await box.run(["hi"])).stdout).toBe("ollama\n");
});

test("a key goes only to the host that it was given for, and no redirect carries it on", async () => {
  const other = scriptedOpenAi(["ok"], LLAMA);
  const box = sandbox([Response.redirect(`${other.url}/chat/completions`, 307)], LLAMA);
  box.write(USER_CONFIG, `host: ${box.ollama.url}\napiKey: sesame\n`);
  await box.run(["hi"]);
  await box.run(["--host", other.url, "hi"], { env: { OPENAI_API_KEY: "other" } });
  expect([new Set(box.ollama.keys), new Set(other.keys), other.requests.length]).toEqual([
    new Set(["Bearer sesame"]),
    new Set([null]),
    2,
  ]);
});

test.each([
  [
    "that interleave",
    [
      piece(0, "a", "add", '{"a":1,'),
      piece(1, "b", "add", '{"a":3,'),
      piece(0, undefined, undefined, '"b":2}'),
      piece(1, undefined, undefined, '"b":4}'),
    ],
  ],
  ["with one index", [piece(0, "a", "add", '{"a":1,"b":2}'), piece(0, "b", "add", '{"a":3,"b":4}')]],
  [
    "with no index, as objects",
    [piece(undefined, "a", "add", { a: 1, b: 2 }), piece(undefined, "b", "add", { a: 3, b: 4 })],
  ],
])("calls %s are put together", async (_name, pieces) => {
  const box = sandbox([sse(": ping\n\n", ...pieces, ...ending()), "done"], LLAMA).serve();
  await box.run(["add"]);
  expect(box.serverCalls()).toEqual([
    { a: 1, b: 2 },
    { a: 3, b: 4 },
  ]);
});

test("a long number in a call keeps its digits", async () => {
  const box = sandbox([sse(piece(0, "a", "echo", '{"id":12345678901234567891}'), ...ending()), "done"], LLAMA);
  await box.serve([readOnly("echo")]).run(["echo"]);
  expect(box.ollama.requests[1].messages.at(-1).content).toBe('{"id":12345678901234567891}');
});

test("arguments that are no JSON are a slip, unless the reply was cut", async () => {
  const broken = (reason) => sse(piece(0, "a", "add", '{"a":2,'), ...ending(reason));
  const box = sandbox([broken(), '[{"name":"add","arguments":{"a":2,"b":3}}]', "5", broken("length")], LLAMA).serve();
  expect((await box.json(["add"])).result).toMatchObject({ text: "5", notices: ["model_retry"] });
  expect(box.ollama.requests[1].response_format.json_schema.schema.type).toBe("array");
  expect(box.ollama.requests[2].messages.at(-1).tool_call_id).toMatch(/^[a-z\d]{9}$/);
  expect((await box.json(["add"])).result.error.code).toBe("answer_cut");
});

test.each([
  ["a body", () => Response.json({ error: "the GPU fell over" }), "GPU fell over"],
  [
    "an event",
    () => sse(delta({ content: "Hel" }), { error: { message: "the GPU fell over" } }, DONE),
    "GPU fell over",
  ],
  ["a named event", () => sse('event: error\ndata: {"message":"the GPU fell over"}\n\n', DONE), "GPU fell over"],
  ["an error field", () => sse('error: {"message":"the GPU fell over"}\n\n', DONE), "GPU fell over"],
  ["a stream that just ends", () => sse(delta({ content: "Hel" })), "ended early"],
  ["an aborted reply", () => sse(delta({ content: "Hel" }), ...ending("abort")), "abort"],
])("an error under status 200, as %s, is exit 3", async (_name, reply, cause) => {
  expect(await sandbox([reply], LLAMA).run(["hi"])).toMatchObject({ code: 3, stderr: expect.stringContaining(cause) });
});

test("LM Studio's refusal under status 200 is one for length", async () => {
  const refusal = () => sse({ error: "Trying to keep the first 9000 tokens when context the overflows." });
  expect((await sandbox([refusal], { kind: "LM Studio" }).json(["hi"])).result.error.code).toBe("context_full");
});

test("a server that may cut is never sent too much, and a short count is reported", async () => {
  const box = sandbox([{ text: "ok", promptTokens: 500 }], { kind: "LM Studio", context: 4096 });
  expect([(await box.json(["7 ".repeat(2500)])).result.error.code, box.ollama.requests]).toEqual(["context_full", []]);
  expect((await box.run(["-q", "7 ".repeat(1200)])).stderr).toContain("may have cut");
});

test("on vLLM the reply's limit gives way to a prompt that fits", async () => {
  const refusal = {
    status: 400,
    error:
      "This model's maximum context length is 8192 tokens. However, you requested 9010 tokens (10 in the messages, 9000 in the completion).",
  };
  const box = sandbox([({ max_tokens }) => (max_tokens > 8000 ? refusal : "ok")], { kind: "vLLM" });
  expect([(await box.run(["hi"])).stdout, (await box.run(["--max-tokens", "9000", "hi"])).stdout]).toEqual([
    "ok\n",
    "ok\n",
  ]);
  expect(box.ollama.requests.map(({ max_tokens }) => max_tokens)).toEqual([undefined, 9000, undefined]);
});

test("thinking is switched through the template, keeps its sampling, and goes back with its call", async () => {
  const replies = [
    "plain",
    { thinking: "hm", ...calls(call("add", { a: 1, b: 1 })) },
    sse(delta({ reasoning: "so" }), delta({ content: "2" }, "stop")),
  ];
  const box = sandbox(replies, { ...LLAMA, template: "{% if enable_thinking %}" });
  await box.run(["hi"]);
  const { all } = await box.serve().json(["--think", "add"]);
  const [plain, first, second] = box.ollama.requests;
  expect(plain).toMatchObject({ temperature: 0, chat_template_kwargs: { enable_thinking: false } });
  expect([first.temperature, first.seed, first.chat_template_kwargs]).toEqual([
    undefined,
    42,
    { enable_thinking: true },
  ]);
  expect([second.messages[1].reasoning_content, all("thinking").map(({ delta }) => delta)]).toEqual([
    "hm",
    ["hm", "so"],
  ]);
});

test("doctor names another known server, sends it no key, and passes over an unknown one", async () => {
  const box = sandbox();
  box.ollama.stop();
  const [known, unknown] = [scriptedOpenAi(["ok"], LLAMA), scriptedOpenAi([], { kind: "unknown" })];
  const env = { AGENT_DOCTOR_PORTS: `${known.port},${unknown.port}`, AGENT_API_KEY: "sesame" };
  const { stdout } = await box.run(["doctor"], { env });
  expect(stdout.match(/other servers.*/g)).toEqual([
    `other servers: llama-server answers on this machine. To use it: --host ${known.url}`,
  ]);
  expect(new Set(known.keys)).toEqual(new Set([null]));
  expect((await box.run(["doctor", "--host", known.url], { env })).stdout).not.toContain("other servers");
});

test("a template that drops calls is shown them as text", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 1 })), "2"], { ...LLAMA, caps: { supports_tool_calls: false } });
  await box.serve().run(["add"]);
  expect(box.ollama.requests[1].messages[1].content).toContain('{"name":"add","arguments":{"a":1,"b":1}}');
});
