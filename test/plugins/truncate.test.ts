import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

const BIG = readOnly("big", { repeat: ["some words ", 30_000] });

test("long results share the room left, and the cut is told to the model and a quiet user", async () => {
  const box = sandbox([calls(call("big", { n: 1 }), call("big", { n: 2 }), call("big", { n: 3 })), "done"]).serve([
    BIG,
  ]);
  const { stderr } = await box.run(["-q", "--num-ctx", "4096", "read"]);
  const results = box.ollama.results();
  expect(results.join("").length).toBeLessThan(4096 * 4);
  for (const result of results) expect(result).toMatch(/^some words[\s\S]*cut.*330000 characters/);
  expect(stderr).toContain("math/big was cut");
});

test("a redactor sees the whole result, wherever truncate is named", async () => {
  const measure = `{ name: "measure", order: "post", afterToolCall: ({ text }) => ({ text: text.length + text }) }`;
  const box = sandbox([calls(call("big")), "done"]).serve([BIG], `truncate({ maxTokens: 50 }), ${measure}`);
  await box.run(["read"]);
  expect(box.ollama.results()[0]).toStartWith("330000some");
  expect(box.ollama.results()[0].length).toBeLessThan(500);
});

test("after a cut, the model can search the whole result and read on", async () => {
  const line = `${"some words ".repeat(15_000)}the gate code is 5120 ${"more words ".repeat(15_000)}`;
  const big = `{ name: "p", tools: [{ name: "big", description: "", inputSchema: {}, annotations: { readOnlyHint: true }, run: () => ${JSON.stringify(line)} }] }`;
  const reads = calls(call("read_result", { search: "Gate Code" }), call("read_result", { id: 1, offset: 165_000 }));
  const box = sandbox([calls(call("big")), reads, "done"]).configure({}, big);
  await box.run(["find the code"]);
  expect([box.ollama.offered(0), box.ollama.offered(1)]).toEqual([["big"], ["big", "read_result"]]);
  const [, found, page] = box.ollama.results();
  expect(found).toContain("the gate code is 5120");
  expect(page).toMatch(/^the gate code is 5120 more[\s\S]*goes on at offset \d+/);
});
