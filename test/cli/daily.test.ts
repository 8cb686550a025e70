import { expect, test } from "bun:test";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { programsIn } from "../../src/cli/shell-command/check.ts";
import { shortSchema } from "../../src/config/short-schema.ts";
import { PNG } from "../support/documents.ts";
import { never } from "../support/ollama.ts";
import { realServer, sandbox, until } from "../support/sandbox.ts";

const block = (code) => `\`\`\`sh\n${code}\n\`\`\``;
const systemOf = (box) => box.ollama.requests.at(-1).messages.find(({ role }) => role === "system")?.content;

test("a run with no tools is told to give only the answer, after the model's own system prompt", async () => {
  const box = sandbox(["ok"], { models: { tiny: { system: "You are Tiny." } } });
  await box.run(["hi"]);
  expect(systemOf(box)).toMatch(/^You are Tiny\.\n\nAnswer directly/);
  await box.run(["--system-prompt", "Rhyme.", "hi"]);
  expect(systemOf(box)).toBe("Rhyme.");
  await box.configure({ without: ["brevity"] }).run(["hi"]);
  expect(systemOf(box)).toBeUndefined();
});

test.each([
  [["``", "`py\n  a = 1\n", "\nb\n```\n"], "  a = 1\n\nb\n"],
  [["````md\n```\nx\n```\n````"], "```\nx\n```\n"],
  [[block("a"), "\nThat is all."], `${block("a")}\nThat is all.\n`],
  [[block("a"), "\n", block("b")], `${block("a")}\n${block("b")}\n`],
  [["`a` is **it**"], "`a` is **it**\n"],
])("in a pipe, %j is printed as %j", async (text, printed) => {
  expect((await sandbox([{ text }]).run(["hi"])).stdout).toBe(printed);
});

test("on a terminal, Markdown is drawn", async () => {
  const terminal = sandbox(["It is **so**.\n"]).terminal('"$AGENT" hi');
  await terminal.exitCode();
  expect(terminal.screen).toContain("\x1b[1mso");
});

test("--code prints the first block and hangs up on the model, and no block is an error", async () => {
  async function* chunks() {
    for (const content of ["Here:\n1. Run\n   ```py\n   print(1)\n   ``", "`\nIt prints"])
      yield { message: { content } };
    await never();
  }
  expect(await sandbox([{ chunks: chunks() }]).run(["--code", "primes"])).toEqual({
    code: 0,
    stdout: "print(1)\n",
    stderr: "",
  });
  expect(await sandbox(["I cannot."]).run(["--code", "primes"])).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("no code block: I cannot."),
  });
});

test.each([
  ["A=1 sudo ls -l | xargs wc > out 2>&1 && echo $(date +%F)", ["ls", "wc", "echo", "date"]],
  ['for f in *.a; do mv "$f" "${f%.a}.b"; done', ["mv"]],
  ["find . \\( -name a \\) -exec gzip {} \\; | awk '{ s += $1; print s }'", ["find", "gzip", "awk"]],
  ["f() { pwd; }; f; echo $((a + 1))\ncat <<E\nwords\nE", ["pwd", "echo", "cat"]],
])("the programs of %j are %j", (command, programs) => {
  expect(programsIn(command)).toEqual(programs);
});

test("--shell sends back once what would not start, runs nothing in a pipe even with --yes, and prints no faulty one", async () => {
  const box = sandbox([block("nosuchprogram x"), block("cd . && touch made")]);
  const { code, stdout } = await box.run(["--shell", "--yes", "make a file"]);
  expect([code, stdout, box.exists("made")]).toEqual([0, "cd . && touch made\n", false]);
  expect(box.ollama.texts[1]).toContain("no program nosuchprogram");
  const broken = sandbox([block("touch made; echo 'a")]);
  expect(await broken.run(["--shell", "x"])).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("does not parse"),
  });
  expect([broken.ollama.requests.length, broken.exists("made")]).toEqual([2, false]);
});

