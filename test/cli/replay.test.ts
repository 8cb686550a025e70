import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { EDITS } from "../support/edits.ts";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, parseLines, RISKY_ADD, readOnly, sandbox, tool, until } from "../support/sandbox.ts";

const ADDING = calls(call("add", { a: 2, b: 3 }));
const LEAKED = { thinking: "hm", text: ['{"name":"add","argu', 'ments":{"a":"2","b":3}}'] };
const RECORD = ["--record", "run.jsonl"];
const REPLAY = ["replay", "run.jsonl"];
const outputOf = ({ code, stdout }) => ({ code, stdout });
const echo = ({ messages }) => messages.at(-1).content.replaceAll("\n", " ");

async function recorded(replies = [ADDING, "It is 5."], tools = [ADD], flags = []) {
  const box = sandbox(replies).serve(tools);
  await box.run([...RECORD, ...flags, "add 2 and 3"]);
  box.ollama.stop();
  return box;
}

test.each([
  ["a call", [ADDING, "It is 5."], [ADD], []],
  ["a repaired call, as events", [LEAKED, { text: ["It ", "is 5."] }], [{ ...ADD, beats: 1 }], ["--json"]],
  ["a change", [ADDING, "done"], [RISKY_ADD], ["--yes"]],
  ["a call that nobody approves", [ADDING, "no"], [RISKY_ADD], ["--json"]],
  ["a retry under the grammar", [{ status: 500, error: "error parsing tool call" }, "[]", "5"], [ADD], ["--json"]],
  ["a format", ["five", '"odd"'], [ADD], ["--choice", "odd,even"]],
  ["a server that dies", [ADDING], [{ ...ADD, crash: "boom" }], ["--json"]],
  ["a model that fails", [{ status: 500, error: "out of memory" }], [ADD], []],
  ["a model that is missing", ["ok"], [ADD], ["--json", "-m", "absent"]],
  ["a deadline", [ADDING], [{ ...ADD, sleep: 9000 }], ["--timeout", "1.5"]],
  [
    "a cut result",
    [calls(call("big")), calls(call("read_result", { offset: 9 })), "ok"],
    [readOnly("big", { repeat: ["word ", 9000] })],
    [],
  ],
  ["a tool that comes late", [calls(call("unlock")), ADDING, "5"], [readOnly("unlock", { adds: ADD })], ["--json"]],
  [
    "a plugin's tool",
    [calls(call("calculate", { expression: "2+3" })), "5"],
    [ADD],
    ["--plugin", "calculator", "--dir", "."],
  ],
  ["a batch", [echo, { status: 500, error: "no" }, echo], [ADD], ["--each"]],
  ["a batch as JSON, in parallel", [echo], [ADD], ["--each", "--json", "-j", "3"]],
])("%s replays to the same stdout and exit code, with no model and no server", async (_name, replies, tools, flags) => {
  const box = sandbox(replies).serve(tools);
  const first = await box.run([...RECORD, ...flags, "add"], { input: "2\n\n3\n4\n" });
  const before = box.serverLog();
  box.ollama.stop();
  const again = await box.run([...REPLAY, "--check"]);
  expect([outputOf(again), again.stderr]).toEqual([outputOf(first), expect.not.stringContaining("differs")]);
  expect(box.serverLog()).toEqual(before);
});

const sorter = ({ messages, format }) => {
  const isOdd = /[35]/.test(
    messages
      .at(-1)
      .content.split("\n")
      .findLast((line) => /\d/.test(line)),
  );
  return format?.enum
    ? JSON.stringify(format.enum[Number(isOdd)])
    : messages.length > 3
      ? "even\nodd"
      : isOdd
        ? "yes"
        : "no";
};
test.each([
  ["--filter", [sorter], ["--filter", "is odd"], "3\r\n5\n3\n"],
  ["--filter -v on a table", [sorter], ["--filter", "is odd", "-v", "--input", "csv"], "n\n2\n\n"],
  ["a filter that nothing fits", ["no"], ["--filter", "is odd"], ""],
  ["--group", ["a", "b", "a", "b", "even\nodd", sorter], ["--group", "which?"], "3\todd\t3\n2\teven\tn\n"],
  ["--group with choices", [sorter], ["--group", "which?", "--choice", "even,odd"], "3\todd\t3\n2\teven\tn\n"],
  ["--shell", ["```sh\nif\n```", "```sh\n$ ls\n```"], ["--shell", "list"], "ls\n"],
  ["a command that does not parse", ["```sh\nif\n```"], ["--shell", "list"], ""],
])("%s replays to what it printed", async (_name, replies, flags, printed) => {
  const box = sandbox(replies);
  const first = await box.run([...RECORD, ...flags], { input: "n\n2\n3\r\n\n5\n3\n" });
  box.ollama.stop();
  expect(first.stdout).toBe(printed);
  expect(outputOf(await box.run([...REPLAY, "--check"]))).toEqual(outputOf(first));
});

