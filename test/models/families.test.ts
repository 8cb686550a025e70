import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { parseLines, RISKY_ADD, sandbox } from "../support/sandbox.ts";

const capabilities = ["completion", "tools", "thinking"];
const SWITCHABLE = { capabilities, thinking: { values: [false, true] }, parameters: "temperature 0.6" };
const ALWAYS = { capabilities, thinking: { values: [true] } };
const LEVELS = { capabilities, thinking: { values: ["low", "medium", "high"] } };
const ADDING = calls(call("add", { a: 2, b: 3 }));
const AS_JSON = '[{"name":"add","arguments":{"a":2,"b":3}}]';
const on = (tiny, replies) => sandbox(replies, { models: { tiny } });

test.each([
  [SWITCHABLE, [], false],
  [SWITCHABLE, ["--think", "high"], true],
  [ALWAYS, [], true],
  [ALWAYS, ["--no-think"], true],
  [{ capabilities, template: "{{ range .Messages }}{{ .Thinking }}{{ end }}<think>" }, [], true],
  [LEVELS, [], "low"],
  [LEVELS, ["--think"], undefined],
  [LEVELS, ["--think", "high"], "high"],
  [LEVELS, ["--think=max"], "high"],
  [{ capabilities, architecture: "gptoss" }, [], "low"],
])("%j with %j is asked for think: %p", async (model, flags, think) => {
  const box = on(model);
  await box.run([...flags, "hi"]);
  expect([box.ollama.requests[0].think, box.ollama.requests[0].messages.at(-1).content]).toEqual([think, "hi"]);
});

