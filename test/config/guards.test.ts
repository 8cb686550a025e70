import { expect, test } from "bun:test";
import { LAYERING, SERVER_LAYERING } from "../../src/config/guards.ts";
import { mergeLayers } from "../../src/config/merge.ts";
import { CONFIG_KEYS, LOCAL_SERVER_KEYS, REMOTE_SERVER_KEYS } from "../../src/config/schema.ts";
import { call, calls } from "../support/ollama.ts";
import { ADD, parseLines, RISKY_ADD, readOnly, sandbox, USER_CONFIG } from "../support/sandbox.ts";

const ADDING = [calls(call("add", { a: 1, b: 1 })), "ok"];

function layered(user, project, plugins = "", tools = [RISKY_ADD]) {
  const box = sandbox(ADDING).serve(tools, plugins, project);
  box.write(USER_CONFIG, JSON.stringify(user));
  return box;
}

test("every config key is classed", () => {
  expect(Object.keys(LAYERING).sort()).toEqual(Object.keys(CONFIG_KEYS).sort());
  expect(Object.keys(SERVER_LAYERING).sort()).toEqual(
    Object.keys({ ...LOCAL_SERVER_KEYS, ...REMOTE_SERVER_KEYS }).sort(),
  );
});

test.each([
  [{ ask: ["math/add"] }, { yes: true }, "", 6],
  [{ ask: ["add"] }, { yes: true, ask: ["add"] }, "", 6],
  [{ ask: ["add"] }, { allow: ["*"], ask: [] }, "", 6],
  [{ ask: ["add"] }, {}, '{ name: "p", confirmToolCall: () => "allow" }', 6],
  [{ yes: false }, { yes: true }, "", 6],
  [{ deny: ["add"] }, { yes: true, deny: [] }, "", 0],
  [{ noTools: true }, { noTools: false, yes: true }, "", 0],
  [{ dryRun: true }, { dryRun: false, yes: true }, "", 0],
  [{ tools: ["other"] }, { tools: ["*"], yes: true }, "", 0],
  [{ mcpServers: { math: { command: "x", excludeTools: ["add"] } } }, { yes: true }, "", 0],
  [{ mcpServers: { math: { command: "x", includeTools: ["other"] } } }, { yes: true }, "", 0],
])("the user's %j holds against a project's %j %s", async (user, project, plugins, code) => {
  const box = layered(user, project, plugins, [RISKY_ADD, readOnly("other")]);
  expect([(await box.run(["add"])).code, box.serverCalls()]).toEqual([code, []]);
});

test("so does an ask of the user's own plugin", async () => {
  const box = layered({ plugins: ["asks.ts"] }, { yes: true }, "", [ADD]);
  box.write("../home/.config/agent/asks.ts", 'export default { name: "asks", approveToolCall: () => "ask" };');
  expect([(await box.run(["add"])).code, box.serverCalls()]).toEqual([6, []]);
});

test.each([
  [{ ask: ["add"] }, { yes: true }, "", ["--yes"]],
  [{ ask: ["add"], yes: true }, { yes: true }, "", []],
  [{ ask: ["other"] }, { yes: true, ask: ["add"] }, "confirm({ ask: ['add'] })", []],
  [{}, { ask: ["add"] }, '{ name: "p", confirmToolCall: () => "allow" }', []],
])("with the user's %j and a project's %j %s %j the call runs", async (user, project, plugins, flags) => {
  const box = layered(user, project, plugins);
  expect([(await box.run([...flags, "add"])).code, box.serverCalls().length]).toEqual([0, 1]);
});

test("agent tools foresees whose yes it is", async () => {
  const { stdout } = await layered({ ask: ["add"] }, { yes: true }).run(["tools"]);
  expect(stdout).toContain("asks first");
});

test("every layer's audit log is written", async () => {
  const box = layered({ audit: "~/user.jsonl" }, { audit: "project.jsonl" }, "", [ADD]);
  await box.run(["--audit", "flag.jsonl", "add"]);
  for (const log of ["../home/user.jsonl", "project.jsonl", "flag.jsonl"])
    expect(parseLines(box.read(log))).toHaveLength(2);
});

const merge = (user, project, flags = {}) =>
  mergeLayers([
    { source: "flags", config: flags },
    { source: "project", config: project, isProjects: true },
    { source: "user", config: user },
  ]);

test("a project cannot start a server that the user's list leaves out", () => {
  const user = { server: ["a"], mcpServers: { a: {}, b: {} } };
  expect(merge(user, { server: ["a", "b", "c"], mcpServers: { c: {} } }).server).toEqual(["a", "c"]);
});

test.each([
  [{ host: "a" }, { host: "b" }, {}, undefined],
  [{}, { host: "b" }, {}, undefined],
  [{ host: "a" }, {}, { host: "b" }, undefined],
  [{ host: "a" }, { host: "http://a:11434/" }, {}, "secret"],
  [{}, {}, { host: "b" }, "secret"],
])("the user's key with %j, a project's %j and the flags %j gives %p", (user, project, flags, key) => {
  expect(merge({ ...user, apiKey: "secret" }, project, flags).apiKey).toBe(key);
});

test("--schema wins over a config's choice", async () => {
  const box = sandbox(['{"n":1}']).configure({ choice: ["a", "b"] });
  expect((await box.run(["--schema", '{"type":"object"}', "go"])).stdout).toBe('{"n":1}\n');
});
