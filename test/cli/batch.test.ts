import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, parseLines, RISKY_ADD, readOnly, sandbox, until } from "../support/sandbox.ts";

const lastOf = ({ messages }) => messages.at(-1).content;
const recordOf = (request) => /<input.*>\n([\s\S]*)\n<\/input>/.exec(request.messages.at(-1).content)[1];
const shout = (request) =>
  recordOf(request) === "bad" ? { status: 500, error: "boom" } : recordOf(request).toUpperCase();

test("each record gives one line, in order, and a failed one does not stop the rest", async () => {
  const slowFirst = async (request) => {
    if (recordOf(request) === "a") await Bun.sleep(300);
    return recordOf(request) === "two" ? "1\n2" : shout(request);
  };
  const box = sandbox([slowFirst]).serve();
  const { code, stdout, stderr } = await box.run(["--each", "-j", "3", "shout"], { input: "a\n\nbad\ntwo\nz" });
  expect([code, stdout]).toEqual([1, "A\n\n\n1\\n2\nZ\n"]);
  expect(stderr).toMatch(/Record 3: .*boom/);
  expect(box.serverPids()).toHaveLength(1);
  for (const request of box.ollama.requests) expect(lastOf(request)).toStartWith("shout\n");
});

test("-j sets how many records run at a time", async () => {
  let [running, most] = [0, 0];
  const box = sandbox([
    async () => {
      most = Math.max(most, ++running);
      await until(() => most >= 3);
      await Bun.sleep(20);
      running--;
      return "ok";
    },
  ]);
  await box.run(["--each", "-j", "3", "go"], { input: [..."abcdefghi"].join("\n") });
  expect(most).toBe(3);
});

test.each([
  ["lines", "a\n"],
  ["csv", "name\na\n"],
])("%s are answered as they come, and a signal ends with a result that has no line", async (kind, input) => {
  const running = sandbox().start(["--each", "--input", kind, "--json", "go"], { stdin: "pipe" });
  running.child.stdin.write(input);
  await until(() => running.stdout.includes("\n"));
  running.child.kill("SIGINT");
  const { code, stdout } = await running.done;
  expect(code).toBe(130);
  expect(parseLines(stdout).map(({ line, exitCode }) => [line, exitCode])).toEqual([
    [1, 0],
    [undefined, 130],
  ]);
});

test("Ollama going away ends the batch", async () => {
  const box = sandbox(["ok", "ok", () => box.ollama.stop() ?? never()]);
  const { code, events } = await box.json(["--each", "go"], { input: [...Array(500).keys()].join("\n") });
  expect([code, events.at(-1).error.code]).toEqual([3, "ollama_unreachable"]);
  expect(events.length).toBeLessThan(6);
});

test("JSON lines fill the prompt, with --choice; a bad line is a failed record", async () => {
  const box = sandbox(['"bug"']);
  const input = '{"t":{"title":"It {{x}} broke"}}\nnot json\n{"other":1}\n';
  const { events } = await box.json(["--each", "--input", "jsonl", "--choice", "bug,idea", "Label: {{t.title}}"], {
    input,
  });
  expect(events[0]).toMatchObject({ line: 1, input: { t: { title: "It {{x}} broke" } }, text: "bug", data: "bug" });
  expect(events.slice(1).map(({ error }) => error.message)).toEqual([
    expect.stringContaining("not JSON"),
    expect.stringContaining("no field t.title"),
  ]);
  expect(lastOf(box.ollama.requests[0])).toStartWith("Label: It {{x}} broke\n");
});

test.each([
  'id,note\n1,"a, b\nc"\n2,"say ""hi"""\n',
  '\ufeffid;note\r\n1;"a, b\r\nc"\r\n2;"say ""hi"""',
  'sep=\t\n\nid\tnote\n1\t"a, b\nc"\n2\t"say ""hi"""\n',
])("this CSV gives the same rows: %j", async (input) => {
  const { stdout } = await sandbox([lastOf]).run(["--each", "--input", "csv", "{{id}}={{note}}"], { input });
  expect(stdout).toBe('1=a, b\\nc\n2=say "hi"\n');
});

