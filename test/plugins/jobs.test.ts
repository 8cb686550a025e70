import { expect, test } from "bun:test";
import { intentOf, ordersIn } from "../../plugins/jobs/intent.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, realServer, sandbox, tool } from "../support/sandbox.ts";

const NATIVE = ["--tool-mode", "native", "--yes"];
const write = (path, content) => call("write_file", { path, content });
const read = (path) => call("read_text_file", { path });

function onFiles(replies, config) {
  const box = sandbox(replies).configure({ mcpServers: { fs: realServer("filesystem", ".") }, ...config });
  box.write("list.txt", "eggs\nrice\n");
  box.write("notes/a.md", "a");
  return box;
}

test.each([
  ["Could you please rename a.txt to b.txt?", "change"],
  ["read a.txt and then write the total to b.txt", "change"],
  ["make a folder for my photos", "change"],
  ["What is in a.txt? Then delete it.", "change"],
  ["Remove the old entries from orders", "change"],
  ["Which orders are late?", "question"],
  ["At what mileage is the next service?", "question"],
  ["How do I delete a branch and commit that?", "question"],
  ["write a summary of notes.txt", "question"],
  ["when is it due? it's in a letter", "question"],
  ["write a commit message", "question"],
  ["draft a mail to the team", undefined],
  ["add 2 and 3", undefined],
  ["Can you book me a flight?", undefined],
  ["Lösche die Datei a.txt", undefined],
])("%j is a %p", (prompt, intent) => {
  expect(intentOf(prompt, ["orders"], false)).toBe(intent);
});

test.each([
  ["Create a folder x, then move A.txt into it", ["Create a folder x", "move A.txt into it"], "nothing"],
  ["put Ann and Bo in the table", ["put Ann and Bo in the table"], "unknown"],
  ["update the stock and tell me the total", ["update the stock"], "question"],
  ["save a.txt and mail it to Bo", ["save a.txt"], "unknown"],
  ["commit it with this message: Fix the build", ["commit it with this message: Fix the build"], "nothing"],
])("%j orders %j, and then %s", (prompt, orders, rest) => {
  expect(ordersIn(prompt)).toEqual({ orders, rest });
});

test("with material attached, a word such as file means that", () => {
  expect(intentOf("remove the duplicates from this file", [], true)).toBeUndefined();
});

test("the model is told the files and the date, by calls that are audited, and are not in the output", async () => {
  const box = onFiles(["hello"]);
  const { stderr, all } = await box.json(["--audit", "../calls.jsonl", "hi"]);
  expect(box.ollama.requests[0].messages[0].content).toMatch(
    /Today is \d{4}-.*\nFiles: list.txt, notes\/a.md.*\n\nhi$/,
  );
  expect([stderr.includes("[tool]"), all("tool_call")]).toEqual([false, []]);
  expect(box.read("../calls.jsonl")).toContain("list_directory");
});

test("tables are described only where that needs no question, and never in a dry run", async () => {
  const named = { type: "object", properties: { table: { type: "string" } }, required: ["table"] };
  const box = sandbox().serve([
    tool("list_tables", { text: "[{'name': 'orders'}]" }),
    tool("describe_table", { inputSchema: named, text: "[{'cid': 0, 'name': 'total'}]" }),
  ]);
  expect([(await box.run(["hi"])).code, (await box.run(["--yes", "--dry-run", "hi"])).code, box.serverCalls()]).toEqual(
    [0, 0, []],
  );
  await box.run(["--yes", "hi"]);
  expect(box.ollama.requests.at(-1).messages[0].content).toContain("Tables: orders(total)");
});

test("a file is read before it is overwritten", async () => {
  const box = onFiles([calls(write("list.txt", "milk\n")), calls(write("list.txt", "eggs\nrice\nmilk\n")), "done"]);
  expect((await box.run([...NATIVE, "add milk to list.txt"])).code).toBe(0);
  expect([box.ollama.results()[0], box.read("list.txt")]).toEqual([
    expect.stringContaining("eggs\nrice"),
    "eggs\nrice\nmilk\n",
  ]);
});

test("the person who approves sees a diff", async () => {
  const box = onFiles([calls(read("list.txt")), calls(write("list.txt", "eggs\nmilk\n")), "done"]);
  const terminal = box.terminal('"$AGENT" "swap rice for milk"');
  await terminal.sees("Allow it?");
  expect(terminal.screen).toMatch(/\| -rice\s+\| \+milk/);
});

test("a write waits for the read of the same reply, unless its text was known", async () => {
  const box = onFiles([calls(read("list.txt"), write("copy.txt", "<contents>"), write("hi.txt", "hello")), "done"]);
  await box.run([...NATIVE, "copy it, and say hello"]);
  expect([box.exists("copy.txt"), box.exists("hi.txt")]).toEqual([false, true]);
});

test.each([
  ["save the number 5 to n.txt", ["Done, I saved it."], "A change was asked for"],
  ["save the number 5 to n.txt", [calls(read("list.txt")), "Saved."], "A change was asked for"],
  ["what does gone.txt say?", [calls(read("gone.txt")), "Sorry."], "read_text_file failed"],
  ["how many items are there?", ["Use read_text_file to see."], "did not call it"],
  ["what is first in list.txt?", ["Bread."], "no call read it"],
])("%j with %j prints the answer, and is exit 7 even under -q", async (prompt, replies, reason) => {
  const { code, stdout, stderr } = await onFiles(replies).run([...NATIVE, "-q", prompt]);
  expect([code, stdout, stderr]).toEqual([7, `${replies.at(-1)}\n`, expect.stringContaining(reason)]);
});

test.each([
  ["write a poem", ["Roses."], [], {}],
  ["does gone.txt exist?", [calls(read("gone.txt")), "No."], [], {}],
  ["what is in the list?", [calls(read("gone.txt")), calls(read("list.txt")), "Eggs."], [], {}],
  ["save 5 to n.txt", [calls(write("n.txt", "5")), "I may not."], ["--deny", "write_file"], {}],
  ["save 5 to n.txt", ["Done."], [], { without: ["unfinished"] }],
])("%j with %j, %j and %j is exit 0", async (prompt, replies, flags, config) => {
  expect((await onFiles(replies, config).run([...NATIVE, ...flags, prompt])).code).toBe(0);
});

test("a result that the history has cut may be read again", async () => {
  const pages = ["a", "b", "c", "d", "e"].map((name) => readOnly(name, { repeat: [`${name} word `, 150] }));
  const box = sandbox([..."abcdea"].map((name) => calls(call(name))).concat("done")).serve(pages, "", {
    without: ["selection"],
  });
  const { result } = await box.json(["--num-ctx", "1800", "go"]);
  expect([result.notices.includes("history_cut"), result.notices.includes("call_repeated")]).toEqual([true, false]);
});