test.each([
  ["\n", undefined, [], 0],
  ["yes\n", undefined, [], 0],
  ["r\n", undefined, ["made"], 0],
  ["e\n", "2; exit 4\r", ["made2"], 4],
])("on a terminal, --shell answered with %j", async (answer, edit, files, code) => {
  const box = sandbox([block("touch made")]);
  const terminal = box.terminal('"$AGENT" --shell --yes "make a file"');
  await terminal.sees("Run it?");
  terminal.type(answer);
  if (edit) await terminal.sees("touch made", 2).then(() => terminal.type(edit));
  expect([await terminal.exitCode(), readdirSync(box.dir)]).toEqual([code, files]);
});

const lastRuns = (box) => {
  const folder = join(box.home, ".local/state/agent/last");
  return box.exists("../home/.local/state/agent/last") ? readdirSync(folder).map((name) => join(folder, name)) : [];
};

test("--continue goes on from a person's last run in this folder, masked and with its model, for a day", async () => {
  const box = sandbox(["ok"], { models: { tiny: {}, other: {} } });
  box.write("b/x", "");
  await box
    .terminal('"$AGENT" earlier; echo "password: hunter2go" | "$AGENT" -m other first; cd b; "$AGENT" elsewhere')
    .exitCode();
  expect(lastRuns(box).map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  await box.terminal('"$AGENT" --continue second').exitCode();
  await box.run(["--continue", "third"]);
  expect([
    box.ollama.requests.at(-1).model,
    box.ollama.texts.at(-1).match(/earlier|first|second|third|elsewhere|hunter2/g),
  ]).toEqual(["other", ["first", "second", "third"]]);
  for (const path of lastRuns(box)) utimesSync(path, 0, Date.now() / 1000 - 90_000);
  expect([(await box.run(["--continue", "x"])).code, lastRuns(box)]).toEqual([2, []]);
});

test("nothing is kept of a pipe or with keepLast off, and a long run is cut to size", async () => {
  const box = sandbox(["ok"], { models: { tiny: { context: 1e6 } } });
  await box.run(["hi"]);
  await box.terminal('"$AGENT" hi | cat').exitCode();
  box.write("off.json", '{"keepLast": false}');
  await box.terminal('"$AGENT" -c off.json hi').exitCode();
  expect(lastRuns(box)).toEqual([]);
  box.write("long.txt", "word ".repeat(80_000));
  await box.terminal('"$AGENT" --num-ctx 500000 -f long.txt hi').exitCode();
  expect(statSync(lastRuns(box)[0]).size).toBeWithin(10_000, 256_000);
});

test("--continue takes this folder's session, and leaves out what another model cannot see", async () => {
  const box = sandbox(["ok"], { models: { tiny: {}, eyes: { capabilities: ["completion", "vision"] } } });
  box.write("b/x", "");
  await box.run(["-m", "eyes", "--session", "a", "look"], { input: PNG });
  await box.run(["--session", "b", "elsewhere"], { cwd: "b" });
  await box.run(["--continue", "more"]);
  expect(box.ollama.requests.at(-1)).toMatchObject({
    model: "eyes",
    messages: expect.arrayContaining([expect.objectContaining({ images: [PNG.toBase64()] })]),
  });
  const { stderr } = await box.run(["-q", "--continue", "-m", "tiny", "more"]);
  expect([stderr, box.ollama.texts.at(-1).match(/look|elsewhere|images/g)]).toEqual([
    expect.stringContaining("cannot see images"),
    ["look"],
  ]);
});

test("--schema takes a list of fields, of which each may be null", async () => {
  const box = sandbox(['{"order_id": "1042", "amount": null, "topic": 7}']);
  const { stdout } = await box.run(["--schema", "order_id int, amount number, topic: in a word", "extract"], {
    input: "order 1042",
  });
  expect(stdout).toBe('{"order_id":1042,"amount":null,"topic":"7"}\n');
  const optional = {
    type: "object",
    properties: { id: { type: ["integer", "null"] }, topic: {} },
    required: ["topic"],
  };
  await box.run(["--schema", JSON.stringify(optional), "extract"], { input: "order 1042" });
  expect(box.ollama.requests[1].format.required).toEqual(["id", "topic"]);
  expect(shortSchema("a: int\nb: this, or that\n").properties).toEqual({
    a: { type: ["integer", "null"] },
    b: { type: ["string", "null"], description: "this, or that" },
  });
  expect(() => shortSchema("a intger")).toThrow("Did you mean integer?");
  expect((await box.run(["--schema", "missing.json", "x"])).stderr).toContain("missing.json");
});

test("a command may follow flags, unless it could not take the words after it", async () => {
  const box = sandbox();
  await box.run(["--no-think", "script", "commit-message"], { input: "a diff" });
  expect(box.ollama.texts[0]).not.toContain("script commit-message");
  for (const args of [
    ["-q", "help", "me", "now"],
    ["-q", "--", "tools"],
    ["-p", "hi", "tools"],
  ])
    expect((await box.run(args)).stdout).toBe("ok\n");
});

test("a server whose command says nothing of it has the name that it gives itself", async () => {
  const { command, args } = realServer("filesystem", ".");
  const { stdout } = await sandbox().run(["tools", "--mcp", [command, ...args].join(" ")]);
  expect(stdout).toContain("secure-filesystem-server");
});

test("a pipe that does not end is told of --each", async () => {
  const running = sandbox().start(["hi"], { stdin: "pipe" });
  running.child.stdin.write("a line\n");
  await until(() => running.stderr.includes("--each"));
  expect(running.stdout).toBe("");
}, 15_000);

test.each([
  ["markdown", "# Tool\n\n```sh\nnpm i\n```\n\nThat is all."],
  ["md", "# Tool\n## Install\n```\nnpm i\n```\nThat is all."],
  ["", "# Tool\n\nRun this:\n```\nnpm i\n```"],
  ["python", "# a comment\nprint(1)"],
])("--code gives a block of %j whole, with the blocks in it", async (language, code) => {
  const reply = `Here:\n\`\`\`${language}\n${code}\n\`\`\`\nTo see it:\n\`\`\`sh\ncat it\n\`\`\`\n`;
  expect((await sandbox([{ text: reply.split(/(?<=\n)/) }]).run(["--code", "write it"])).stdout).toBe(`${code}\n`);
});

test("--code fails on a README whose outer block is never closed", async () => {
  expect((await sandbox(["```markdown\n# Tool\n```sh\nnpm i\n```\nMore"]).run(["--code", "write it"])).code).toBe(3);
});

test("--continue names the run that it goes on from, keeps its code, and tells of what was masked", async () => {
  const box = sandbox(["token = next(x)", "piped", "DB_PASS=swordfish", "ok"]);
  await box.terminal('"$AGENT" write a lexer').exitCode();
  await box.run(["something else"]);
  const second = box.terminal('"$AGENT" --continue more');
  await second.exitCode();
  expect([second.screen, box.ollama.texts[2]]).toMatchObject([
    expect.stringContaining('"write a lexer"'),
    expect.stringContaining("token = next(x)"),
  ]);
  expect([second.screen.includes("***"), (await box.run(["-q", "--continue", "and"])).stderr]).toEqual([
    false,
    expect.stringContaining("sees ***"),
  ]);
});

test("--json escapes Unicode's line breaks", async () => {
  const { stdout, result } = await sandbox(["a\u2028b\u2029c\x85d"]).json(["hi"]);
  expect([/[\u2028\u2029\x85]/.test(stdout), result.text]).toEqual([false, "a\u2028b\u2029c\x85d"]);
});
