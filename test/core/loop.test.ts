import { expect, test } from "bun:test";
import { eventSchema } from "../../src/core/events.ts";
import { call, calls } from "../support/ollama.ts";
import { ADD, readOnly, sandbox, tool } from "../support/sandbox.ts";

test("stdin is the material and the prompt the instruction", async () => {
  const box = sandbox([{ text: ["A sum", "mary.\n\n"] }]);
  expect(await box.run(["-q", "summarize", "this"], { input: "Some notes.\n" })).toEqual({
    code: 0,
    stdout: "A summary.\n",
    stderr: "",
  });
  const message = box.ollama.requests[0].messages.at(-1);
  expect(message.content).toContain("Some notes.");
  expect(message.content).toContain("summarize this");
});

test("stdin alone is the prompt", async () => {
  const box = sandbox();
  await box.run([], { input: "What is 2 + 3?\n" });
  expect(box.ollama.requests[0].messages.slice(1)).toEqual([{ role: "user", content: "What is 2 + 3?" }]);
});

test("calls go to the server over several turns, and only the answer goes to stdout", async () => {
  const first = { text: "Let me check.", thinking: "hm", calls: [{ id: "c1", ...call("add", { a: 2, b: 3 }) }] };
  const box = sandbox([first, calls(call("add", { a: 5, b: 4 })), "It is 9."]).serve();
  const { code, stdout, stderr } = await box.run(["add 2, 3 and 4"]);
  expect([code, stdout]).toEqual([0, "It is 9.\n"]);
  expect(stderr.match(/^\[tool\] math\/add .* ok/gm)).toHaveLength(2);
  expect(box.ollama.results()).toEqual(["5", "9"]);
  expect(box.ollama.requests[1].messages.slice(-2)).toEqual([
    { role: "assistant", content: "", thinking: "hm", tool_calls: first.calls },
    { role: "tool", content: "5", tool_name: "add", tool_call_id: "c1" },
  ]);
});

test("--json gives each event in its documented form, and the result last", async () => {
  const replies = [
    { thinking: "hm", calls: [call("add", { a: 2, b: 3 })], promptTokens: 90 },
    { text: "5", promptTokens: 110 },
  ];
  const { events, result } = await sandbox(replies).serve().json(["add 2 and 3"]);
  expect(events.map((event) => eventSchema.parse(event))).toEqual(events);
  expect(events.map(({ type }) => type)).toEqual(["start", "thinking", "tool_call", "tool_result", "text", "result"]);
  expect(events[0]).toEqual({ type: "start", v: 1, model: "tiny", tools: ["add"] });
  expect(events[3]).toMatchObject({ id: events[2].id, server: "math", tool: "add", status: "ok", text: "5" });
  expect(result).toMatchObject({ status: "ok", exitCode: 0, text: "5", steps: 2, usage: { input: 200, output: 15 } });
  expect(result.calls).toEqual({ ok: 1, error: 0, denied: 0 });
});

test("read-only calls run together, others alone, and results keep call order", async () => {
  const tools = [
    readOnly("slow", { sleep: 400, text: "1" }),
    readOnly("quick", { text: "2" }),
    tool("write", { sleep: 50, text: "3" }),
  ];
  const box = sandbox([
    calls(call("slow"), call("quick"), call("write"), call("quick", { again: true })),
    "done",
  ]).serve(tools);
  await box.run(["--yes", "go"]);
  expect(box.ollama.results()).toEqual(["1", "2", "3", "2"]);
  const order = box.serverLog().flatMap(({ started, ended }) => (started ? `+${started}` : ended ? `-${ended}` : []));
  expect(order).toEqual(["+slow", "+quick", "-quick", "-slow", "+write", "-write", "+quick", "-quick"]);
});

test("invalid arguments and unknown tools go back to the model and never reach the server", async () => {
  const box = sandbox([calls(call("add", { a: "two", b: 1 }), call("launch")), "sorry"]).serve();
  const { code, all } = await box.json(["add two and 1"]);
  expect(code).toBe(0);
  expect(box.serverCalls()).toEqual([]);
  expect(all("tool_result").map(({ status }) => status)).toEqual(["error", "error"]);
  expect(box.ollama.requests[1].messages.map(({ content }) => content).join("\n")).toMatch(
    /a cannot be "two".*integer[\s\S]*no tool named launch/,
  );
});

test("a run ends with 5 after 12 steps", async () => {
  const box = sandbox([({ messages }) => calls(call("add", { a: messages.length, b: 1 }))]).serve();
  const { code, result } = await box.json(["add for ever"]);
  expect([code, result.error.code, box.ollama.requests.length]).toEqual([5, "max_steps", 12]);
});

test("a tool keeps its own name unless it clashes", async () => {
  const box = sandbox([calls(call("b__add", { a: 1, b: 1 })), "ok"]);
  box.configure({
    mcpServers: {
      a: box.server({ tools: [ADD, readOnly("own")] }),
      b: box.server({ tools: [{ ...ADD, text: "from b" }] }),
    },
  });
  await box.run(["go"]);
  expect(box.ollama.offered()).toEqual(["a__add", "own", "b__add"]);
  expect(box.ollama.results()).toEqual(["from b"]);
});

test("a tool that --tools leaves out cannot be called", async () => {
  const box = sandbox([calls(call("other")), "ok"]).serve([ADD, readOnly("other")]);
  await box.run(["--tools", "math/a*", "go"]);
  expect(box.ollama.offered()).toEqual(["add"]);
  expect(box.serverCalls()).toEqual([]);
});

test("--no-tools starts no server", async () => {
  const box = sandbox().serve([ADD], "calculator()");
  expect((await box.run(["--no-tools", "go"])).code).toBe(0);
  expect([box.ollama.offered(), box.serverPids()]).toEqual([[], []]);
});