test("a filter's records are masked in a recording, in any encoding", async () => {
  const box = sandbox(["yes"]);
  for (const encoding of ["utf8", "utf16le"]) {
    const input = Buffer.from("\ufeffpassword=hunter22\n", encoding);
    expect((await box.run([...RECORD, "--filter", "is a secret"], { input })).code).toBe(0);
    expect(box.read("run.jsonl").replaceAll("\\u0000", "")).not.toContain("hunter22");
  }
});

test("input in parts, and a turn of a session, replay too", async () => {
  const box = sandbox(["noted"]);
  await box.run(["--session", "s", "first"]);
  const input = Array.from({ length: 300 }, (_, n) => `Line ${n} of the text.`).join("\n");
  await box.run([...RECORD, "--session", "s", "--num-ctx", "1024", "-j", "2", "summarize"], { input });
  expect(outputOf(await box.run([...REPLAY, "--check"]))).toEqual({ code: 0, stdout: "noted\n" });
  expect((await box.run(["sessions"])).stdout).toContain("2 turns");
});

test("a person's answer is replayed, and nobody is asked", async () => {
  const box = sandbox([ADDING, echo]).serve([RISKY_ADD]);
  const terminal = box.terminal('"$AGENT" --record run.jsonl add');
  await terminal.sees("Allow it?");
  terminal.type("no too risky\n");
  await terminal.exitCode();
  expect(await box.run([...REPLAY, "--check"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("too risky"),
  });
});

test("a recording replays where there is no config at all", async () => {
  const box = sandbox([ADDING, "5"]).serve([RISKY_ADD], "", { systemPrompt: "Be brief.", allow: ["add"] });
  await box.run([...RECORD, "add"]);
  expect(outputOf(await box.run([...REPLAY, "--check", "--no-config"]))).toEqual({ code: 0, stdout: "5\n" });
});

test.each([
  ['afterToolCall: () => ({ text: "5.0" })', /request 2 differs in messages\[2\]\.text\n.*"5"\n.*"5.0"/],
  ["beforeToolCall: () => ({ arguments: { a: 9, b: 3 } })", /call of math\/add differs in arguments\.a\n.*2\n.*9/],
  [
    'beforeToolCall: () => ({ deny: "no" })',
    /now a request to the model, where the recording has the call of math\/add/,
  ],
  ['afterModel: ({ text }) => ({ text: text.replace("5", "five") })', /result differs in answer\n.*is 5.*\n.*is five/],
])("with %s the first difference is named, and --check fails", async (hook, named) => {
  const box = (await recorded()).serve([ADD], `{ name: "new", ${hook} }`);
  const [plain, checked] = [await box.run([...REPLAY, "-q"]), await box.run([...REPLAY, "--check"])];
  expect([plain.code, checked.code]).toEqual([0, 1]);
  for (const { stderr } of [plain, checked]) expect(stderr).toMatch(named);
  expect(plain.stderr.match(/replay differs/g)).toHaveLength(1);
});

test("a plugin's own tool does not run, and no audit line is written", async () => {
  const own = `{ name: "mine", tools: [{ ...${JSON.stringify(tool("touch"))}, run: async () => { await Bun.write("made", "x"); return "ok"; } }] }`;
  const box = sandbox([calls(call("touch")), "done"]).configure({ yes: true, audit: "calls.jsonl" }, own);
  await box.run([...RECORD, "touch"]);
  await Bun.file(box.path("made")).delete();
  const log = box.read("calls.jsonl");
  expect([(await box.run([...REPLAY, "--check"])).code, box.exists("made"), box.read("calls.jsonl")]).toEqual([
    0,
    false,
    log,
  ]);
});

test("a recording is private, has its secrets masked, and holds the reply from beneath the repairs", async () => {
  const inputSchema = { type: "object", properties: { password: { type: "string" } }, required: ["password"] };
  const box = sandbox([
    { text: ['{"name":"login","arguments":{"password":"hun', 'ter22"}}'] },
    { text: ["It is ses", "ame-42."] },
  ]);
  const server = box.server({ tools: [readOnly("login", { inputSchema, text: "key sesame-42" })] });
  box.configure({ mcpServers: { s: { ...server, env: { KEY: "sesame-42" } } } });
  box.write("run.jsonl", "");
  await box.run([...RECORD, "log in"], { input: "sk-abcdefghijklmnopqrst" });
  const text = box.read("run.jsonl");
  expect(text).not.toMatch(/hunter22|sesame-42|sk-abc/);
  expect(statSync(box.path("run.jsonl")).mode & 0o777).toBe(0o600);
  expect(parseLines(text).filter(({ type }) => type === "reply")[1].reply).toMatchObject({
    calls: [],
    text: expect.stringContaining('"login"'),
  });
  expect(outputOf(await box.run([...REPLAY, "--check"]))).toEqual({ code: 0, stdout: "It is ***.\n" });
});

test("--show prints each step once, and no escape", async () => {
  const box = await recorded([ADDING, "It is \u001b[2J5."]);
  const { code, stdout } = await box.run([...REPLAY, "--show"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Request 1[\s\S]*Add two numbers[\s\S]*add 2 and 3[\s\S]*Call of math\/add[\s\S]*Request 2[\s\S]*Exit 0/,
  );
  expect([stdout.match(/add 2 and 3/g).length, stdout.includes("\u001b")]).toEqual([1, false]);
});

test("after a kill the whole lines can be shown, and a replay says that it is torn", async () => {
  const box = sandbox([ADDING, never]).serve();
  const { child, done } = box.start([...RECORD, "add"]);
  await until(() => box.ollama.requests.length === 2);
  child.kill("SIGKILL");
  await done;
  expect(await box.run(REPLAY)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("is torn") });
  expect((await box.run([...REPLAY, "--show"])).stdout).toContain("Request 2");
});

test.each([
  ["is torn", (text) => text.slice(0, -20)],
  ["is torn", (text) => text.slice(0, 30)],
  ["newer agent", (text) => text.replace('"v":3', '"v":4')],
  ["no recording", () => '{"v":1,"messages":[]}\n'],
  ["no recording", () => ""],
  ["line 3", (text) => text.replace('{"type":"request"', "{")],
])("a file is refused with %j", async (reason, change) => {
  const box = await recorded();
  box.write("run.jsonl", change(box.read("run.jsonl")));
  expect(await box.run(REPLAY)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(reason) });
});

