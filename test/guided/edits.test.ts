import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { asReplacement, spliced } from "../../plugins/edits/splice.ts";
import { replaced } from "../../src/base/difference.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { edit, finish, onFiles, step, write } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided", "--yes"];
const DONE = finish("Done.");
const last = ({ messages }) => messages.at(-1).content;
const block = (text) => `\`\`\`\n${text}\n\`\`\``;
const choosing =
  (words) =>
  ({ format }) =>
    JSON.stringify({ line: format.properties.line.enum.find((label) => label.includes(words)) });
const rewriting = (from, to) => (request) => block(/```\n(.*)\n```/s.exec(last(request))[1].replace(from, to));
const naming = (tool, path) => step(call(tool, { path }));

const section = (name) => `[${name}]\nhost = é.example\ntimeout = 30\nretries = 2\n`;
const names = Array.from({ length: 400 }, (_, at) => (at === 250 ? "cache" : `part${at}`));
const INI = names.map(section).join("\n");
const WANTED = INI.replace(section("cache"), section("cache").replace("30", "60"));
const TASK = "set the cache timeout to 60 in app.ini";
const editing = (tool) => [naming(tool, "app.ini"), choosing("[cache]"), rewriting("30", "60"), DONE];

test.each([
  ["edit_file", [], (text) => text],
  ["write_file", [], (text) => `\ufeff${text.replaceAll("\n", "\r\n").trimEnd()}`],
  ["write_file", ["--tools", "* !edit_file"], (text) => text.replace(/(retries = 2)\n/g, "$1\r\n")],
])("with a server's %s %j, one line of 2,000 changes, and the model sees only a few", async (tool, flags, saved) => {
  const box = onFiles(editing(tool), { task: "change" });
  box.write("app.ini", saved(INI));
  const { result, stderr } = await box.json([...GUIDED, ...flags, TASK]);
  expect([result.exitCode, box.read("app.ini") === saved(WANTED)]).toEqual([0, true]);
  expect(stderr).toContain("1253 -timeout = 30\n  1253 +timeout = 60");
  expect(last(box.ollama.requests[2])).toStartWith(block("[cache]\nhost = é.example\ntimeout = 30\nretries = 2"));
  expect(Math.max(...box.ollama.requests.map((request) => JSON.stringify(request.messages).length))).toBeLessThan(8000);
});

test.each([
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
])("with --write, a file in %s keeps its other bytes", async (_name, saved) => {
  const box = sandbox(editing("edit_file"), { task: "change" });
  box.write("etc/app.ini", saved(INI));
  const { code } = await box.run([...GUIDED, "--dir", "etc", "--write", TASK]);
  expect([code, readFileSync(box.path("etc/app.ini")).equals(saved(WANTED))]).toEqual([0, true]);
});

test("a rewrite that breaks the file is sent back, and one that changes nothing is exit 7", async () => {
  const steps = [naming("edit_file", "a.json")];
  const box = sandbox([...steps, block('{\n  "a": two\n}'), ...steps, block('{\n  "a": 2\n}'), DONE], {
    task: "change",
  });
  box.write("a.json", '{\n  "a": 1\n}\n');
  const flags = [...GUIDED, "--dir", ".", "--write", "make a 2 in a.json"];
  expect([(await box.run(flags)).code, box.read("a.json")]).toEqual([0, '{\n  "a": 2\n}\n']);
  expect(last(box.ollama.requests[3])).toContain("would no longer be JSON");
  const idle = sandbox([...steps, block("{}"), DONE], { task: "change" });
  idle.write("a.json", "{}\n");
  expect((await idle.run(flags)).code).toBe(7);
});

test.each([
  ["removed", /,\n.*"k11".*/, "", ({ k11, ...rest }) => rest],
  ["added", '"k11": 0', '"k11": 0\n  "z": 1\n}', (all) => ({ ...all, z: 1 })],
])("a last key of a JSON object that is %s leaves the commas right", async (_name, from, to, changed) => {
  const data = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`k${at}`, 0]));
  const box = sandbox([naming("edit_file", "a.json"), choosing("k11"), rewriting(from, to), DONE], { task: "change" });
  box.write("a.json", JSON.stringify(data, null, 2));
  await box.run([...GUIDED, "--dir", ".", "--write", "k11 in a.json"]);
  expect(box.read("a.json")).toBe(JSON.stringify(changed(data), null, 2));
});

test("a file that is not there is written as the model gives it", async () => {
  const box = onFiles([step(write("new.txt", "5\n")), DONE], { task: "change" });
  expect([(await box.run([...GUIDED, "save 5 to new.txt"])).code, box.read("new.txt")]).toEqual([0, "5\n"]);
});

test("what was read of another file that the task names is there for the rewrite", async () => {
  const box = onFiles([naming("edit_file", "list.txt"), block("eggs\nrice\n77"), DONE], { task: "change" });
  await box.run([...GUIDED, "add the code from b.md to list.txt"]);
  expect([box.read("list.txt"), box.ollama.texts[1]]).toEqual(["eggs\nrice\n77\n", expect.stringContaining("is 77")]);
});

test("a rewrite that loses a line which the task does not mention is asked for again", async () => {
  const box = onFiles([naming("edit_file", "list.txt"), block("eggs\nmilk"), block("eggs\nrice\nmilk"), DONE]);
  await box.run([...GUIDED, "put milk in list.txt"]);
  expect([box.read("list.txt"), last(box.ollama.requests[2])]).toEqual([
    "eggs\nrice\nmilk\n",
    expect.stringContaining('Keep the line "rice"'),
  ]);
});

