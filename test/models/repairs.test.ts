import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, readOnly, sandbox } from "../support/sandbox.ts";

const GOOD = calls(call("add", { a: 2, b: 3 }));
const AS_JSON = '[{"name":"add","arguments":{"a":2,"b":3}}]';

test("odd schemas are lowered beside a sound one, and the original still validates", async () => {
  const limited = { type: "object", properties: { n: { type: "integer", maximum: 5 } } };
  const tools = [
    ADD,
    readOnly("odd", { inputSchema: { type: "object", properties: [] } }),
    readOnly("few", { inputSchema: limited }),
  ];
  const box = sandbox([calls(call("few", { n: 9 }), call("add", { a: 2, b: 3 }), call("odd")), "done"]);
  const { all } = await box.serve(tools, "", { descriptions: { "math/odd": "Better words" } }).json(["go"]);
  expect(box.ollama.requests[0].tools[1].function).toEqual({
    name: "odd",
    description: "Better words",
    parameters: { type: "object", properties: {} },
  });
  expect(all("tool_result").map(({ status }) => status)).toEqual(["error", "ok", "ok"]);
});

test("arguments are coerced where the schema asks and nothing is lost", async () => {
  const properties = { a: { type: "integer" }, opts: { type: "object" }, zip: { type: "string" } };
  const box = sandbox([calls(call("t", { a: "2", opts: '{"x":true}', zip: "007" })), "done"]);
  const { result } = await box.serve([readOnly("t", { inputSchema: { type: "object", properties } })]).json(["go"]);
  expect(box.serverCalls()).toEqual([{ a: 2, opts: { x: true }, zip: "007" }]);
  expect(result.notices).toEqual(["arguments_coerced"]);
});

test.each([
  ['{"name":"add","parameters":{"a":2,"b":3}}'],
  [["Adding.<func", "tion=add><parameter=a>2</parameter><param", "eter=b>3</parameter></function></tool_call>"]],
])("a call in the text runs, and stays off stdout and the terminal: %j", async (text) => {
  const box = sandbox([{ text }, "5", { text }, "5"]).serve();
  const { stdout, stderr } = await box.run(["add 2 and 3"]);
  expect([stdout, box.serverCalls()]).toEqual(["5\n", [{ a: 2, b: 3 }]]);
  expect(stderr).toContain("wrote a call as text");
  const terminal = box.terminal('"$AGENT" add');
  await terminal.exitCode();
  expect(terminal.screen).not.toMatch(/parameter/);
});

test("a call in the text goes through the gates", async () => {
  const box = sandbox([AS_JSON, "no"]).serve([RISKY_ADD]);
  expect([(await box.run(["add"])).code, box.serverCalls()]).toEqual([6, []]);
});

test("a quoted call is printed unchanged, with no retry", async () => {
  const text = 'The log shows {"name":"add","arguments":{"a":1,"b":1}} failing.';
  const box = sandbox([text]).serve();
  const { all, result } = await box.json(["what failed?"], {
    input: '09:00 {"name":"add","arguments":{"a":1,"b":1}} failed',
  });
  expect([
    result.text,
    all("text")
      .map(({ delta }) => delta)
      .join(""),
  ]).toEqual([text, text]);
  expect([box.ollama.requests.length, box.serverCalls()]).toEqual([1, []]);
});

test("nothing in a cut reply runs", async () => {
  const box = sandbox([
    { text: AS_JSON, reason: "length" },
    { ...GOOD, reason: "length" },
  ]).serve();
  expect([(await box.run(["add"])).code, (await box.run(["add"])).code, box.serverCalls()]).toEqual([5, 5, []]);
});

const STRAY = { text: ["\n<tool", '_call>[{"name": "get_errors", "arguments": {"text": "a'], reason: "length" };

test("a model with no tools that opens a call is asked for its answer", async () => {
  const box = sandbox([STRAY, "The disk is full."]);
  const { code, stdout, stderr } = await box.run(["list the errors"]);
  expect([code, stdout]).toEqual([0, "The disk is full.\n"]);
  expect(stderr).toContain("it has no tools");
  expect(box.ollama.requests[1].messages.at(-1).content).toContain("You have no tools");
});

test("a model with no tools that only writes calls fails the run", async () => {
  const box = sandbox([STRAY]);
  const { code, stdout, stderr } = await box.run(["list the errors"]);
  expect([code, stdout, box.ollama.requests.length]).toEqual([3, "", 3]);
  expect(stderr).toContain("in place of an answer");
});

