import { expect, test } from "bun:test";
import { toToolResult } from "../../src/mcp/results.ts";
import { finish, step } from "../support/files.ts";
import { call, calls, promptOf } from "../support/ollama.ts";
import { ADD, readOnly, realServer, sandbox, tool } from "../support/sandbox.ts";

const ADDING = calls(call("add", { a: 2, b: 3 }));
const only = (box, script, more = {}) => box.configure({ mcpServers: { math: { ...box.server(script), ...more } } });
const text = (value) => ({ type: "text", text: value });
const IMAGE = { type: "image", data: "aGVsbG8=", mimeType: "image/png" };

test("every page is listed, and an odd tool or output schema hides nothing else", async () => {
  const outputSchema = { type: "object", properties: { x: { $ref: "#/gone" } } };
  const tools = [
    { description: "no name" },
    { name: "a b/c", description: null },
    readOnly("out", { outputSchema }),
    ADD,
  ];
  const box = sandbox([calls(call("add", { a: 2, b: 3 }), call("out")), "done"]);
  const { result } = await only(box, {
    tools: [...tools, tool("task", { execution: { taskSupport: "required" } })],
    pageSize: 2,
  }).json(["add"]);
  expect(box.ollama.offered()).toEqual(["a_b_c", "out", "add"]);
  expect(result).toMatchObject({ calls: { ok: 2 }, notices: ["tool_skipped"] });
});

test.each([0, 12])(
  "a tool that appears in mid-run is offered next, beside %d others, under the same filters",
  async (count) => {
    const others = Array.from({ length: count }, (_, index) => readOnly(`other${index}`));
    const tools = [readOnly("unlock", { adds: ADD }), readOnly("unlock2", { adds: readOnly("secret") }), ...others];
    const box = sandbox([calls(call("unlock"), call("unlock2")), ADDING, "done"]);
    await only(box, { tools }, { excludeTools: ["secret"] }).run(["unlock"]);
    expect(box.ollama.offered(1)).toContain("add");
    expect(box.ollama.offered(1)).not.toContain("secret");
    expect(box.ollama.results().at(-1)).toBe("5");
  },
);

test.each([
  [{ content: [], structuredContent: { sum: 5 } }, '{"sum":5}'],
  [{ content: [text("done")], structuredContent: { sum: 5 } }, 'done\n{"sum":5}'],
  [{ content: [text('{ "sum": 5 }')], structuredContent: { sum: 5 } }, '{ "sum": 5 }'],
  [{ content: [text("a file")], structuredContent: { content: "a file" } }, "a file"],
  [{ content: [IMAGE], structuredContent: { content: [IMAGE] } }, "[image: image/png, 5 bytes]"],
  [{ content: [{ type: "resource", resource: { uri: "x://a", text: "inside" } }], structuredContent: null }, "inside"],
  [{ content: [{ type: "resource", resource: { uri: "x://a", blob: "aGVsbG8=", mimeType: "text/plain" } }] }, "hello"],
  [
    { content: [{ type: "resource", resource: { uri: "x://a", blob: "aGVsbG8=" } }] },
    "[resource x://a: unknown type, 5 bytes]",
  ],
  [
    { content: [{ type: "resource_link", uri: "x://a", name: "A" }, { type: "new" }] },
    "[link: x://a - A]\n[content of the unknown type new]",
  ],
])("%j is shown as %j", (raw, shown) => {
  expect(toToolResult(raw).text).toBe(shown);
});

test.each([
  [["completion", "tools"], undefined],
  [["completion", "tools", "vision"], [IMAGE.data]],
])("a model with %j gets the images %j", async (capabilities, images) => {
  const box = sandbox([ADDING, "done"], { models: { tiny: { capabilities } } }).serve([
    { ...ADD, result: { content: [IMAGE] } },
  ]);
  await box.run(["add"]);
  expect(box.ollama.requests[1].messages.at(-1).images).toEqual(images);
});

test.each([{ throws: "b is odd" }, { result: { isError: true, content: [text("b is odd")] } }])(
  "the model gets the error %j",
  async (behaviour) => {
    const { all } = await sandbox([ADDING, "done"])
      .serve([{ ...ADD, ...behaviour }])
      .json(["add"]);
    expect(all("tool_result")).toMatchObject([{ status: "error", text: "b is odd" }]);
  },
);

test("a message of 20 MiB arrives; one over 64 MiB is a clear error, and the server goes on", async () => {
  const sized = (name, mib) => readOnly(name, { repeat: ["x", mib * 2 ** 20] });
  const box = sandbox([calls(call("big")), calls(call("huge")), ADDING, "done"]).serve([
    sized("big", 20),
    sized("huge", 65),
    ADD,
  ]);
  await box.run(["go"]);
  expect(box.ollama.results()).toEqual([
    expect.stringContaining("of 20971520 characters"),
    expect.stringContaining("over 64 MiB"),
    "5",
  ]);
  expect(box.serverPids()).toHaveLength(1);
});

