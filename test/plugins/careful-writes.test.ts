import { expect, test } from "bun:test";
import { appendFileSync, readFileSync } from "node:fs";
import { edit, FINISH, onFiles, read, step, takes, write } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox, tool } from "../support/sandbox.ts";

const YES = ["--yes", "put milk in list.txt"];
const inTurn = (...list) => [...list.map((one) => calls(one)), "Done."];
const numbered = (count) => Array.from({ length: count }, (_, at) => `setting ${at} is on\n`).join("");
const LIST = "eggs\nrice\n";

test("a file is shown before it is overwritten, and code says what changed", async () => {
  const box = onFiles(inTurn(write("list.txt", "milk\n"), write("list.txt", `${LIST}milk\n`)));
  const { result, stderr } = await box.json(["--yes", "put milk on the list"]);
  expect([box.ollama.results()[0], box.read("list.txt")]).toEqual([expect.stringContaining(LIST), `${LIST}milk\n`]);
  expect(result).toMatchObject({ exitCode: 0, changes: [{ targets: ["list.txt"], lines: { added: 1, removed: 0 } }] });
  expect(stderr).toContain("[changed] list.txt: 1 line added, 0 removed, by fs/write_file");
});

test.each([
  ["unread", inTurn(write("list.txt", "milk"))],
  ["unread, and again", inTurn(write("list.txt", "milk"), write("list.txt", "milk"))],
  ["read", inTurn(read("list.txt"), write("list.txt", "milk"))],
  ["with a placeholder", inTurn(read("list.txt"), write("list.txt", "milk\n# ... rest unchanged ...\n"))],
  ["emptied", inTurn(read("list.txt"), write("list.txt", ""))],
  ["by an edit", inTurn(edit("list.txt", "eggs\nrice", "milk"))],
])("losing most of a file is exit 6 under --yes: %s", async (_name, replies) => {
  const box = onFiles(replies);
  const { result } = await box.json(YES);
  expect([result.error?.code, result.changes, box.read("list.txt")]).toEqual(["needs_approval", [], LIST]);
});

test("in guided steps such a write is sent back once, and insisting is no approval", async () => {
  const erasing = step(write("list.txt", "milk"));
  const box = onFiles([erasing, "```\nmilk\n```", erasing, "```\nmilk\n```", FINISH, "Done."]);
  const { result, all } = await box.json(["--tool-mode", "guided", ...YES]);
  expect(all("tool_result").map(({ status }) => status)).toEqual(["error", "denied"]);
  expect([result.exitCode, box.read("list.txt")]).toEqual([6, LIST]);
});

test.each([
  ["write_file", 0],
  ["fs/write_file", 0],
  ["write_*", 6],
  ["fs/*", 6],
])("with --allow %s, losing most of a file is exit %i", async (rule, exit) => {
  const box = onFiles(inTurn(read("list.txt"), write("list.txt", "milk\n")));
  const { code } = await box.run(["--allow", rule, "start list.txt anew with milk"]);
  expect([code, box.read("list.txt")]).toEqual([exit, exit ? LIST : "milk\n"]);
});

test.each([
  [12, { head: 10 }, 10, "--yes"],
  [1501, { head: 10 }, 10, "--yes"],
  [1501, {}, 268, "--yes"],
  [1501, { head: 10 }, 10, "--allow=write_file"],
])(
  "of %i lines, a read with %j is no ground to write back %i, even twice and with %s",
  async (count, more, kept, flag) => {
    const back = write("n.txt", numbered(kept));
    const box = onFiles(inTurn(read("n.txt", more), back, back));
    box.write("n.txt", numbered(count));
    expect([(await box.run([flag, "change the port"])).code, box.read("n.txt")]).toEqual([6, numbered(count)]);
  },
);

test("small losses add up", async () => {
  const box = onFiles(inTurn(read("n.txt"), write("n.txt", numbered(6)), write("n.txt", numbered(4))));
  box.write("n.txt", numbered(10));
  expect([(await box.run(YES)).code, box.read("n.txt")]).toEqual([6, numbered(6)]);
});

test("what a hook has hidden from the model is neither shown nor written over", async () => {
  const hiding = '{ name: "hide", afterToolCall: ({ text }) => ({ text: text.replace("eggs", "****") }) }';
  const back = write("list.txt", "****\nrice\nmilk\n");
  const box = onFiles(inTurn(read("list.txt"), back, back), {}, {}, hiding);
  expect([(await box.run(YES)).code, box.read("list.txt")]).toEqual([6, LIST]);
  expect(box.ollama.texts.join()).not.toContain("eggs");
});

test.each([
  ["port=80\n", "port=8080", "port=8080\n"],
  ["b\nc\na\n", "a\nb\nc\n", "a\nb\nc\n"],
  ["\ufeffeggs\r\nrice\r\n", "eggs\nrice\nmilk", "\ufeffeggs\r\nrice\r\nmilk\r\n"],
  ["eggs\nrice\r\n", "eggs\nrice\nmilk", "eggs\nrice\r\nmilk\r\n"],
  ["eggs\nrice", "eggs\nrice\nmilk", "eggs\nrice\nmilk"],
  ["eggs\r\nrice\r\n", LIST, LIST],
])("a file of %j that is rewritten as %j holds %j", async (old, written, kept) => {
  const box = onFiles(inTurn(read("list.txt"), write("list.txt", written)));
  box.write("list.txt", old);
  expect([(await box.run(YES)).code, box.read("list.txt")]).toEqual([0, kept]);
});

