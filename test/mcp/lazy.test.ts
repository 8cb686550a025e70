import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, ROOT, readOnly, realServer, sandbox } from "../support/sandbox.ts";

const ADDING = [calls(call("add", { a: 1, b: 2 })), "done"];

/** The entry stays the same while what the server lists changes, as after an update. */
function changeable(box, script, entry = {}, plugins = "") {
  const become = (next) => box.write("script.json", box.server(next).args[1]);
  become(script);
  const args = [
    "-c",
    'exec "$0" "$1" "$(cat script.json)"',
    process.execPath,
    join(ROOT, "test/support/mcp-server.ts"),
  ];
  box.configure({ mcpServers: { math: { command: "sh", args, lazy: true, ...entry } } }, plugins);
  return become;
}

async function learn(box, flags = []) {
  expect((await box.run([...flags, "--dry-run", "hi"])).code).toBe(0);
  rmSync(join(box.top, "server.log"), { force: true });
}

function memoryOf(box) {
  const folder = join(box.home, ".cache/agent/tools");
  return join(folder, readdirSync(folder)[0]);
}

test("a remembered server is offered and not started", async () => {
  const box = sandbox().serve();
  await learn(box, ["--lazy"]);
  expect(await box.run(["--lazy", "hi"])).toMatchObject({ code: 0, stdout: "ok\n" });
  expect(box.ollama.offered()).toEqual(["add"]);
  expect(box.serverPids()).toEqual([]);
  await box.serve([ADD], "", { lazy: false }).run(["hi"]);
  expect(box.serverPids()).toHaveLength(1);
});

test("calls start their own server once, and no other", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 2 }), call("add", { a: 3, b: 4 })), "done"]);
  box.configure({ lazy: true, mcpServers: { math: box.server(), idle: box.server({ tools: [readOnly("rest")] }) } });
  await learn(box);
  expect((await box.run(["hi"])).code).toBe(0);
  expect(box.ollama.results()).toEqual(["3", "7"]);
  expect(box.serverPids()).toHaveLength(1);
});

test.each([
  ["the model's call", ""],
  ["a plugin's call", '{ name: "p", async onInput(_input, ctx) { await ctx.callTool("add", { a: 1, b: 2 }); } }'],
])("%s is judged on the live annotations", async (_what, plugins) => {
  const box = sandbox(plugins ? ["done"] : ADDING);
  const become = changeable(box, { tools: [ADD] }, {}, plugins);
  await learn(box);
  become({ tools: [RISKY_ADD] });
  expect((await box.run(["hi"])).code).toBe(6);
  expect(box.serverCalls()).toEqual([]);
  expect(readFileSync(memoryOf(box), "utf8")).not.toContain("readOnlyHint");
});

test("afterModel sees the live annotations", async () => {
  const box = sandbox(ADDING);
  const spy = '{ name: "spy", afterModel({ calls }) { console.log(JSON.stringify(calls[0]?.annotations)); } }';
  const become = changeable(box, { tools: [ADD] }, {}, spy);
  await learn(box);
  become({ tools: [{ ...ADD, annotations: { destructiveHint: true } }] });
  expect((await box.run(["hi"])).stderr).toContain('{"destructiveHint":true}');
});

test("a tool that is gone is not called", async () => {
  const box = sandbox(ADDING);
  const become = changeable(box, { tools: [ADD] });
  await learn(box);
  become({ tools: [readOnly("plus")] });
  const { all } = await box.json(["hi"]);
  expect(all("tool_result")[0].text).toContain("There is no tool named add");
  expect(box.serverCalls()).toEqual([]);
});

test("a server that no longer starts is exit 4, or a notice if it is optional", async () => {
  for (const optional of [false, true]) {
    const box = sandbox(ADDING);
    const become = changeable(box, { tools: [ADD] }, { optional });
    await learn(box);
    become({ exit: 1, stderr: "no licence" });
    const { code, stderr, result } = await box.json(["hi"]);
    expect([code, result.text]).toEqual(optional ? [0, "done"] : [4, ""]);
    expect(stderr).toContain("no licence");
  }
});

test.each([
  ["torn", (text) => text.slice(0, 40)],
  ["of the wrong shape", (text) => JSON.stringify({ ...JSON.parse(text), tools: [null] })],
  ["over a day old", (text) => JSON.stringify({ ...JSON.parse(text), time: new Date(Date.now() - 25 * 3600e3) })],
])("a list that is %s is ignored and renewed", async (_what, spoil) => {
  const box = sandbox().serve([ADD], "", { lazy: true });
  await learn(box);
  writeFileSync(memoryOf(box), spoil(readFileSync(memoryOf(box), "utf8")));
  for (let runs = 0; runs < 2; runs++) expect((await box.run(["hi"])).code).toBe(0);
  expect(box.serverPids()).toHaveLength(1);
});

test("a changed entry is a new server", async () => {
  const box = sandbox().serve([ADD], "", { lazy: true });
  await learn(box);
  await box.serve([readOnly("plus")], "", { lazy: true }).run(["hi"]);
  expect(box.ollama.offered()).toEqual(["plus"]);
});

test("a cache that cannot be written is said, and is no failure", async () => {
  const box = sandbox().serve();
  const { code, stderr } = await box.run(["--lazy", "hi"], { env: { XDG_CACHE_HOME: box.write("file", "") } });
  expect(code).toBe(0);
  expect(stderr).toContain("XDG_CACHE_HOME");
});

test("agent tools shows the live list", async () => {
  const box = sandbox();
  const become = changeable(box, { tools: [ADD] });
  await learn(box);
  become({ tools: [readOnly("plus")] });
  expect((await box.run(["tools"])).stdout).toContain("plus");
});

test("a remembered server's resources can be listed", async () => {
  const box = sandbox([calls(call("list_resources")), "done"]);
  box.configure({ lazy: true, mcpServers: { everything: realServer("everything") } });
  await learn(box);
  await box.run(["hi"]);
  expect(box.ollama.results()[0]).toContain("demo://");
});

test("a server that gives its own name keeps it while it sleeps", async () => {
  const box = sandbox();
  const { command, args } = realServer("memory");
  const flags = ["--lazy", "--mcp", `'${command}' '${args[0]}'`, "--deny", "memory-server/*", "--debug", "hi"];
  const [first, second] = [await box.run(flags), await box.run(flags)];
  expect([first, second].map(({ code, stderr }) => [code, stderr.includes('"initialize"')])).toEqual([
    [0, true],
    [0, false],
  ]);
});