test("a call after no tool fitted is asked for again too", async () => {
  const box = sandbox(["[]", STRAY, "I cannot."]).serve();
  expect(await box.run(["--tool-mode", "prompt", "get the weather"])).toMatchObject({ code: 0, stdout: "I cannot.\n" });
});

test.each([
  ["write a tool call for the weather", '<tool_call>{"name":"weather"}</tool_call>'],
  ["repeat <|python_tag|>x", "<|python_tag|>x"],
  ["make a record", '{"name":"add","arguments":{}}'],
  ["which sign means less?", "<"],
  ["what does Qwen write?", "It writes <tool_call> first."],
])("with no tools, the answer to %j is printed as it is", async (prompt, text) => {
  const box = sandbox([{ text: [...text] }]);
  expect([(await box.run([prompt])).stdout, box.ollama.requests.length]).toEqual([`${text}\n`, 1]);
});

test("<think> stays off stdout", async () => {
  expect((await sandbox([{ text: ["<thi", "nk>hm</think>", "5"] }]).run(["2 + 3"])).stdout).toBe("5\n");
});

test.each(["Add_Up", "addUp", "math.add-up", "functions.add_up", "mcp__math__add_up"])(
  "%s resolves before a rule sees it",
  async (name) => {
    const box = sandbox([calls(call(name)), "done"]).serve([readOnly("add_up")]);
    const { all, result } = await box.json(["--deny", "math/add_up", "add"]);
    expect(all("tool_result")).toMatchObject([{ server: "math", tool: "add_up", status: "denied" }]);
    expect(result.notices).toEqual(["name_repaired"]);
  },
);

test("a name is not resolved to a lookalike of a tool that is left out", async () => {
  const box = sandbox([calls(call("get-item")), "done"]).serve([readOnly("get_item"), readOnly("get-item")]);
  await box.run(["--tools", "get_item", "get"]);
  expect(box.serverCalls()).toEqual([]);
});

test.each([{ status: 500, error: "error parsing tool call: raw='{'" }, ""])(
  "after %j the model is asked again, under a grammar",
  async (slip) => {
    const box = sandbox([slip, AS_JSON, "5"]).serve();
    const { result } = await box.json(["add 2 and 3"]);
    expect(result).toMatchObject({ text: "5", steps: 3, notices: ["model_retry"], calls: { ok: 1 } });
    const { tools, format, messages } = box.ollama.requests[1];
    const [first] = box.ollama.requests;
    expect([tools, format.items.anyOf[0].properties.name]).toEqual([first.tools, { enum: ["add"] }]);
    expect(messages[0].content).toStartWith(first.messages[0].content);
    expect(messages.at(-1).content).toMatch(/empty|could not be read/);
  },
);

test("after invalid arguments the next call is made under a grammar, where no tool may fit", async () => {
  const box = sandbox([calls(call("add", { a: 2 })), "[]", "I need b."]).serve();
  expect((await box.run(["add 2"])).stdout).toBe("I need b.\n");
  expect(box.ollama.requests.map(({ format }) => format !== undefined)).toEqual([false, true, false]);
});

test.each([{ thinking: "it is 5" }, { status: 500, error: "failed to parse JSON: x" }])(
  "%j is retried twice, then exit 3",
  async (reply) => {
    const box = sandbox([reply]).serve();
    const { code, stdout } = await box.run(["add"]);
    expect([code, stdout, box.ollama.requests.length]).toEqual([3, "", 3]);
  },
);

test.each([
  [["completion"], []],
  [
    ["completion", "tools"],
    ["--tool-mode", "prompt"],
  ],
])("with %j and %j, tools are described in the prompt", async (capabilities, flags) => {
  const box = sandbox([AS_JSON, "[]", "It is 5."], { models: { tiny: { capabilities } } }).serve();
  expect((await box.run([...flags, "--system-prompt", "Be brief.", "add 2 and 3"])).stdout).toBe("It is 5.\n");
  expect(box.ollama.requests.filter(({ tools }) => tools)).toEqual([]);
  expect(box.ollama.requests[0].messages[0].content).toMatch(/^Be brief\.[\s\S]*Add two numbers/);
  expect(box.ollama.requests[2].messages.at(-1)).toEqual({
    role: "user",
    content: "add 2 and 3\n\nadd returned:\n5\n\nNow give me the answer, based on what was returned.",
  });
});

test("--tool-mode native sends tools whatever the model claims", async () => {
  const box = sandbox(["ok"], { models: { tiny: { capabilities: ["completion"] } } }).serve();
  await box.run(["--tool-mode", "native", "hi"]);
  expect(box.ollama.offered()).toEqual(["add"]);
});

