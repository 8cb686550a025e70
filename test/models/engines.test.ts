// What today's engines do, as their source and docs say, each with a scripted copy.
import { describe, expect, test } from "bun:test";
import { jsonIn } from "../../src/base/written-json.ts";
import { call, calls, never } from "../support/ollama.ts";
import { DONE, delta, scriptedOpenAi, sse } from "../support/openai.ts";
import { sandbox } from "../support/sandbox.ts";

const THINKER = { capabilities: ["completion", "tools", "thinking"], template: "{{ .Messages }}{{ .Think }}" };
const TABLE = `item,price\n${Array.from({ length: 3000 }, (_, at) => `thing ${at},2\n`).join("")}`;
const SQL = '{"sql": "SELECT SUM(price) FROM data"}';
const piece = (content) => ({ message: { role: "assistant", content } });
const fenced = (json) => `Here you are:\n\`\`\`json\n${json}\n\`\`\``;
const withEndlessSpaces = (text) => ({
  chunks: (async function* () {
    yield piece(text);
    for (let at = 0; at < 29; at++) yield piece(" ");
    await never();
  })(),
});

describe("an engine that ignores the form", () => {
  test.each([
    ['```json\n{"a": [1, 2,],}\n```', '{"a": [1, 2]}'],
    ['Sure.\n{"a": ",}"} I hope that helps.', '{"a": ",}"}'],
    ['{"a": "```"}', '{"a": "```"}'],
    ['```\n"yes"\n```', '"yes"'],
    ['{"a": 1}\n{"a": 2}', undefined],
    ['{"a": 1} and {"a": 2}', undefined],
    ['{"a": 1} as in [1]', '{"a": 1}'],
    ["As in [1], it holds.", undefined],
    ['{"a": 1', undefined],
  ])("%j is read as %j", (reply, json) => expect(jsonIn(reply)).toBe(json));

  test.each([
    ["in a fence", () => fenced(SQL)],
    ["with endless spaces", () => withEndlessSpaces(SQL)],
    ["once it is shown the form", ({ messages }) => (messages.at(-1).content.includes("schema") ? SQL : "Let me see.")],
  ])("gives its SQL %s", async (_how, reply) => {
    const box = sandbox([(request) => (request.format ? reply(request) : "6000")], { task: "calculate" });
    expect(await box.run(["sum of the prices"], { input: TABLE })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("6000"),
    });
  });

  test("makes a guided step, and a call in the prompt's form", async () => {
    const step = fenced('{"next": "add them", "tool": "add", "with": {"a": 2, "b": 3},}');
    const finish = fenced('{"next": "say it", "tool": "finish", "with": {"answer": "5", "found": true}}');
    const list = '```json\n[{"name": "add", "arguments": {"a": 2, "b": 3,}},]\n```';
    for (const [mode, replies] of Object.entries({ guided: [step, finish, "5"], prompt: [list, "[]", "5"] })) {
      const box = sandbox(replies).serve();
      const { code, stdout } = await box.run(["--tool-mode", mode, "add 2 and 3"]);
      expect([code, stdout, box.serverCalls()]).toEqual([0, "5\n", [{ a: 2, b: 3 }]]);
    }
  });

  test("fails with the cause where the model only guesses", async () => {
    const box = sandbox(["It is 7."]).serve();
    const { code, stdout, stderr } = await box.run(["--tool-mode", "guided", "add 2 and 3"]);
    expect([code, stdout]).toEqual([3, ""]);
    expect(stderr).toContain("does not hold tiny to a form");
  });

  test("gives a choice that is followed by endless spaces", async () => {
    const box = sandbox([() => withEndlessSpaces('"b"')]);
    expect(await box.run(["--choice", "a,b", "pick"])).toMatchObject({ code: 0, stdout: "b\n" });
  });
});

