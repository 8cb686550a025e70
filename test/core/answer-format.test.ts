import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { sandbox } from "../support/sandbox.ts";

const SUM = { type: "object", properties: { sum: { type: "integer" } }, required: ["sum"] };

test("tools run without format, then the answer comes under it without tools", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "It is 5.", '{ "sum": 5 }']).serve();
  box.write("sum.json", JSON.stringify(SUM));
  const { result, all } = await box.json(["--schema", "sum.json", "add 2 and 3"]);
  expect(result).toMatchObject({ exitCode: 0, text: '{"sum":5}', data: { sum: 5 } });
  expect(all("text")).toHaveLength(1);
  expect(box.ollama.requests.map(({ tools, format }) => [!!tools, !!format])).toEqual([
    [true, false],
    [true, false],
    [false, true],
  ]);
});

test("a pattern stays out of the grammar and is checked by us", async () => {
  const schema = { type: "object", properties: { id: { type: "string", pattern: "^\\d+$" } } };
  const box = sandbox(['{"id":"x"}', '```json\n{"id":"12"}\n```']);
  expect((await box.run(["--schema", JSON.stringify(schema), "id?"])).stdout).toBe('{"id":"12"}\n');
  expect(JSON.stringify(box.ollama.requests[0].format)).not.toContain("pattern");
  expect(box.ollama.requests[1].messages.at(-1).content).toContain('id cannot be "x"');
});

test("an answer that never fits is exit 3, with nothing on stdout", async () => {
  const box = sandbox(['{"total":5}']);
  const { code, stdout, stderr } = await box.run(["--schema", JSON.stringify(SUM), "sum?"]);
  expect([code, stdout, box.ollama.requests.length]).toEqual([3, "", 3]);
  expect(stderr).toContain("sum is missing");
});

test.each([
  ['"bug"', "bug"],
  ["Bug.", "bug"],
  ["2", "2"],
])("--choice prints %j as the bare word", async (reply, word) => {
  const box = sandbox([reply]);
  expect((await box.run(["--choice", "bug, feature,2", "label"])).stdout).toBe(`${word}\n`);
  expect(box.ollama.requests[0].format).toEqual({ enum: ["bug", "feature", "2"] });
});

test.each(["{ not json", "gone.json"])("--schema %j is exit 2", async (schema) => {
  expect((await sandbox().run(["--schema", schema, "hi"])).code).toBe(2);
});
