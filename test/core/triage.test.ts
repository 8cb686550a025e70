import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { takes } from "../support/files.ts";
import { call, calls, promptOf } from "../support/ollama.ts";
import { ADD, readOnly, sandbox } from "../support/sandbox.ts";

const STATE = readOnly("state", { inputSchema: takes(), text: "all is well" });
const answered = (isSo) => JSON.stringify({ answered: isSo });
const hadTools = (box) => box.ollama.requests.filter(({ format }) => !format).map(({ tools }) => !!tools?.length);

/** Two servers whose lists are remembered. Only the first has something to show. */
async function remembered(replies, task, config = {}) {
  const box = sandbox(replies, { task });
  box.configure({
    mcpServers: { home: box.server({ tools: [STATE] }), math: box.server({ tools: [ADD] }) },
    ...config,
  });
  await box.run(["--dry-run", "hi"]);
  rmSync(join(box.top, "server.log"));
  return box;
}

test("a summary beside servers starts none, and is the request that it would be without them", async () => {
  const box = await remembered(["Short.", answered(true), "Short."], "attached");
  expect(await box.run(["summarize"], { input: "A note." })).toMatchObject({ code: 0, stdout: "Short.\n" });
  await box.run(["--no-tools", "summarize"], { input: "A note." });
  expect([box.serverPids(), box.ollama.requests[0]]).toEqual([[], box.ollama.requests[2]]);
});

test("a model that then needs the user's data gets the tools, and its first reply is not printed", async () => {
  const box = await remembered(
    ["I cannot tell.", answered(false), calls(call("add", { a: 1, b: 2 })), "3"],
    "attached",
  );
  expect(await box.run(["sum it"], { input: "1 and 2" })).toMatchObject({ code: 0, stdout: "3\n" });
  expect(promptOf(box.ollama.requests[2])).toContain("all is well");
});

test.each([
  ["names a file", "compare with todo.txt", {}],
  ["names a server", "ask math about it", {}],
  ["has a system prompt", "summarize", { systemPrompt: "Look each sender up." }],
  ["goes without triage", "summarize", { without: ["triage"] }],
])("a run that %s has the tools from the start", async (_what, prompt, config) => {
  const box = await remembered(["ok"], "attached", config);
  await box.run([prompt], { input: "A note." });
  expect(hadTools(box)).toEqual([true]);
});

test("a plugin's tool is offered for attached text", async () => {
  const box = await remembered(["ok"], "attached");
  await box.run(["--plugin", "calculator", "total"], { input: "1 and 2" });
  expect(box.ollama.offered()).toContain("calculate");
});

test("a general question goes without tools only if every server has a profile", async () => {
  for (const profile of [{}, undefined]) {
    const box = sandbox(["Paris", answered(true)], { task: "general" });
    await box.configure({ mcpServers: { math: { ...box.server(), profile } } }).run(["Capital of France?"]);
    expect(hadTools(box)[0]).toBe(!profile);
  }
});

test.each([
  [undefined, 1],
  [true, 0],
  [false, 2],
])("with lazy %p, a job with tools and no call starts %p of them", async (lazy, count) => {
  const box = await remembered(["ok"], undefined, { lazy });
  await box.run(["how are things?"]);
  expect([box.serverPids().length, box.ollama.texts[0].includes("all is well")]).toEqual([count, lazy !== true]);
});