test.each([
  ["id,notes\n1,a\n", 2, "Did you mean notes?"],
  ['id,note\n1,"a\n', 2, "never closed"],
  ["id,note\n1,a,b\n", 1, "3 fields"],
])("the CSV %j is exit %d", async (input, code, cause) => {
  expect(await sandbox().run(["--each", "--input", "csv", "{{note}}"], { input })).toMatchObject({
    code,
    stderr: expect.stringContaining(cause),
  });
});

test("--input files reads the files that are named", async () => {
  const box = sandbox([shout]);
  box.write("odd\nname.txt", "first");
  const { stdout, stderr } = await box.run(["--each", "--input", "files", "-0", "shout"], {
    input: "odd\nname.txt\0gone.txt\0",
  });
  expect(stdout).toBe("FIRST\n\n");
  expect(stderr).toContain("Cannot read gone.txt");
});

test("tools are selected once", async () => {
  const tools = [..."abcdefghijkl"].map((letter) => readOnly(`${letter}x`));
  const box = sandbox().serve(tools);
  await box.run(["--each", "use {{line}}"], { input: "kx\nlx\n" });
  expect(box.ollama.offered(1)).toEqual(box.ollama.offered(0));
});

const addThen = (reply) => (request) =>
  request.messages.at(-1).role === "tool" ? reply(request) : calls(call("add", { a: 1, b: recordOf(request).length }));

test("a missing terminal is warned of at the start, and one always holds for every record", async () => {
  const box = sandbox([addThen(() => "ok")]).serve([RISKY_ADD]);
  expect((await box.run(["--each", "add"], { input: "a\n" })).stderr).toMatch(/^\[note\] There is no terminal/);
  expect((await box.run(["--each", "--allow", "add", "add"], { input: "\n" })).stderr).toBe("");
  const terminal = box.terminal(`printf 'a\\nbb\\nccc\\n' | "$AGENT" --each -j 3 add`);
  await terminal.sees("Allow it?");
  terminal.type("always\n");
  expect([await terminal.exitCode(), box.serverCalls().length]).toEqual([0, 3]);
});

test("--out skips what succeeded, survives a torn line, and ends in order", async () => {
  let isMended = false;
  const box = sandbox([(request) => (isMended ? "MENDED" : shout(request))]);
  const again = (input, prompt = "shout") => box.run(["--each", "--out", "out.jsonl", prompt], { input });
  expect((await again("a\nbad\nc\n")).code).toBe(1);
  appendFileSync(box.path("out.jsonl"), '{"type":"result","v":1,"sta');
  isMended = true;
  expect((await again("a\nbad\nc\nd\n")).code).toBe(0);
  expect(box.ollama.requests.map(recordOf)).toEqual(["a", "bad", "c", "bad", "d"]);
  const stored = box.read("out.jsonl");
  expect(parseLines(stored).map(({ line, text }) => line + text)).toEqual(["1A", "2MENDED", "3C", "4MENDED"]);

  for (const refused of [await again("a\nbad\nc\nd\n", "whisper"), await again("x\nbad\nc\nd\n"), await again("a\n")]) {
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Cannot resume") });
  }
  expect(box.read("out.jsonl")).toBe(stored);
});

test("--out never overwrites another file", async () => {
  const box = sandbox();
  box.write("notes.txt", "my only copy");
  expect((await box.run(["--each", "--out", "notes.txt", "go"], { input: "a\n" })).code).toBe(2);
  expect(box.read("notes.txt")).toBe("my only copy");
});

test("a record that had written is named and not rerun, even after SIGKILL; and two runs cannot share a file", async () => {
  const box = sandbox([addThen(never)]).serve([RISKY_ADD]);
  const args = ["--each", "--yes", "--out", "out.jsonl", "add"];
  const running = box.start(args, { input: "a\n" });
  await until(() => box.ollama.requests.length === 2);
  expect((await box.run(args, { input: "a\n" })).stderr).toContain("Another run");
  running.child.kill("SIGKILL");
  await running.done;
  const { code, stderr } = await box.run(args, { input: "a\n" });
  expect([code, box.serverCalls().length]).toEqual([1, 1]);
  expect(stderr).toMatch(/Record 1: .*not run again/);
});

test("a record that has only read is rerun", async () => {
  const box = sandbox([addThen(() => ({ status: 500, error: "boom" }))]).serve([ADD]);
  for (const _run of [1, 2]) await box.run(["--each", "--out", "out.jsonl", "add"], { input: "a\n" });
  expect(box.serverCalls()).toHaveLength(2);
});
