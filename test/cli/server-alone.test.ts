import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, parseLines, readOnly, realServer, sandbox, tool } from "../support/sandbox.ts";

function withoutOllama(...setUp) {
  const box = sandbox().serve(...setUp);
  box.ollama.stop();
  return box;
}

test("agent tools shows arguments, approval and cost, and in JSON both schemas", async () => {
  const inputSchema = { type: "object", properties: { k: { const: "x" } } };
  const box = withoutOllama([ADD, tool("write", { inputSchema }), tool("wipe")], 'confirm({ deny: ["wipe"] })');
  expect((await box.run(["tools"])).stdout).toMatch(
    /^math\/add {2}\(runs unasked, about \d+ tokens\)\n {2}Add two numbers\n {4}a: integer/,
  );
  const listed = parseLines((await box.run(["tools", "--json"])).stdout);
  expect(listed.map(({ approval }) => approval)).toEqual(["allow", "ask", "deny"]);
  expect(listed[1]).toMatchObject({ inputSchema, loweredSchema: { properties: { k: { enum: ["x"] } } } });
});

const failing = readOnly("fail", { result: { isError: true, content: [{ type: "text", text: "no luck" }] } });

test.each([
  [["add", "a=2", "b=3"], 0, "5!\n"],
  [["math/add", '{"a":2,"b":3}'], 0, "5!\n"],
  [["add", "a=two", "b=3"], 2, ""],
  [["ad"], 2, ""],
  [["fail"], 7, ""],
  [["write"], 6, ""],
  [["write", "--deny", "write"], 7, ""],
])("agent call %j, through the plugins, is exit %d", async (args, code, stdout) => {
  const box = withoutOllama(
    [ADD, failing, tool("write")],
    '{ name: "p", afterToolCall: ({ text }) => ({ text: text + "!" }) }',
  );
  expect(await box.run(["call", ...args])).toMatchObject({ code, stdout });
});

test("agent call prints a long result whole", async () => {
  const { stdout } = await withoutOllama([readOnly("big", { repeat: ["x", 500_000] })]).run(["call", "big"]);
  expect(stdout).toHaveLength(500_001);
});

test("agent resources and agent prompts list and print", async () => {
  const box = sandbox().configure({ mcpServers: { all: realServer("everything") } });
  const [{ uri }] = parseLines((await box.run(["resources", "--json"])).stdout);
  expect((await box.run(["resources", uri])).stdout).toContain("Everything Server");
  expect((await box.run(["prompts"])).stdout).toContain("all/args-prompt city=... [state=...]");
  expect((await box.run(["prompts", "args-prompt", "city=Oslo"])).stdout).toContain("Oslo");
});

test("--debug shows both kinds of traffic, with secrets masked", async () => {
  const box = sandbox([calls(call("environment")), { text: ["it is hunt", "er22"] }]);
  box.configure({
    mcpServers: { s: { ...box.server({ tools: [readOnly("environment")] }), env: { ANY: "hunter22" } } },
  });
  const { stderr } = await box.run(["--debug", "go"]);
  for (const label of ["to s", "from s", "to ollama", "from ollama"]) expect(stderr).toContain(`[${label}] {`);
  expect(stderr).not.toContain("hunt");
});
