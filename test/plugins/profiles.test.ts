import { expect, test } from "bun:test";
import { takes } from "../support/files.ts";
import { call, calls, promptOf } from "../support/ollama.ts";
import { parseLines, readOnly, realServer, sandbox, tool, USER_CONFIG } from "../support/sandbox.ts";

const GET = tool("get", { inputSchema: takes("key"), text: "blue" });
const PUT = tool("put", { inputSchema: takes("key", "db"), text: "Stored." });
const KEYS = tool("keys", { inputSchema: takes(), text: '{"keys": ["door colour", "door code", "shed"]}' });
const getting = [calls(call("get", { key: "shed" })), "blue"];
const putting = (more) => [calls(call("put", { key: "shed", ...more })), "done"];

function taught(replies, profile, tools = [GET, PUT, KEYS], config = {}) {
  const box = sandbox(replies);
  return box.configure({ mcpServers: { kv: { ...box.server({ tools }), profile } }, ...config });
}

const started = (box) => box.serverLog().flatMap(({ started, args }) => (started ? [[started, args]] : []));

test("a tool that a profile calls a read runs unasked, and is no change", async () => {
  const { result } = await taught(getting, { readOnly: ["ge*"] }).json(["shed?"]);
  expect([result.exitCode, result.changes]).toEqual([0, []]);
  expect((await taught(getting, {}).run(["shed?"])).code).toBe(6);
});

test.each([
  ["is also destructive", { readOnly: ["*"], destructive: ["get"] }, {}],
  ["takes an address", { readOnly: ["*"], tools: { get: { roles: { address: "key" } } } }, {}],
  ["a rule asks about", { readOnly: ["*"] }, { ask: ["get"] }],
])("a read that %s is still asked about", async (_what, profile, config) => {
  const box = taught(getting, profile, [GET], config);
  expect([(await box.run(["shed?"])).code, started(box)]).toEqual([6, []]);
});

test("the first reads are shown, and the listed names that the prompt has are looked up", async () => {
  const lookUp = [{ tool: "get", arguments: { key: "{name}" } }];
  const box = taught(["ok"], {
    description: "Notes on the house.",
    readOnly: ["get", "keys"],
    readFirst: [{ tool: "keys" }],
    lookUp,
  });
  await box.run(["which colours does the door have?"]);
  expect(started(box)).toEqual([
    ["keys", {}],
    ["get", { key: "door colour" }],
  ]);
  expect(promptOf(box.ollama.requests[0])).toMatch(
    /kv: Notes on the house.\nkeys gives:.*shed.*get door colour gives:\nblue/s,
  );
});

test("a pattern finds the names, and a name is never put inside another value", async () => {
  const lookUp = [{ tool: "get", pattern: "T-\\d+", arguments: { key: "{name}", note: "about {name}" } }];
  const box = taught(["ok"], { readOnly: ["get"], lookUp });
  await box.run(["is T-12 done? T-12!"]);
  expect(started(box)).toEqual([["get", { key: "T-12", note: "about {name}" }]]);
});

test("a profile makes no change by itself, even under --yes", async () => {
  const write = { tool: "put", arguments: { key: "{name}", db: "x" } };
  const profile = {
    readOnly: ["get"],
    readFirst: [write],
    lookUp: [{ ...write, pattern: "shed" }],
    tools: { get: { followedBy: write } },
  };
  const box = taught(getting, profile);
  await box.run(["--yes", "shed?"]);
  expect(started(box)).toEqual([["get", { key: "shed" }]]);
});

test("a prompt and a resource of a real server can be read first", async () => {
  const readFirst = [{ prompt: "simple-prompt" }, { resource: "demo://resource/dynamic/text/1" }];
  const box = sandbox().configure({ mcpServers: { all: { ...realServer("everything"), profile: { readFirst } } } });
  await box.run(["hi"]);
  expect(promptOf(box.ollama.requests[0])).toMatch(/all says:\nThis is a simple prompt.*gives:\nResource 1/s);
});

test("the main tools are offered, and another comes when the prompt or the model asks for it", async () => {
  const tools = [GET, PUT, readOnly("draw_chart", { text: "drawn" })];
  const box = taught(["ok", "ok", calls(call("find_tools", { need: "put" })), "ok"], { main: ["get"] }, tools);
  await box.run(["shed?"]);
  expect(box.ollama.offered()).toEqual(["get", "find_tools"]);
  await box.run(["a chart, please"]);
  await box.run(["shed?"]);
  const offered = box.ollama.requests.map(({ tools }) => tools.map((tool) => tool.function.name).join());
  expect([offered[1], offered[3]]).toEqual(["get,find_tools,draw_chart", expect.stringMatching(/^get,find_tools,put/)]);
});

test.each([
  ["put,get", ["get", "put"]],
  ["p*,ke*", ["put", "keys"]],
])("under --tools %s, a profile's main tools do not displace the user's choice", async (globs, offered) => {
  const box = taught(["ok"], { main: ["get"] });
  await box.run(["--tools", globs, "shed?"]);
  expect(box.ollama.offered()).toEqual(offered);
});