test.each([
  ["latin1", write("list.txt", "caf\ufffd\nrice\nmilk\n")],
  ["latin1", edit("list.txt", "rice", "rice\nmilk")],
  ["utf16le", write("list.txt", "café\nrice\nmilk\n")],
])("a file in %s keeps its bytes", async (encoding, change) => {
  const box = onFiles(inTurn(read("list.txt"), change));
  const bytes = Buffer.from("café\nrice\n", encoding);
  box.write("list.txt", bytes);
  const { code, stderr } = await box.run(["--allow", change.function.name, ...YES]);
  expect([code, stderr, readFileSync(box.path("list.txt"))]).toEqual([6, expect.stringContaining("not UTF-8"), bytes]);
});

test.each([
  ["", "has no oldText"],
  ["beans", "is not in the file. list.txt holds:\neggs"],
  ["e", "fits in 2 places"],
])("an edit of the text %j is sent back, and nobody is asked", async (old, reason) => {
  const box = onFiles(inTurn(edit("list.txt", old, "milk")));
  expect([(await box.run(["go"])).code, box.ollama.results()[0]]).toEqual([7, expect.stringContaining(reason)]);
});

test("a write waits for the read of the same reply, unless its text was known", async () => {
  const box = onFiles([calls(read("list.txt"), write("copy.txt", "<contents>"), write("hi.txt", "hello")), "done"]);
  await box.run(["--yes", "copy it, and say hello"]);
  expect([box.exists("copy.txt"), box.exists("hi.txt")]).toEqual([false, true]);
});

test("a person sees the diff and the loss, and may allow it", async () => {
  const box = onFiles(inTurn(read("list.txt"), write("list.txt", "milk\n")));
  const terminal = box.terminal('"$AGENT" --yes "start anew"');
  await terminal.sees("Allow it?");
  expect(terminal.screen).toMatch(/\| 2 -rice\S*\s+\S*\s+\| 1 \+milk\S*\s+It would remove 2 lines of list.txt/);
  terminal.type("yes\n");
  expect([await terminal.exitCode(), box.read("list.txt")]).toEqual([0, "milk\n"]);
});

test.each(["list.txt", "new.txt"])("what someone saves to %s while the question waits is kept", async (path) => {
  const box = onFiles(inTurn(read("list.txt"), write(path, `${LIST}milk\n`)));
  const terminal = box.terminal('"$AGENT" "add milk"');
  await terminal.sees("Allow it?");
  appendFileSync(box.path(path), "tea\n");
  terminal.type("yes\n");
  expect([await terminal.exitCode(), box.read(path).endsWith("tea\n")]).toEqual([7, true]);
  expect(box.ollama.results()[1]).toMatch(/someone else.*tea/s);
});

test("a write replays, though the file has changed since", async () => {
  const box = onFiles(inTurn(write("new.txt", "a"), read("list.txt"), write("list.txt", `${LIST}milk\n`)));
  await box.run(["--record", "../run.jsonl", ...YES]);
  expect(await box.run(["replay", "../run.jsonl", "--check"])).toMatchObject({ code: 0, stdout: "Done.\n" });
});

const PUT = tool("obsidian_put_content", { inputSchema: takes("filepath", "content") });
const getting = (more) => readOnly("obsidian_get_file_contents", { inputSchema: takes("filepath"), ...more });
const putting = call(PUT.name, { filepath: "a.md", content: "milk" });
const APPENDING = tool("write_file", { inputSchema: takes("path", "content", "mode") });

test.each([
  ["is known by its arguments", [PUT, getting({ text: LIST })], putting, 6],
  ["cannot be judged with no reader", [PUT], putting, 6],
  ["cannot be judged after a failed read", [PUT, getting({ throws: "locked" })], putting, 6],
  ["makes a new note", [PUT, getting({ throws: "404 Not Found" })], putting, 0],
  ["appends", [APPENDING], call("write_file", { path: "a.md", content: "milk", mode: "append" }), 0],
])("another server's write %s", async (_name, tools, made, exit) => {
  const box = sandbox(inTurn(made)).serve(tools);
  expect([(await box.run(YES)).code, box.serverCalls().some(({ content }) => content)]).toEqual([exit, exit === 0]);
});

test.each([
  ["DELETE FROM users", "--yes", 6],
  ["DROP TABLE orders", "--allow=math/*", 6],
  ["DROP TABLE orders", "--allow=execute_sql", 0],
  ["DELETE FROM users WHERE id = 7", "--yes", 0],
])("%s with %s is exit %i", async (sql, flag, exit) => {
  const box = sandbox(inTurn(call("execute_sql", { sql }))).serve([tool("execute_sql", { inputSchema: takes("sql") })]);
  expect([(await box.run([flag, "Füge Bob hinzu"])).code, box.serverCalls().length]).toEqual([exit, exit ? 0 : 1]);
});

test("a file that the run itself has made may be replaced", async () => {
  const box = onFiles(inTurn(write("poem.txt", "a first try"), write("poem.txt", "something else")));
  expect([(await box.run(YES)).code, box.read("poem.txt")]).toEqual([0, "something else"]);
});