test("a technique can be turned off", async () => {
  const box = sandbox([AS_JSON]).serve([ADD], "", { without: ["leaks"] });
  expect((await box.run(["add"])).stdout).toBe(`${AS_JSON}\n`);
});

test("an engine that refuses logprobs is asked without them", async () => {
  const box = sandbox([({ logprobs }) => (logprobs ? { status: 400, error: "logprobs is not supported" } : "ok")]);
  box.configure({}, `{ name: "p", wrapModel: (request, next) => next({ ...request, logprobs: 1 }) }`);
  expect([(await box.run(["hi"])).stdout, box.ollama.requests.length]).toEqual(["ok\n", 2]);
});

test("a call written on the last step stays off stdout, and the answer is asked for again", async () => {
  const box = sandbox([GOOD, `<tool_call>${AS_JSON}</tool_call>`, "It is 5."]).serve();
  expect(await box.run(["--max-steps", "2", "add"])).toMatchObject({ code: 5, stdout: "It is 5.\n" });
  expect(box.serverCalls()).toHaveLength(1);
});

test("with prompted tools, making the last calls again means that the model is done", async () => {
  const box = sandbox([({ format }) => (format ? AS_JSON : "It is 5.")]).serve();
  expect(await box.run(["--tool-mode", "prompt", "add"])).toMatchObject({ code: 0, stdout: "It is 5.\n" });
  expect(box.serverCalls()).toHaveLength(1);
});

test("a <think> in the middle of an answer is text", async () => {
  const answer = "The tag is\n<think>\nand it opens a block.";
  expect((await sandbox([answer]).run(["Which tag?"])).stdout).toBe(`${answer}\n`);
});

test.each([
  AS_JSON,
  `The log shows ${AS_JSON}`,
  `Zum Beispiel:\n${AS_JSON}`,
  `Here is the JSON:\n\`\`\`json\n${AS_JSON}\n\`\`\``,
  `So:\n<tool_call>${AS_JSON}</tool_call>`,
  "add takes a: 2 and b: 3.",
])("where the model says that the prompt wants an example, %j is the answer", async (text) => {
  const box = sandbox([text], { task: "example" }).serve();
  expect(await box.run(["Zeig mir einen Aufruf"])).toMatchObject({ code: 0, stdout: `${text}\n` });
  expect([box.serverCalls(), box.ollama.questions.length, box.ollama.requests.length]).toEqual([[], 1, 1]);
});

test("no word of the prompt keeps a call from being made", async () => {
  const box = sandbox([AS_JSON, "5"], { task: "looked up" }).serve();
  expect((await box.run(["how do I add 2 and 3? an example would be 5"])).stdout).toBe("5\n");
  expect(box.serverCalls()).toEqual([{ a: 2, b: 3 }]);
});

test("a change that follows prose as bare text is made only if the model makes it anew", async () => {
  const suggestion = `Das ginge so:\n${AS_JSON}`;
  for (const [anew, made] of [
    ['{"name":"none"}', 0],
    ['{"name":"add","parameters":{"a":2,"b":3}}', 1],
  ]) {
    const box = sandbox([suggestion, anew, "ok"], { task: "looked up" }).serve([RISKY_ADD]);
    const { code } = await box.run(["--yes", "2 and 3"]);
    expect([code, box.serverCalls().length]).toEqual([made ? 0 : 7, made]);
  }
});

test("after the question on a call in the text, a guard still knows what the model was shown", async () => {
  const guard = `{ name: "guard", beforeModel({ messages, isAside }, ctx) { if (!isAside) ctx.state = messages.at(-1).text; },
    beforeToolCall: (_call, ctx) => ([ctx.state, ctx.sent.at(-1).text].every((text) => text.includes("2 and 3")) ? undefined : { deny: "It is unseen." }) }`;
  const box = sandbox([AS_JSON, "5"], { task: "looked up" }).serve([ADD], guard);
  await box.run(["add them"], { input: "2 and 3" });
  expect([box.ollama.questions.length, box.serverCalls()]).toEqual([2, [{ a: 2, b: 3 }]]);
});

test.each(["<|tool_call|>[]", "<tool_call>\n[ ]\n</tool_call>"])(
  "%j is no call, and the model is not urged to make one",
  async (text) => {
    const box = sandbox([text, "I cannot send mail."]).serve([RISKY_ADD]);
    expect((await box.run(["--yes", "mail Ann"])).stdout).toBe("I cannot send mail.\n");
    expect([box.ollama.requests[1].tools, box.ollama.requests[1].format, box.serverCalls()]).toEqual([
      undefined,
      undefined,
      [],
    ]);
  },
);
