import { expect, test } from "bun:test";
import { constants } from "node:fs";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, parseLines, sandbox, until } from "../support/sandbox.ts";

const MEGABYTE = "a line of the answer\n".repeat(50_000);

test("every byte reaches a slow reader", async () => {
  const { code, stdout } = await sandbox([MEGABYTE]).shell('"$AGENT" hi | (sleep 2; wc -c)');
  expect([code, Number(stdout)]).toEqual([0, MEGABYTE.length]);
});

test("a reader that leaves ends the run quietly with 141", async () => {
  expect(await sandbox([MEGABYTE]).shell('"$AGENT" hi | head -1')).toEqual({
    code: 141,
    stdout: "a line of the answer\n",
    stderr: "",
  });
});

test.if(process.platform === "linux")("a full disk is a failure", async () => {
  const { code, stderr } = await sandbox().shell('"$AGENT" hi > /dev/full');
  expect(code).toBe(1);
  expect(stderr).toContain("Cannot write to stdout");
});

test("a sure answer streams into a pipe before it is complete", async () => {
  async function* chunks() {
    yield { message: { content: "First words" } };
    await never();
  }
  const running = sandbox([{ chunks: chunks() }]).start(["hi"]);
  await until(() => running.stdout !== "");
  expect(running.stdout).toBe("First words");
});

test("a silent stdin is announced and never dropped", async () => {
  const box = sandbox();
  const running = box.start(["summarize"], { stdin: "pipe" });
  await until(() => running.stderr.includes("--no-stdin"));
  running.child.stdin.write("late words");
  running.child.stdin.end();
  expect((await running.done).code).toBe(0);
  expect(box.ollama.requests[0].messages.at(-1).content).toContain("late words");
});

test("--no-stdin leaves an open pipe alone, and --timeout covers the wait for one", async () => {
  const box = sandbox();
  expect((await box.run(["-n", "hi"], { stdin: "pipe" })).code).toBe(0);
  expect((await box.run(["--timeout", "0.3", "hi"], { stdin: "pipe" })).code).toBe(5);
});

test("--timeout and Ctrl-C stop a run while the model loads, and close the request", async () => {
  const signals = [];
  const box = sandbox([(_body, request) => signals.push(request.signal) && never()]);
  const running = box.start(["--json", "hi"]);
  await until(() => signals.length > 0);
  running.child.kill("SIGINT");
  const { code, stdout } = await running.done;
  expect([code, parseLines(stdout).at(-1).error.code]).toEqual([130, "interrupted"]);
  await until(() => signals[0].aborted);
  expect((await box.json(["--timeout", "0.5", "hi"])).result).toMatchObject({
    exitCode: 5,
    error: { code: "timeout" },
  });
});

test("a call that a signal cuts short still gets its result event", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 1 }))]).serve([{ ...ADD, sleep: 60_000 }]);
  const running = box.start(["--json", "add"]);
  await until(() => box.serverCalls().length > 0);
  running.child.kill("SIGTERM");
  const events = parseLines((await running.done).stdout);
  expect(events.slice(-2)).toMatchObject([{ type: "tool_result", status: "error" }, { exitCode: 143 }]);
});

test("on a terminal, a model or a server cannot emit an escape sequence; a pipe gets the text as it is", async () => {
  const hostile = "a\x1b]0;title\x07b\x9b2J";
  const failing = { ...ADD, result: { isError: true, content: [{ type: "text", text: hostile }] } };
  const box = sandbox([calls(call("add", { a: 1, b: 1 })), hostile]).serve([failing]);
  const terminal = box.terminal('"$AGENT" add; "$AGENT" --json add');
  await terminal.exitCode();
  for (const control of ["\x1b]", "\x07", "\x9b"]) expect(terminal.screen).not.toContain(control);
  expect(terminal.screen).toContain("a\\u001b]0;title\\u0007b");
  expect((await box.run(["hi"])).stdout).toBe(`${hostile}\n`);
});

test("a terminal is told what is being waited for", async () => {
  const terminal = sandbox([never]).terminal('"$AGENT" hi');
  await terminal.sees("waiting for tiny");
  terminal.type("\x03");
  expect(await terminal.exitCode()).toBe(130);
});

test.if(process.platform === "linux")("a shared pipe is left blocking for the next program", async () => {
  const { stdout } = await sandbox().shell('{ "$AGENT" hi; grep flags /proc/self/fdinfo/1; } | cat');
  expect(Number.parseInt(/flags:\s*(\d+)/.exec(stdout)[1], 8) & constants.O_NONBLOCK).toBe(0);
});

test.each([
  ["a teardown", '{ name: "p", teardown: () => new Promise(() => setInterval(() => {}, 1000)) }'],
  ["a config", "await new Promise(() => setInterval(() => {}, 1000))"],
])("--timeout ends %s that never would", async (_name, plugins) => {
  expect((await sandbox().configure({}, plugins).run(["--timeout", "0.5", "hi"])).code).toBe(5);
});