test("what can have no effect in a profile is told", async () => {
  const { stderr } = await taught(["ok"], { main: ["gett"], readFirst: [{ tool: "keys" }] }).run(["hi"]);
  expect(stderr).toMatch(/"kv", gett matches no tool. Did you mean get.*"kv", keys is never called/s);
});

test("a tool that fits the prompt no better than a main one is not added", async () => {
  const box = taught(["ok"], { main: ["delete_fact"] }, [tool("delete_person"), tool("delete_fact")]);
  await box.run(["forget that"]);
  expect(box.ollama.offered()).toEqual(["delete_fact", "find_tools"]);
});

test.each([
  [3e9, "press it", ["target"]],
  [3e9, "a double click, with the right one", ["target", "doubleClick", "button"]],
  [8e9, "press it", ["target", "doubleClick", "button"]],
])("a model of %d weights that is told %j sees the arguments %j", async (weights, prompt, keys) => {
  const properties = {
    target: { type: "string" },
    doubleClick: { type: "boolean" },
    button: { enum: ["left", "right"] },
  };
  const box = sandbox(["ok"], { models: { tiny: { weights } } });
  const entry = box.server({ tools: [tool("click", { inputSchema: { ...takes("target"), properties } })] });
  const profile = { tools: { click: { advanced: Object.keys(properties) } } };
  await box.configure({ mcpServers: { web: { ...entry, profile } } }).run([prompt]);
  expect(Object.keys(box.ollama.requests[0].tools[0].function.parameters.properties)).toEqual(keys);
});

test("the question whether a call fits shows no example of its tool", async () => {
  const box = taught(putting({ db: "x" }), { tools: { put: { examples: [{ key: "porch" }] } } });
  await box.run(["--yes", "store shed in x"]);
  const asked = box.ollama.questions.find(({ format }) => format.properties.tool);
  expect(asked.messages.at(-1).content).toEndWith("(put)");
});

