import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { call, calls } from "../support/ollama.ts";
import { ADD, parseLines, readOnly, sandbox, tool } from "../support/sandbox.ts";

test("each call gets a line before and after, denied and invalid ones too, appended privately", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 2 }), call("wipe"), call("add")), "done"]).serve([
    ADD,
    tool("wipe"),
  ]);
  box.write("calls.jsonl", '{"status":"earlier"}\n');
  await box.run(["--audit", "calls.jsonl", "go"]);
  const lines = parseLines(box.read("calls.jsonl"));
  expect(lines.map(({ status }) => status)).toEqual([
    "earlier",
    "requested",
    "ok",
    "requested",
    "denied",
    "requested",
    "error",
  ]);
  expect(lines[2]).toMatchObject({
    v: 1,
    run: lines[1].run,
    server: "math",
    tool: "add",
    arguments: '{"a":1,"b":2}',
    ms: expect.any(Number),
  });
  expect(Date.parse(lines[2].time)).toBeGreaterThan(0);
  expect(statSync(box.path("calls.jsonl")).mode & 0o777).toBe(0o600);
});

test("secrets are masked in the log and in [tool] lines", async () => {
  const args = {
    password: "by-key",
    note: `sk-${"x".repeat(24)}`,
    text: `${"pad ".repeat(28)}from-the-env`,
    shown: "plain",
  };
  const box = sandbox([calls(call("echo", args)), "done"]);
  box.configure({ mcpServers: { s: { ...box.server({ tools: [readOnly("echo")] }), env: { ANY: "from-the-env" } } } });
  const { stderr } = await box.run(["--audit", "calls.jsonl", "go"]);
  for (const text of [stderr, box.read("calls.jsonl")]) {
    expect(text).toContain("plain");
    expect(text).not.toMatch(/by-key|sk-x|from-/);
  }
  expect(box.serverCalls()).toEqual([args]);
});

test.if(process.platform === "linux")("a call that cannot be logged does not run", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 2 })), "done"]).serve();
  expect([(await box.run(["--audit", "/dev/full", "go"])).code, box.serverCalls()]).toEqual([1, []]);
});

test("a line starts afresh after a torn one, and holds no raw control character", async () => {
  const box = sandbox([calls(call("say", { text: "\u009b2J\u202e" })), "done"]).serve([readOnly("say")]);
  box.write("log", '{"v":1,"ti');
  await box.run(["--audit", "log", "go"]);
  const [torn, ...lines] = box.read("log").trimEnd().split("\n");
  expect([torn, lines.map((line) => JSON.parse(line).status)]).toEqual(['{"v":1,"ti', ["requested", "ok"]]);
  expect(box.read("log")).not.toMatch(/[\u009b\u202e]/);
});
