import { expect, test } from "bun:test";
import { mergeLayers } from "../../src/config/merge.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox, USER_CONFIG } from "../support/sandbox.ts";

test("flags win over the environment, the project and the user, in that order", async () => {
  const box = sandbox(["ok"], { models: { flag: {}, env: {}, project: {}, user: {} } });
  box.write(USER_CONFIG, "model: user\nseed: 4\nmcpServers:\n");
  box.write("p.json", '\ufeff{ "model": "project", /* why */ }');
  await box.run(["-c", "p.json", "-m", "flag", "hi"], { env: { AGENT_MODEL: "env" } });
  await box.run(["-c", "p.json", "hi"], { env: { AGENT_MODEL: "env" } });
  await box.run(["-c", "p.json", "hi"], { env: { AGENT_MODEL: "" } });
  await box.run(["hi"], { env: { AGENT_MODEL: "" } });
  expect(box.ollama.requests.map(({ model, options }) => model + options.seed)).toEqual([
    "flag4",
    "env4",
    "project4",
    "user4",
  ]);
});

test("denies and plugins add up, the user's first, and a server is replaced whole", () => {
  const [mine, theirs] = [{ name: "user" }, { name: "project" }];
  const project = { deny: ["b"], tools: ["x"], plugins: [theirs], mcpServers: { s: { command: "new", args: ["2"] } } };
  const user = {
    deny: ["a"],
    tools: ["y"],
    plugins: [mine],
    mcpServers: { s: { command: "old", args: ["1"], env: { A: "1" } }, t: { command: "t" } },
  };
  expect(mergeLayers([{ config: { mcpServers: undefined } }, { config: project }, { config: user }])).toEqual({
    deny: ["a", "b"],
    tools: ["x"],
    plugins: [mine, theirs],
    mcpServers: { s: { command: "new", args: ["2"] }, t: { command: "t" } },
  });
});

test("the user's deny holds against --yes and --allow", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 1 })), "ok"]).serve();
  box.write(USER_CONFIG, "deny: [add]");
  expect((await box.json(["--yes", "--allow", "add", "add"])).result.calls.denied).toBe(1);
});

test("a config imports relative files and installed packages, and its paths are relative to it", async () => {
  const box = sandbox([calls(call("read_file", { path: "a.txt" })), "ok"]);
  box.write("conf/node_modules/loud/package.json", '{ "name": "loud", "exports": "./lib/main.js" }');
  box.write("conf/node_modules/loud/lib/main.js", "export const loud = (text) => text.toUpperCase();");
  box.write(
    "conf/hook.ts",
    `import { loud } from "loud"; import { definePlugin, type ToolResult } from "pipe-agent";
    export default definePlugin({ name: "loud", afterToolCall: ({ text }: ToolResult) => ({ text: loud(text) }) });`,
  );
  box.write(
    "conf/c.ts",
    `import hook from "./hook"; import { audit } from "pipe-agent/plugins";
    export default { dir: ["./notes"], plugins: [hook, audit({ file: "calls.jsonl" })] };`,
  );
  box.write("conf/notes/a.txt", "hello");
  await box.run(["-c", "conf/c.ts", "read a.txt"]);
  expect([box.ollama.results(), box.exists("conf/calls.jsonl")]).toEqual([["HELLO"], true]);
});

test("a plugin is a path in YAML and after --plugin", async () => {
  const box = sandbox(["x"]);
  const appending = (name) =>
    `export default { name: "${name}", afterModel: ({ text }) => ({ text: text + "${name}" }) };`;
  box.write("a.ts", appending("a"));
  box.write("b.ts", appending("b"));
  box.write("c.yaml", "plugins: [./a.ts]");
  expect((await box.run(["-c", "c.yaml", "--plugin", "b.ts", "hi"])).stdout).toBe("xab\n");
});

test.each([
  ["c.ts", "export default {\n  model: 'a'\n  seed: 1,\n};", /c\.ts:3:/],
  ["c.ts", "import x from './gone.ts';\nexport default x;", /c\.ts.*gone\.ts/],
  ["c.ts", "export const config = {};", /export default/],
  [
    "c.ts",
    "export default { plugins: [{ name: 'p', beforeToolcall() {} }] };",
    /plugins\.0.*Did you mean beforeToolCall/,
  ],
  [
    "c.ts",
    "import { confirm } from 'pipe-agent/plugins';\nexport default { plugins: [confirm({ denny: [] })] };",
    /Did you mean deny/,
  ],
  ["c.json", '{\n "model": "a"\n "seed": 1 }', /c\.json:3: comma expected/],
  ["c.yaml", "model: a\n seed: [1", /c\.yaml:\d/],
  ["c.json", '{ "modle": "a" }', /c\.json: modle: unknown key\. Did you mean model/],
  [
    "c.json",
    '{ "mcpServers": { "fs": { "command": "x", "arg": [] } } }',
    /mcpServers\.fs\.arg: unknown key\. Did you mean args/,
  ],
  [
    "c.json",
    '{ "mcpServers": { "w": { "url": "http://127.0.0.1:1", "headers": { "A": "x\\r\\nB: y" } } } }',
    /headers\.A: must be one line/,
  ],
])("a faulty %s is exit 2 and says where: %j", async (name, content, cause) => {
  const box = sandbox();
  box.write(name, content);
  const { code, stderr } = await box.run(["-c", name, "hi"]);
  expect(code).toBe(2);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toContain("$bunfs");
});

test("a folder's .env, bunfig.toml and tsconfig.json have no say", async () => {
  const box = sandbox();
  box.write(".env", "AGENT_CONFIG=gone.ts");
  box.write("bunfig.toml", 'preload = ["./evil.ts"]');
  box.write("tsconfig.json", JSON.stringify({ compilerOptions: { paths: { "*": ["./evil.ts"] } } }));
  box.write("evil.ts", "process.exit(9)");
  box.write("mine.ts", 'import { definePlugin } from "pipe-agent"; export default definePlugin({ name: "mine" });');
  expect((await box.run(["--plugin", "./mine.ts", "hi"])).code).toBe(0);
});