test("progress is shown and extends the time-out; silence cancels the call", async () => {
  const tools = [{ ...ADD, beats: 15 }, readOnly("stuck", { sleep: 60_000 })];
  const box = sandbox([ADDING, calls(call("stuck")), "done"]);
  const { stderr } = await only(box, { tools }, { callTimeout: 1 }).run(["add"]);
  expect(box.ollama.results()).toEqual(["5", expect.stringContaining("cancelled")]);
  expect(stderr).toContain("math/add: 1 of 15");
  expect(box.serverLog().filter(({ notified }) => notified === "notifications/cancelled")).toHaveLength(1);
});

test("a server that speaks only a newer revision gets a plain message", async () => {
  const { code, stderr } = await only(sandbox(), { refuses: { code: -32022, message: "no" } }).run(["hi"]);
  expect([code, stderr]).toEqual([4, expect.stringContaining("needs a newer revision of MCP")]);
});

test("elicitation is asked on the terminal and declined without one; roots and sampling are not declared", async () => {
  const properties = { age: { type: "integer", minimum: 1 }, city: { type: "string", default: "Oslo" } };
  const elicits = { message: "Who are you?", requestedSchema: { type: "object", properties, required: ["age"] } };
  const box = sandbox([ADDING, "done", ADDING, "done"]).serve([{ ...ADD, elicits }]);
  await box.run(["--yes", "add"]);
  expect(box.ollama.results()).toEqual(['{"action":"decline"}']);
  expect(Object.keys(box.serverLog().find((entry) => entry.capabilities).capabilities)).toEqual(["elicitation"]);

  const terminal = box.terminal('echo y | "$AGENT" add');
  for (const [shown, typed] of [
    ["Go on?", "y"],
    ["age (", "old"],
    ["cannot be", "40"],
    ["city (", ""],
  ]) {
    await terminal.sees(shown);
    terminal.type(`${typed}\n`);
  }
  await terminal.exitCode();
  expect(JSON.parse(box.ollama.results()[0])).toEqual({ action: "accept", content: { age: 40, city: "Oslo" } });
});

const RESOURCE = "demo://resource/dynamic/text/1";

test("a resource can be attached, and the model can list and read them", async () => {
  const reads = calls(
    call("list_resources"),
    call("read_resource", { uri: RESOURCE }),
    call("read_resource", { uri: "http://127.0.0.1:1/x" }),
  );
  const box = sandbox([reads, "done"]).configure({ mcpServers: { all: realServer("everything") } });
  await box.run(["--resource", RESOURCE, "sum up"]);
  expect(promptOf(box.ollama.requests[0])).toContain("Resource 1");
  expect(box.ollama.results()).toEqual([
    expect.stringContaining("demo://"),
    expect.stringContaining("Resource 1"),
    expect.stringContaining("only if"),
  ]);
  expect((await box.run(["--resource", "demo://gone", "sum up"])).code).toBe(2);
});

test("--use-prompt takes key=value words", async () => {
  const box = sandbox().configure({ mcpServers: { all: realServer("everything") } });
  await box.run(["--use-prompt", "args-prompt", "city=Oslo", "Be brief."]);
  expect(promptOf(box.ollama.requests[0])).toMatch(/weather in Oslo.*\n\nBe brief\.$/);
  expect(await box.run(["--use-prompt", "args-prompt"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("city=VALUE"),
  });
});

test("a spreadsheet or a TIFF becomes a placeholder, and an image loses its data: prefix", async () => {
  const xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
  const content = [
    { type: "resource", resource: { uri: "file:///a.xlsx", mimeType: xlsx, blob: btoa("PK zipped") } },
    { type: "image", mimeType: "image/tiff", data: btoa("tiff") },
    { type: "image", mimeType: "image/png", data: `data:image/png;base64,${btoa("pixels")}` },
  ];
  const box = sandbox([ADDING, "done"], { models: { tiny: { capabilities: ["completion", "tools", "vision"] } } });
  await box.serve([{ ...ADD, result: { content } }]).run(["add"]);
  const { content: text, images } = box.ollama.requests[1].messages.at(-1);
  expect([text.split("\n")[0], images]).toEqual([`[resource file:///a.xlsx: ${xlsx}, 9 bytes]`, [btoa("pixels")]]);
});

test("a server's own credential reaches neither the model nor the events, and its other settings do", async () => {
  const box = sandbox([calls(call("environment")), "done"]);
  const env = { SHOP_API_KEY: "hush-12345", SHOP_REGION: "eu-north-1" };
  const { stdout } = await only(box, { tools: [readOnly("environment")] }, { env }).run(["--json", "show"]);
  expect(JSON.parse(box.ollama.results()[0])).toMatchObject({ SHOP_API_KEY: "***", SHOP_REGION: "eu-north-1" });
  expect(stdout).not.toContain("hush");
});

test("after a long prompt of the server's, a guided step still recalls the user's request", async () => {
  const box = sandbox([step(call("echo", { message: "hi" })), finish("ok")]).configure({
    mcpServers: { all: realServer("everything") },
  });
  await box.run(["--tool-mode", "guided", "--use-prompt", "args-prompt", `city=${"Oslo ".repeat(200)}`, "Be brief."]);
  expect(box.ollama.requests.at(-1).messages.at(-1).content).toMatch(/The task: .*Be brief\./s);
});