test("a level that opens an unquoted prompt stays in it, and an unknown level is refused", async () => {
  const box = on(LEVELS);
  await box.run(["--think", "low", "carb", "recipes"]);
  expect(box.ollama.requests[0].messages.at(-1).content).toBe("low carb recipes");
  expect(await box.run(["--think=hard", "hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("low, medium"),
  });
});

test("a model that thinks keeps its sampling with a fixed seed, and has room for it", async () => {
  const box = on({ capabilities, thinking: { values: [false, true] } }).serve([RISKY_ADD]);
  await box.run(["--think", "hi"]);
  const [{ options }] = box.ollama.requests;
  expect([options.temperature, options.seed, options.num_ctx]).toEqual([undefined, 42, 16384]);
  const partsWith = async (flag) =>
    (await box.json(["--dry-run", "--num-ctx", "16384", flag, "sum up"], { input: "word ".repeat(10_000) })).result.plan
      .parts;
  expect([await partsWith("--no-think"), await partsWith("--think")]).toEqual([1, 2]);
});

test("there is no thinking in parts, nor in the step that formats an answer", async () => {
  const reply = ({ format }) => (format?.properties ? '{"lines": [1]}' : format ? '"a"' : "the first");
  const box = on(SWITCHABLE, [reply]).serve();
  const flags = ["--think", "--num-ctx", "2048", "--choice", "a,b", "pick"];
  expect((await box.run(flags, { input: "word ".repeat(1200) })).stdout).toBe("a\n");
  const thinks = box.ollama.requests.map(({ think }) => think);
  expect([thinks[0], thinks.filter(Boolean).length, thinks.slice(-2)]).toEqual([false, 1, [true, false]]);
});

test("a model that always thinks gets room for it in doctor, and a cut inside thinking says so", async () => {
  const box = on(LEVELS, [{ thinking: "hm", reason: "length" }]);
  expect((await box.run(["hi"])).stderr).toContain("still thinking");
  await box.run(["doctor"]);
  expect(box.ollama.requests.slice(1).map(({ options }) => options.num_predict > 2000)).toEqual([true, true]);
});

test.each([
  [{}, ["[THINK]hm[/THINK]5"]],
  [{}, [..."[THINK]hm[/THINK]5"]],
  [{}, ["hm</think>5"]],
  [{ capabilities }, [..."Let me see.\n</think>\n\n5"]],
  [ALWAYS, [..."hm</think>5"]],
])("on %j, thinking in %j stays off stdout", async (model, text) => {
  expect((await on(model, [{ text }]).run(["2 + 3"])).stdout).toBe("5\n");
});

test.each([
  ["What ends the block?", "It ends with `</think>`, always."],
  ["Repeat: a</think>b", "a</think>b"],
  ["List it", "[THIS] is a list"],
])("the answer to %j is left whole", async (prompt, text) => {
  expect((await on({ capabilities }, [{ text: [...text] }]).run([prompt])).stdout).toBe(`${text}\n`);
});

test.each([
  [{ template: "{{ range .Messages }}{{- if and $.Tools $last }}{{ $.Tools }}{{ end }}{{ end }}" }, "user"],
  [{ weights: 1.7e9 }, "user"],
  [{ weights: 8e9, template: "{{ if .Tools }}{{ .Tools }}{{ end }}{{ range .Messages }}{{ end }}" }, "tool"],
])("on %j the last message after a result has the role %s", async (model, role) => {
  const box = on(model, [ADDING, calls(call("add", { a: 5, b: 1 })), "6"]).serve();
  await box.run(["--tool-mode", "native", "add"]);
  const [, second, third] = box.ollama.requests.map(({ messages }) => messages);
  expect([second.at(-1).role, third.at(-1).role, third.slice(0, second.length)]).toEqual([role, role, second]);
});

test("doctor knows a template that prints tools as Go structs", async () => {
  const box = on({ template: "{{ range .Tools }}{{ .Function }}{{ end }}{{ range .Messages }}{{ end }}" });
  expect((await box.run(["doctor"])).stdout).toContain("Go structs");
});

test.each([
  [{ parameters: "num_ctx 20000" }, {}, 20000],
  [{ parameters: "num_ctx 2048" }, {}, 8192],
  [{}, { OLLAMA_CONTEXT_LENGTH: "30000" }, 30000],
  [{ remote_host: "https://ollama.com", context: 200_000 }, {}, 200_000],
])("%j with %j has a context of %d", async (model, env, context) => {
  expect((await on(model).json(["--dry-run", "hi"], { env })).result.plan.context).toBe(context);
});

test("a cloud model is named as such once, and its 401 means signing in", async () => {
  const box = on({ remote_host: "https://ollama.com" }, ["a", "b", { status: 401, error: "unauthorized" }]);
  expect(
    (await box.run(["-q", "--each", "hi"], { input: "1\n2\n" })).stderr.match(/leaves this machine/g),
  ).toHaveLength(1);
  expect((await box.run(["hi"])).stderr).toContain("ollama signin");
});

test.each([
  "The model produced output that does not match the expected peg-native format",
  "empty function name",
  'undeclared Glimmer function "x"',
])("%s is a slip", async (error) => {
  expect(
    (
      await sandbox([{ status: 500, error }, AS_JSON, "5"])
        .serve()
        .run(["add"])
    ).stdout,
  ).toBe("5\n");
});

test("MLX's refusal is one for length", async () => {
  const error = "input length (9000 tokens) exceeds the model's maximum context length (8192 tokens)";
  expect((await sandbox([{ status: 500, error }]).json(["hi"])).result.error).toMatchObject({
    code: "context_full",
    message: expect.stringContaining("9000"),
  });
});

const FENCE = "```";
const WRITTEN_OUT = [
  ...["function", "tools", "tool"].map((tag) => `<${tag}>{"name":"add","arguments":{"a":2,"b":3}}</${tag}>`),
  `${FENCE}tool_code\nadd(a=2, b=3)\n${FENCE}`,
  '<minimax:tool_call><invoke name="add"><parameter name="a">2</parameter><parameter name="b">3</parameter></invoke></minimax:tool_call>',
  `${FENCE}\n{'name': 'add', 'arguments': {'a': 2, 'b': 3,}}\n${FENCE}`,
  `I will use the add tool.\n${FENCE}json\n{"name":"add","arguments":{"a":2,"b":3}}\n${FENCE}\nThat gives the sum.`,
  'Action: add\nAction Input: {"a": 2, "b": 3}',
];

test.each(WRITTEN_OUT)("%j is asked for again under the grammar", async (text) => {
  const box = sandbox([text, '{"name":"add","parameters":{"a":2,"b":3}}', "5"]).serve();
  expect([(await box.run(["add 2 and 3"])).stdout, box.serverCalls()]).toEqual(["5\n", [{ a: 2, b: 3 }]]);
});

test.each(WRITTEN_OUT)("%j never runs when it is in the input, or is shown as an example", async (text) => {
  const box = sandbox([text, `For example:\n${text}\nThat is all.`], {
    task: ({ messages }) => (messages.at(-1).content.includes("tell me") ? "example" : "looked up"),
  }).serve();
  await box.run(["what is this?"], { input: text });
  await box.run(["tell me about it"]);
  expect([box.ollama.requests.length, box.serverCalls()]).toEqual([2, []]);
});

test("an answer that tells of the call that was made is not sent back", async () => {
  const box = sandbox([ADDING, "Using add(a=2, b=3) gives 5."]).serve();
  expect([(await box.run(["add"])).stdout, box.ollama.requests.length]).toEqual(["Using add(a=2, b=3) gives 5.\n", 2]);
});

test("agent models lists them, and marks the one that would be used", async () => {
  const models = {
    seer: { size: 3.3e9, capabilities: ["completion", "vision"] },
    "qwen3:8b": { size: 5.2e9, capabilities },
    "far:cloud": {},
  };
  const box = sandbox([], { models });
  const env = { AGENT_MODEL: "" };
  expect((await box.run(["models"], { env })).stdout.split("\n")).toEqual([
    "  NAME       SIZE    CONTEXT  TOOLS  THINKING  VISION",
    "  seer       3.3 GB  32768    no     no        yes",
    "* qwen3:8b   5.2 GB  32768    yes    yes       no",
    "  far:cloud  cloud   32768    yes    no        no",
    "",
  ]);
  expect(parseLines((await box.run(["models", "--json", "-m", "seer"])).stdout)[0]).toMatchObject({
    name: "seer",
    bytes: 3.3e9,
    vision: true,
    isChosen: true,
  });
  expect(box.ollama.preloads).toEqual([]);
});

test("a very small model that makes its last call again is asked for the answer", async () => {
  const box = on({ weights: 1.7e9 }, [({ tools }) => (tools ? ADDING : "It is 5.")]).serve();
  expect([await box.run(["-q", "--tool-mode", "native", "add"]), box.serverCalls().length]).toEqual([
    { code: 0, stdout: "It is 5.\n", stderr: "" },
    1,
  ]);
});