describe("Ollama", () => {
  test("a form is decoded greedily and with no penalty, and free text as the Modelfile says", async () => {
    const box = sandbox(['"a"'], {
      models: { tiny: { ...THINKER, parameters: "temperature 1\npresence_penalty 1.5" } },
    });
    await box.run(["--choice", "a,b", "pick"]);
    await box.run(["--filter", "is odd"], { input: "1\n" });
    await box.run(["hi"]);
    const [choice, verdict] = box.ollama.requests;
    for (const { options } of [choice, verdict])
      expect(options).toMatchObject({ temperature: 0, presence_penalty: 0, frequency_penalty: 0, repeat_penalty: 1 });
    expect(Object.keys(box.ollama.requests.at(-1).options)).toEqual(["num_ctx", "num_predict", "seed"]);
  });

  test("with a server, a prompt that needs no tool takes one request and no thinking", async () => {
    const box = sandbox(["b"], { models: { tiny: THINKER } }).serve();
    expect((await box.run(["summarize"], { input: "text" })).stdout).toBe("b\n");
    expect((await box.run(["--choice", "a,b", "pick"], { input: "text" })).stdout).toBe("b\n");
    expect(box.ollama.requests.map(({ think }) => think)).toEqual([false, false]);
  });

  test("a job with tools does not think either, since a switch may lose the cached prompt", async () => {
    const box = sandbox([calls(call("add", { a: 2, b: 3 })), "5"], { models: { tiny: THINKER } }).serve();
    await box.run(["add 2 and 3"]);
    expect(box.ollama.requests.map(({ think }) => think)).toEqual([false, false]);
    expect(box.serverCalls()).toEqual([{ a: 2, b: 3 }]);
  });

  test("a small model with a server labels its input without the tools", async () => {
    const box = sandbox(['"b"', '{"answered":true}'], {
      models: { tiny: { ...THINKER, weights: 3e9 } },
      task: "attached",
    }).serve();
    expect((await box.run(["--choice", "a,b", "pick"], { input: "text" })).stdout).toBe("b\n");
    expect(box.ollama.requests).toMatchObject([{ think: false, options: { num_ctx: 8192 } }, { think: false }]);
    expect(box.ollama.texts.join()).not.toContain("Add two numbers");
  });

  test("a loaded model is taken if it can do the job", async () => {
    const models = { "qwen3:8b": {}, "plain:latest": { capabilities: ["completion"] } };
    const box = sandbox(["ok"], { models, loaded: [{ name: "plain:latest" }] });
    await box.run(["hi"], { env: { AGENT_MODEL: "" } });
    await box.serve().run(["hi"], { env: { AGENT_MODEL: "" } });
    expect(box.ollama.requests.map(({ model }) => model)).toEqual(["plain:latest", "qwen3:8b"]);
  });

  test("shift is never sent, and a reply that ran past the context is a cut one", async () => {
    const box = sandbox([{ text: "and on", promptTokens: 8190 }]);
    expect((await box.run(["hi"])).code).toBe(5);
    expect(box.ollama.requests[0]).not.toHaveProperty("shift");
  });

  test.each([
    ["0.24 ends the stream", []],
    ["0.40 sends an error", [{ error: "prediction aborted, token repeat limit reached" }]],
  ])("a loop of one token is sampled anew, or named: %s", async (_how, end) => {
    const loop = (text) => ({ chunks: [...Array(31).fill(piece(text)), ...end] });
    const box = sandbox([loop("\n"), "fine", loop("la")]);
    expect((await box.run(["hi"])).stdout).toBe("fine\n");
    expect(box.ollama.requests[1].options).toMatchObject({ temperature: 0.7, seed: 43 });
    expect(await box.run(["hi"])).toMatchObject({ code: 3, stderr: expect.stringContaining("over and over") });
  });

  test("a model that must think before a form has room for it", async () => {
    const models = { tiny: { ...THINKER, modelfile: "PARSER qwen3.5" } };
    const box = sandbox([SQL, "6000"], { models, version: "0.31.0", task: "calculate" });
    await box.run(["sum of the prices"], { input: TABLE });
    expect(box.ollama.requests[0].options.num_predict).toBeGreaterThan(4096);
  });
});

describe("OpenAI-compatible servers", () => {
  async function sent(options, args, replies = ["ok"], input = undefined) {
    const server = scriptedOpenAi(replies, options);
    const ran = await sandbox().run(["--host", server.url, ...args], { input, env: { AGENT_MODEL: "" } });
    return { ...ran, requests: server.requests };
  }
  const QWEN = "{% if enable_thinking %}{% if resolved_reasoning_effort not in ('xhigh', 'medium', 'low') %}";

  test.each([
    [{ kind: "LM Studio", reasoning: ["off", "on"] }, "--no-think", "none"],
    [{ kind: "LM Studio", reasoning: ["low", "medium", "high"] }, "--no-think", "low"],
    [{ kind: "Ollama" }, "--no-think", "none"],
    [{ kind: "vLLM", id: "openai/gpt-oss-20b" }, "--no-think", "low"],
    [{ kind: "vLLM" }, "--no-think", undefined],
    [{ kind: "llama-server", template: QWEN }, "--no-think", undefined],
    [{ kind: "llama-server", template: QWEN }, "--think=high", "xhigh"],
    [{ kind: "llama-server", template: QWEN }, "--think=low", "low"],
  ])("%j with %s gets the effort %s", async (options, flag, effort) => {
    const { requests, stderr } = await sent(options, [flag, "hi"]);
    expect(requests[0].reasoning_effort).toBe(effort);
    expect(stderr.includes("always thinks")).toBe(flag === "--no-think" && effort === "low");
    if (options.template) expect(requests[0].chat_template_kwargs.enable_thinking).toBe(flag !== "--no-think");
  });

  test("a level that the server refuses is left out", async () => {
    const replies = [{ status: 400, error: "Unexpected reasoning effort high." }, "ok"];
    const { stdout, requests } = await sent({ kind: "vLLM" }, ["--think=high", "hi"], replies);
    expect([stdout, requests.map((body) => body.reasoning_effort)]).toEqual(["ok\n", ["high", undefined]]);
  });

  test("a model that thinks though it was told not to gets room, once that shows", async () => {
    const reply = ({ max_tokens: most, response_format: form }) =>
      !(most > 4096) && form
        ? { thinking: "Hmm", reason: "length" }
        : {
            thinking: "Hmm",
            text: !form
              ? "6000"
              : form.json_schema.schema.properties.sql
                ? SQL
                : '{"needs": "count, total or ranking"}',
          };
    const { stdout, requests } = await sent({ kind: "vLLM" }, ["sum of the prices"], [reply], TABLE);
    expect([stdout, requests.filter(({ max_tokens: most }) => most < 4096).length]).toEqual([
      expect.stringContaining("6000"),
      1,
    ]);
  });

  test.each([
    ["270M", true],
    ["26B-A4B", false],
    ["8x3B", false],
  ])("LM Studio's size of %s decides on guided steps", async (size, isGuided) => {
    const server = scriptedOpenAi(["ok"], { kind: "LM Studio", size });
    await sandbox().run(["--host", server.url, "--dir", ".", "hi"]);
    expect(!server.requests[0].tools).toBe(isGuided);
  });

  test("content in parts is its text", async () => {
    const parts = [
      { type: "thinking", thinking: [{ type: "text", text: "Hmm" }] },
      { type: "text", text: "Hello" },
    ];
    const reply = () => sse(delta({ content: parts }), delta({}, "stop"), DONE);
    expect((await sent({ kind: "unknown" }, ["hi"], [reply])).stdout).toBe("Hello\n");
  });
});