test("an edit in two places is two edits", async () => {
  const one = (name) => [naming("edit_file", "app.ini"), choosing(`[${name}]`), rewriting("30", name.length)];
  const box = onFiles([...one("cache"), ...one("part77"), DONE], { task: "change" });
  box.write("app.ini", INI);
  await box.run([...GUIDED, "set the timeout of cache to 5 and of part77 to 6 in app.ini"]);
  expect(box.read("app.ini")).toBe(
    INI.replace(/(\[(cache|part77)\]\n.*\ntimeout = )30/g, (_all, start, name) => start + name.length),
  );
});

test("what a plugin keeps from the model stays out of the lines that it rewrites, and stays in the file", async () => {
  const hide = `{ name: "hide", afterToolCall: ({ text }) => ({ text: text.replace("hunter2", "***") }) }`;
  const box = onFiles([naming("write_file", "a.ini"), rewriting("80", "81"), DONE], { task: "change" }, {}, hide);
  box.write("a.ini", "key = hunter2\nport = 80\n");
  await box.run([...GUIDED, "use port 81 in a.ini"]);
  expect([box.read("a.ini"), last(box.ollama.requests[1])]).toEqual([
    "key = hunter2\nport = 81\n",
    expect.not.stringContaining("hunter2"),
  ]);
});

test.each([
  ["a\r\nport=80\r\nb\r\n", "port=81", "a\r\nport=81\r\nb\r\n"],
  ["a\nport=80\n", "cost=$$5 $&", "a\ncost=$$5 $&\n"],
])("a model's own edit of %j changes only what it says", async (old, text, wanted) => {
  const box = onFiles([calls(edit("a.ini", "port=80", text)), "Done."]);
  box.write("a.ini", old);
  expect([(await box.run(["--yes", "change it"])).code, box.read("a.ini")]).toEqual([0, wanted]);
});

test.each([
  ["a.yaml", "a: 1\nb: 2\n", "a: [1\nb: 2\n"],
  ["a.toml", "a = 1\nb = 2\n", "a = one two\nb = 2\n"],
  ["a.csv", "a,b\n1,2\n", "a,b\n1,2\n3\n"],
])("a write that would break %s is sent back, and then needs a person", async (name, old, text) => {
  const box = onFiles([
    calls({ function: { name: "read_text_file", arguments: { path: name } } }),
    calls(write(name, text)),
    calls(write(name, text)),
    "Done.",
  ]);
  box.write(name, old);
  const { code, stderr } = await box.run(["--yes", "change it"]);
  expect([code, box.read(name), stderr]).toEqual([6, old, expect.stringContaining("would no longer be")]);
});

test.each([
  [
    "keeps the indentation",
    ["\tif a:", "\t\tb = 1 ", "\t\tc = 2"],
    ["if a:", "    b = 1", "    c = 3", "    d = 4"],
    ["\tif a:", "\t\tb = 1 ", "\t\tc = 3", "\t\td = 4"],
  ],
  ["keeps what was left out at an edge", ["a", "", "b", "c", "d", "e"], ["b", "C", "d"], ["a", "", "b", "C", "d", "e"]],
  ["removes a last line where that is the change", ["a", "b", "c"], ["a", "b"], ["a", "b"]],
  [
    "takes a lone line for the one that it is most like",
    ["x = 1", "timeout = 30", "y = 2"],
    ["timeout = 60"],
    ["x = 1", "timeout = 60", "y = 2"],
  ],
  [
    "leaves a changed line in its place",
    ["a", "Dan,Riga,29", "b"],
    ["a", "b", "Dan,Bern,29"],
    ["a", "Dan,Bern,29", "b"],
  ],
  ["keeps tabs", ["1\ta", "2\tbb cc", "3\tc"], ["1  a", "9 bb cc", "3 c"], ["1\ta", "9\tbb cc", "3\tc"]],
  [
    "leaves open what was open",
    ["{", ' "a": 1,', ' "b": 2,'],
    ["{", ' "a": 5,', ' "b": 2', "}"],
    ["{", ' "a": 5,', ' "b": 2,'],
  ],
  ["takes a new order", ["c", "a", "b"], ["a", "b", "c"], ["a", "b", "c"]],
])("a splice %s", (_name, old, written, wanted) => {
  expect(spliced(old, written)).toEqual(wanted);
});

test("any change is a replacement that fits once, and leaves the other bytes", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "ab", "", " x"), { maxLength: 4 });
  const property = fc.property(
    lines,
    lines,
    lines,
    lines,
    fc.constantFrom("\n", "\r\n"),
    (head, old, changed, tail, end) => {
      const [before, after] = [old, changed].map((middle) => ["first", ...head, ...middle, ...tail, "last"]);
      const replacement = asReplacement(before, after);
      expect(replaced(before.join(end) + end, replacement.before, replacement.after)).toEqual({
        text: after.join(end) + end,
        places: 1,
      });
    },
  );
  fc.assert(property, SEEDED);
});

test("an editor that is listed by its name alone is still given only the file", async () => {
  const box = onFiles([naming("edit_file", "list.txt"), block("eggs\nrice\nmilk"), DONE], { task: "change" });
  box.write(
    "short.ts",
    "export default { name: 'short', order: 'last', beforeModel: ({ tools }) => ({ tools: tools.map((tool) => ({ ...tool, isNameOnly: true })) }) };",
  );
  await box.run([...GUIDED, "--plugin", "./short.ts", "add milk to list.txt"]);
  const branch = box.ollama.requests[0].format.anyOf.find(({ properties }) =>
    properties.tool.enum.includes("edit_file"),
  );
  expect([box.read("list.txt"), Object.keys(branch.properties.with.properties)]).toEqual([
    "eggs\nrice\nmilk\n",
    ["path"],
  ]);
});