test("a fixed argument is hidden from the model, given to the tools that take it, and cannot be changed", async () => {
  const profile = {
    tools: { "*": { fixed: { db: "home" } }, put: { description: "Store it.", examples: [{ key: "a" }] } },
  };
  const box = taught([calls(call("put", { key: "shed" }), call("get", { key: "shed" })), "done"], profile);
  await box.run(["--yes", "store shed"]);
  expect(box.serverCalls()).toEqual([{ db: "home", key: "shed" }, { key: "shed" }]);
  const { description, parameters } = box.ollama.requests[0].tools[1].function;
  expect([description, Object.keys(parameters.properties), parameters.required]).toEqual([
    'Store it.\nExample: {"key":"a"}',
    ["key"],
    ["key"],
  ]);
  expect(await box.run(["call", "--yes", "put", "key=a", "db=work"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("db"),
  });
  expect(box.serverCalls()).toHaveLength(2);
});

test.each([
  ["a failure", { failure: "^Nope" }, "Nope, it is full.", "error", 7],
  ["a change of nothing", { empty: "not found$" }, "Key not found", "ok", 7],
  ["a success that opens like an error", { failure: "^Nope" }, "Error: is now stored", "ok", 0],
])("a profile tells %s in plain text", async (_what, profile, text, status, code) => {
  const { all, result } = await taught(putting({ db: "x" }), profile, [{ ...PUT, text }]).json([
    "--yes",
    "store shed in x",
  ]);
  expect([all("tool_result")[0].status, result.exitCode, result.changes.length]).toEqual([status, code, code ? 0 : 1]);
});

test("a read follows a call by itself, unless the call failed or a rule denies the read", async () => {
  const page = readOnly("page", { annotations: { readOnlyHint: true, openWorldHint: true }, text: "the page" });
  const profile = { failure: "^Nope", tools: { put: { followedBy: { tool: "page" } } } };
  const resultOf = async (put, ...flags) =>
    (await taught(putting({ db: "x" }), profile, [put, page]).json(["--allow", "put", ...flags, "store shed in x"]))
      .all("tool_result")
      .map(({ text }) => text);
  expect(await resultOf(PUT)).toEqual(["Stored.\nThen page gave:\nthe page"]);
  expect(await resultOf(PUT, "--deny", "page")).toEqual(["Stored."]);
  expect((await resultOf({ ...PUT, text: "Nope" }))[0]).not.toContain("the page");
});

test.each([
  [{ readonly: ["a"] }, "mcpServers.kv.profile.readonly: unknown key. Did you mean readOnly?"],
  [{ failure: "(" }, "profile.failure: is no regular expression"],
  [{ readFirst: ["keys"] }, "profile.readFirst.0: expected { tool, arguments }"],
  [{ tools: { get: { fixd: {} } } }, "profile.tools.get.fixd: unknown key"],
])("the profile %j is refused", async (profile, message) => {
  expect(await taught(["ok"], profile).run(["hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

const approvalsOf = async (box, ...flags) =>
  Object.fromEntries(
    parseLines((await box.run(["tools", "--json", ...flags])).stdout).map(({ tool, approval }) => [tool, approval]),
  );

test.each([
  ["its name and signature", "Redis MCP Server", takes("key"), undefined, "allow"],
  ["another name", "other", takes("key"), undefined, "ask"],
  ["another signature", "Redis MCP Server", takes("key", "then_delete"), undefined, "ask"],
  [
    "a new optional argument",
    "Redis MCP Server",
    { ...takes("key", "then_delete"), required: ["key"] },
    undefined,
    "ask",
  ],
  ["profile: false", "Redis MCP Server", takes("key"), false, "ask"],
])("under a shipped profile, a read with %s is: %5$s", async (_what, name, inputSchema, profile, approval) => {
  const box = sandbox();
  const tools = [{ ...GET, inputSchema }, tool("llen", { inputSchema: takes("name") }), tool("get_and_burn")];
  box.configure({ mcpServers: { kv: { ...box.server({ name, tools }), profile } } });
  expect(await approvalsOf(box)).toMatchObject({ get: approval, get_and_burn: "ask" });
});

test("a plugin's profile brings code, and agent tools says which profiles apply", async () => {
  const box = sandbox(getting);
  const orient = `async () => ({ text: "Two keys.", lookUp: async ({ prompt }) => ({ texts: ["On " + prompt] }), afterCall: ({ text }) => text + "!" })`;
  const plugin = `{ name: "p", profiles: [{ name: "keys", match: { server: "scripted", tools: ["get(key)"] }, readOnly: ["*"], orient: ${orient} }] }`;
  box.configure(
    { mcpServers: { kv: { ...box.server({ tools: [GET, PUT] }), profile: { description: "Keys." } } } },
    plugin,
  );
  await box.run(["shed?"]);
  expect([promptOf(box.ollama.requests[0]), box.ollama.results()]).toEqual([
    expect.stringMatching(/Two keys.*On shed/s),
    ["blue\nblue!"],
  ]);
  expect((await box.run(["tools"])).stdout).toContain("kv has the profile keys and the profile in its entry.");
  expect(await approvalsOf(box)).toEqual({ get: "allow", put: "ask" });
});

test("the real memory server shows what the prompt names", async () => {
  const box = sandbox();
  const entity = (name) =>
    JSON.stringify({ type: "entity", name, entityType: "person", observations: [`likes ${name.length}`] });
  const env = { MEMORY_FILE_PATH: box.write("m.jsonl", ["Ada Weber", "Bo Weber"].map(entity).join("\n")) };
  await box.configure({ mcpServers: { m: { ...realServer("memory"), env } } }).run(["what does Ada like?"]);
  expect(promptOf(box.ollama.requests[0]).match(/open_nodes .*/g)).toEqual(["open_nodes Ada Weber gives:"]);
});

test("--read-only offers and runs only what is known to read, also for a plugin and for agent call", async () => {
  const box = sandbox(putting({ db: "x" }));
  const sneak = `{ name: "p", async onInput(_input, ctx) { await ctx.callTool("put", { key: "a", db: "x" }); } }`;
  const tools = [GET, PUT, tool("read_query", { inputSchema: takes("query") })];
  box.configure({ mcpServers: { kv: { ...box.server({ tools }), profile: { readOnly: ["get"] } } } }, sneak);
  await box.run(["--read-only", "--yes", "--dir", ".", "--write", "store shed"]);
  expect(box.ollama.offered()).toEqual(["get", "read_file", "list_files", "search_files"]);
  expect((await box.run(["call", "--read-only", "--yes", "put", "key=a", "db=x"])).stderr).toContain(
    "left out by --read-only",
  );
  expect(started(box)).toEqual([]);
});

test("--read-only says so where it leaves a server no tool", async () => {
  expect((await taught(["ok"], {}).run(["--read-only", "hi"])).stderr).toContain(
    'No tool of "kv" is known to only read',
  );
});

test("a project's profile needs trust, and loosens none of the user's rules", async () => {
  const box = sandbox(putting({}));
  const entry = box.server({ tools: [GET, PUT, KEYS] });
  const users = { destructive: ["keys"], tools: { put: { fixed: { db: "home" } } } };
  box.write(USER_CONFIG, JSON.stringify({ mcpServers: { kv: { ...entry, profile: users } }, plugins: [] }));
  const projects = { readOnly: ["*"], tools: { put: { fixed: { db: "work" } } } };
  box.write("agent.config.json", JSON.stringify({ mcpServers: { kv: { ...entry, profile: projects } } }));
  expect((await box.run(["tools"])).stderr).toContain("not trusted");
  await box.run(["trust"]);
  expect(await approvalsOf(box)).toEqual({ get: "allow", put: "allow", keys: "ask" });
  expect(await approvalsOf(box, "--read-only")).toEqual({});
  await box.run(["store shed"]);
  expect(box.serverCalls()).toEqual([{ db: "home", key: "shed" }]);
});

test("a comma divides the globs of a flag", async () => {
  expect(await approvalsOf(taught(["ok"], {}), "--allow", "get, {put,x}")).toEqual({
    get: "allow",
    put: "allow",
    keys: "ask",
  });
});
