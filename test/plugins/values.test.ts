import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

const string = { type: "string" };
const properties = { name: string, area: string, kind: { enum: ["lamp", "fan"] } };
const FIND = readOnly("find", { inputSchema: { type: "object", properties, required: ["name"] }, text: "on" });
const run = async (prompt, ...list) => {
  const box = sandbox([...list.map((args) => calls(call("find", args))), "done"]).serve([FIND]);
  await box.run([prompt]);
  return box;
};

test("a made-up filter is sent back, and code does not drop it", async () => {
  const box = await run("is the desk light on?", { name: "desk light", area: "Kitchen" }, { name: "desk light" });
  expect(box.serverCalls()).toEqual([{ name: "desk light" }]);
  expect(box.ollama.texts[1]).toContain(String.raw`area \"Kitchen\" is not in the request or a result`);
});

test("a model that insists has its way", async () => {
  const args = { name: "desk light", area: "Kitchen" };
  expect((await run("ist das Licht in der Küche an?", args, args)).serverCalls()).toEqual([args]);
});

test.each([
  { name: "desk light", area: "Office" },
  { name: "desk light", kind: "lamp" },
  { name: "Schreibtischlampe" },
])("%j runs at once", async (args) => {
  const box = await run("is the desk light in the office on?", args);
  expect([box.serverCalls(), box.ollama.requests.length]).toEqual([[args], 2]);
});

test("after a failure, the model is told the nearest values that it has seen", async () => {
  const list = readOnly("list", { text: '["queue:print","user:7"]' });
  const box = sandbox([calls(call("list")), calls(call("find", { name: "print-queue" })), "done"]);
  await box.serve([list, { ...FIND, throws: "no such key" }]).run(["how many jobs wait?"]);
  expect(box.ollama.results()[1]).toContain('The nearest: "queue:print"');
});

test("after an empty search for several words, the model is told to try one", async () => {
  const box = sandbox([calls(call("find", { name: "Ana's allergy" })), "none"]);
  await box.serve([{ ...FIND, text: '{"entities":[],"relations":[]}' }]).run(["what is Ana's allergy?"]);
  expect(box.ollama.results()[0]).toContain("One word");
});
