import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, readOnly, sandbox, tool } from "../support/sandbox.ts";

const ONE_AND_ONE = calls(call("add", { a: 1, b: 1 }));
const callsWheneverItCan = ({ tools }) => (tools ? ONE_AND_ONE : "It is 2.");

test("a model that repeats itself is told so, then answers without tools, with exit 5", async () => {
  const box = sandbox([callsWheneverItCan]).serve();
  const { result } = await box.json(["add"]);
  expect(result).toMatchObject({ exitCode: 5, error: { code: "repeating" }, text: "It is 2.", steps: 4 });
  expect(box.ollama.results()[1]).toContain("Do not repeat");
});

test("a change is not made twice running", async () => {
  const box = sandbox([callsWheneverItCan]).serve([RISKY_ADD]);
  await box.run(["--yes", "add"]);
  expect(box.serverCalls()).toHaveLength(1);
});

test("a call after a change, or a read twice in one reply, is no repeat", async () => {
  const box = sandbox([calls(call("read")), calls(call("roll")), calls(call("read"), call("read")), "done"]);
  const { result } = await box.serve([readOnly("read"), tool("roll")]).json(["--yes", "go"]);
  expect(result).toMatchObject({ exitCode: 0, notices: [], calls: { ok: 4 } });
});

test("the last step goes without tools", async () => {
  const box = sandbox([callsWheneverItCan]).serve();
  expect(await box.run(["-q", "--max-steps", "2", "add"])).toMatchObject({ code: 5, stdout: "It is 2.\n" });
});

test("calls are limited as well as steps", async () => {
  const many = calls(...Array.from({ length: 70 }, (_, a) => call("add", { a, b: 1 })));
  const box = sandbox([many, "done"]).serve();
  expect((await box.json(["add"])).result).toMatchObject({
    error: { code: "max_calls" },
    calls: { ok: 60, error: 10 },
  });
});

test("--require-tool sends the model back once, under a grammar of that tool alone", async () => {
  const box = sandbox(["I guess 3.", '[{"name":"add","arguments":{"a":1,"b":1}}]', "2"]).serve([
    ADD,
    readOnly("other"),
  ]);
  expect(await box.run(["-q", "--require-tool", "add", "1 + 1"])).toEqual({ code: 0, stdout: "2\n", stderr: "" });
  expect(box.ollama.requests[1].format).toMatchObject({
    minItems: 1,
    items: { anyOf: [{ properties: { name: { enum: ["add"] } } }] },
  });
});

test("--require-tool is exit 7 when it is not met", async () => {
  const box = sandbox(["I guess 3."]).serve();
  const { code, stdout } = await box.run(["--require-tool", "add", "1 + 1"]);
  expect([code, stdout, box.ollama.requests.length]).toEqual([7, "I guess 3.\n", 2]);
});

const COPIES = calls(...Array(50).fill(call("add", { a: 1, b: 1 })));

test.each([[["--yes"]], [["--allow", "add"]]])("of 50 copies of a change one runs, under %j too", async (flags) => {
  const box = sandbox([COPIES, ONE_AND_ONE, "done"]).serve([RISKY_ADD]);
  const { result } = await box.json([...flags, "add"]);
  expect(result).toMatchObject({ exitCode: 6, calls: { ok: 1, denied: 49 } });
  expect(box.serverCalls()).toHaveLength(1);
});

test("a person can let a copy through, and one no covers the rest", async () => {
  const box = sandbox([COPIES, "done"]).serve([RISKY_ADD]);
  const terminal = box.terminal('"$AGENT" add');
  for (const [index, answer] of ["always", "yes", "no"].entries()) {
    await terminal.sees("Allow it?", index + 1);
    terminal.type(`${answer}\n`);
  }
  expect([await terminal.exitCode(), box.serverCalls().length]).toEqual([0, 2]);
  expect(terminal.screen).toContain("this very call already");
});

test.each([
  [tool("next_page", { counts: 1 }), {}, 4],
  [tool("increment", { counts: 1 }), {}, 4],
  [tool("getNextItem", { counts: 1 }), { queue: "mail" }, 4],
  [tool("job_status", { text: "pending" }), { id: 7 }, 4],
  [readOnly("poll", { text: "pending" }), { id: 7 }, 4],
  [tool("send_mail", { counts: 1 }), { to: "ops" }, 1],
  [tool("set_status", { counts: 1 }), { to: "away" }, 1],
  [tool("drop_oldest", { counts: 1, annotations: { destructiveHint: true } }), {}, 1],
])("called four times running, %j with %j runs %d times", async (served, args, times) => {
  const box = sandbox([...Array(4).fill(calls(call(served.name, args))), "done"]).serve([served]);
  const { code } = await box.run(["--yes", "go"]);
  expect([code, box.serverCalls().length]).toEqual([times === 4 ? 0 : 5, times]);
});

test("with --max-steps 1 an answer is exit 0, and a call is not made", async () => {
  const box = sandbox(["2", ONE_AND_ONE]).serve();
  expect(await box.run(["--max-steps", "1", "add"])).toEqual({ code: 0, stdout: "2\n", stderr: "" });
  expect(box.ollama.offered()).toEqual(["add"]);
  expect([(await box.run(["--max-steps", "1", "add"])).code, box.serverCalls()]).toEqual([5, []]);
});
