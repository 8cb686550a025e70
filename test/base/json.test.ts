import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readJson } from "../../src/base/json.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { httpServer } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

const LONG = "12345678901234567891";
const ID = JSON.rawJSON(LONG);
const WITH_ID = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const DEEP = `${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`;

test.each([LONG, "-9007199254740993", "0.10000000000000000001", "1e400", "1e-400", `1${"0".repeat(30)}`])(
  "%s comes back as it was written",
  (number) => expect(JSON.stringify(readJson(`[${number}]`))).toBe(`[${number}]`),
);

test("every integer survives, and what a double holds stays a plain number", () => {
  const anyInteger = fc.property(fc.bigInt(), (n) => expect(JSON.stringify(readJson(`${n}`))).toBe(`${n}`));
  const fraction = fc.double({ min: -1e15, max: 1e15, noNaN: true }).filter(Boolean);
  fc.assert(anyInteger, SEEDED);
  fc.assert(
    fc.property(fraction, (n) => expect(readJson(`${n}`)).toBe(n)),
    SEEDED,
  );
});

test("a record's digits reach the prompt and the output, and an answer's reach stdout", async () => {
  const box = sandbox([`{"id":${LONG}}`]);
  const args = ["--each", "--input", "jsonl", "--json", "--schema", JSON.stringify(WITH_ID), "Is {{id}} odd?"];
  const { stdout } = await box.run(args, { input: `{"id":${LONG}}\n` });
  expect(box.ollama.requests[0].messages[0].content).toContain(`Is ${LONG} odd?`);
  for (const field of ["data", "input"]) expect(stdout).toContain(`"${field}":{"id":${LONG}}`);
});

test.each([
  ["a call", calls(call("get", { id: ID }))],
  ["a call that has them in a string", calls(call("get", { id: LONG }))],
  ["a call that is written as text", `<tool_call>{"name":"get","arguments":{"id":${LONG}}}</tool_call>`],
])("the digits of %s reach the hooks, the server, the log and the session", async (_name, reply) => {
  const guard =
    '{ name: "p", beforeToolCall: ({ arguments: a }) => (a.id > 1e19 ? { arguments: { ...a } } : { deny: "no" }) }';
  const box = sandbox([reply, "done"]).serve([readOnly("get", { inputSchema: WITH_ID })], guard);
  const { stderr } = await box.run(["--audit", "log", "--session", "s", "get it"]);
  expect(box.ollama.results()).toEqual([`{"id":${LONG}}`]);
  await box.run(["--session", "s", "again"]);
  for (const text of [stderr, box.read("log"), box.ollama.texts.at(-1)])
    expect(text).not.toMatch(/12345678901234567000/);
  expect(stderr).toContain(`{"id":${LONG}}`);
});

test.each([
  ["application/json", (json) => json],
  ["text/event-stream", (json) => `id: ${LONG}\ndata: ${json}\n\n`],
])("a remote result in %s keeps its digits", async (type, frame) => {
  const reply = (id) => JSON.stringify({ jsonrpc: "2.0", id, result: { content: [], structuredContent: { id: ID } } });
  const { url } = httpServer(
    (_request, { id, method }) =>
      method === "tools/call" && new Response(frame(reply(id)), { headers: { "content-type": type } }),
  );
  expect((await sandbox().run(["call", "--mcp", url, "add", "a=1", "b=1"])).stdout).toBe(`{"id":${LONG}}\n`);
});

test.each(["c.json", "c.yaml"])("a number in the env of %s keeps its digits", async (name) => {
  const box = sandbox();
  box.write(
    name,
    JSON.stringify({ mcpServers: { s: { ...box.server({ tools: [readOnly("environment")] }), env: { ID } } } }),
  );
  expect((await box.run(["call", "-c", name, "environment"])).stdout).toContain(`"ID":"${LONG}"`);
});

test.each([
  [["--each", "--input", "jsonl", "--out", "out"], 1],
  [["--schema", "deep.json"], 2],
  [["-c", "deep.json"], 2],
  [["-c", "deep.yaml"], 2],
  [["-c", "deep.ts"], 2],
])("JSON nested 100,000 deep meets a stated limit: %j", async (flags, code) => {
  const box = sandbox();
  for (const name of ["deep.json", "deep.yaml"]) box.write(name, DEEP);
  box.write("deep.ts", "const schema = {}; schema.not = schema; export default { schema };");
  expect(await box.run([...flags, "go"], { input: DEEP })).toMatchObject({
    code,
    stderr: expect.stringContaining("over 200 levels"),
  });
});
