import { expect, test } from "bun:test";
import { FINISH, onFiles, step, takes } from "../support/files.ts";
import { call } from "../support/ollama.ts";
import { sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided", "--yes"];
const TABLES = [
  tool("list_tables", { text: "[{'name': 'orders'}]" }),
  tool("describe_table", { inputSchema: takes("table"), text: "[{'cid': 0, 'name': 'total'}]" }),
  tool("read_query", { description: "Run a SELECT", inputSchema: takes("query"), text: "[{'total': 9}]" }),
];

test("the model is told the files and the date, by calls that are audited, and are not in the output", async () => {
  const box = onFiles(["hello"]);
  const { stderr, all } = await box.json(["--audit", "../calls.jsonl", "hi"]);
  expect(box.ollama.requests[0].messages[0].content).toMatch(/Today is \d{4}-.*\nFiles: .*notes\/a.md.*\n\nhi$/);
  expect([stderr.includes("[tool]"), all("tool_call")]).toEqual([false, []]);
  expect(box.read("../calls.jsonl")).toContain("list_directory");
});

test("tables are described only where that needs no question, and never in a dry run", async () => {
  const box = sandbox().serve(TABLES);
  for (const flags of [[], ["--yes", "--dry-run"]]) expect((await box.run([...flags, "hi"])).code).toBe(0);
  expect(box.serverCalls()).toEqual([]);
  await box.run(["--yes", "hi"]);
  expect(box.ollama.requests.at(-1).messages[0].content).toContain("Tables: orders(total)");
});

test("a guided model sees some rows", async () => {
  const box = sandbox([FINISH, "ok"]).serve(TABLES);
  await box.run([...GUIDED, "hi"]);
  expect(box.ollama.texts[0]).toContain("orders has rows such as (9)");
});

test("a tool that is only named like a listing is not called", async () => {
  const names = ["clear_status", "reset_log", "list_and_purge_files"];
  const box = sandbox([FINISH, "ok"]).serve(names.map((name) => tool(name, { inputSchema: takes("path") })));
  expect([(await box.run([...GUIDED, "hi"])).code, box.serverCalls()]).toEqual([0, []]);
});

test("with every file named, the tools that find one are only named", async () => {
  const box = onFiles([FINISH, "ok"]);
  await box.run([...GUIDED, "what is the code?"]);
  expect(box.ollama.requests[0].messages[0].content).toMatch(/\nread_text_file: .*\nMore tools: .*list_directory/s);
});

test.each([
  ["Was steht in b.md?", ["notes/b.md"]],
  ["把list.txt排序", ["list.txt"]],
  ["what about mylist.txt and long.txt?", []],
])("for %j, a guided run first reads %j, with no request", async (prompt, paths) => {
  const box = onFiles([FINISH, "ok"]);
  box.write("long.txt", "word ".repeat(1000));
  const { all } = await box.json([...GUIDED, prompt]);
  expect([all("tool_call").map((made) => made.arguments.path), box.ollama.requests.length]).toEqual([paths, 2]);
});

test("a move onto a folder is explained, and not redirected", async () => {
  const box = onFiles([...step(call("move_file", { source: "list.txt", destination: "notes" })), "no"]);
  const { all } = await box.json([...GUIDED, "--max-steps", "2", "move the list into notes"]);
  expect([all("tool_result")[0].text, box.exists("list.txt")]).toEqual([
    expect.stringContaining("notes/list.txt"),
    true,
  ]);
});