test("a recording that an editor has saved replays the same", async () => {
  const box = await recorded();
  const text = box.read("run.jsonl");
  for (const edit of Object.values(EDITS)) {
    box.write("run.jsonl", edit(text));
    expect(outputOf(await box.run([...REPLAY, "--check"]))).toEqual({ code: 0, stdout: "It is 5.\n" });
  }
});

test("a recording cannot name a server or a log", async () => {
  const box = await recorded();
  const added = JSON.stringify({ audit: "made", mcpServers: { x: { command: "touch", args: ["made"] } } });
  box.write("run.jsonl", box.read("run.jsonl").replace('"flags":{}', `"flags":${added}`));
  expect([box.read("run.jsonl").includes("touch"), (await box.run(REPLAY)).code, box.exists("made")]).toEqual([
    true,
    0,
    false,
  ]);
});

test("--record replaces a recording and no other file, and --show goes with replay", async () => {
  const box = sandbox();
  box.write("notes.txt", "mine");
  expect([(await box.run(["--record", "notes.txt", "hi"])).code, box.read("notes.txt")]).toEqual([2, "mine"]);
  for (const prompt of ["first", "second"]) await box.run([...RECORD, prompt]);
  expect(box.read("run.jsonl")).not.toContain("first");
  expect((await box.run(["--show", "hi"])).stderr).toContain("agent replay");
  expect((await box.run(["replay", "--help"])).stdout).toContain("--check");
});

test("--dry-run --debug shows the first request, and asks nothing", async () => {
  const box = sandbox().serve();
  const { code, stderr } = await box.run(["--dry-run", "--debug", "--tool-mode", "prompt", "add 2 and 3"]);
  expect([code, box.ollama.requests]).toEqual([0, []]);
  expect(stderr).toMatch(/\[first request\].*Add two numbers.*add 2 and 3/);
});

test.each([
  ["csv", "user,password\nann, open sesame\n", "check {{user}} with {{password}}"],
  ["csv", "user,password\nann,open sesame\n", "check it"],
  ["jsonl", '{"user":"ann","login":{"password":"open sesame"}}\n', "check {{login.password}}"],
])("a record's secret field is nowhere in the recording: %s %j %j", async (kind, input, prompt) => {
  const box = sandbox(["open sesame is weak"]);
  await box.run(["--each", "--input", kind, "--output", "csv", "--record", "r.jsonl", prompt], { input });
  expect([box.read("r.jsonl").includes("sesame"), box.read("r.jsonl").includes("ann")]).toEqual([false, true]);
  expect((await box.run(["replay", "r.jsonl", "--check"])).code).toBe(0);
});

test("a batch whose records started out of order replays in order", async () => {
  const box = sandbox([echo]);
  const first = await box.run(["--record", "swapped.jsonl", "--each", "say"], { input: "a\nb\n" });
  const lines = box
    .read("swapped.jsonl")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const swapped = lines.map((line) => (line.run > 1 ? { ...line, run: 5 - line.run } : line));
  const sorted = swapped.toSorted((a, b) => (a.run ?? 0) - (b.run ?? 0));
  box.write("swapped.jsonl", sorted.map((line) => `${JSON.stringify(line)}\n`).join(""));
  expect((await box.run(["replay", "swapped.jsonl", "--check"])).stdout).toBe(first.stdout);
});
