import { expect, test } from "bun:test";
import { FINISH, onFiles, step, takes } from "../support/files.ts";
import { call, found, promptOf } from "../support/ollama.ts";
import { readOnly, sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided", "--yes"];
const TABLES = [
  tool("list_tables", { text: "[{'name': 'orders'}]" }),
  tool("describe_table", { inputSchema: takes("table"), text: "[{'cid': 0, 'name': 'total'}]" }),
  tool("read_query", { description: "Run a SELECT", inputSchema: takes("query"), text: "[{'total': 9}]" }),
];

test("the model is told the files and the date, by calls that are audited, and are not in the output", async () => {
  const box = onFiles(["hello"]);
  const { stderr, all } = await box.json(["--audit", "../calls.jsonl", "hi"]);
  expect(promptOf(box.ollama.requests[0])).toMatch(/Today is \d{4}-.*\nFiles: .*notes\/a.md.*\n\nhi$/);
  expect([stderr.includes("[tool]"), all("tool_call")]).toEqual([false, []]);
  expect(box.read("../calls.jsonl")).toContain("list_directory");
});

test("tables are described only where that needs no question, and never in a dry run", async () => {
  const box = sandbox().serve(TABLES);
  for (const flags of [[], ["--yes", "--dry-run"]]) expect((await box.run([...flags, "hi"])).code).toBe(0);
  expect(box.serverCalls()).toEqual([]);
  await box.run(["--yes", "hi"]);
  expect(promptOf(box.ollama.requests.at(-1))).toContain("Tables: orders(total)");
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
  expect(box.ollama.requests[0].messages[0].content).toMatch(/\nread_text_file\(.*\nMore tools: .*list_directory/s);
});

const shownTo = (box) =>
  [...box.ollama.texts[0].matchAll(/([\w./]+) \(already read\)/g)].map(([, path]) =>
    path.replace(/^n(?=notes|list|deep)/, ""),
  );

test.each([
  ["guided", "Was steht in b.md?", ["notes/b.md"]],
  ["guided", "把list.txt排序", ["list.txt"]],
  ["guided", "what about mylist.txt and long.txt?", []],
  ["guided", "what is in far.md?", ["deep/er/still/far.md"]],
  ["native", "what is in list.txt?", ["list.txt"]],
  ["native", "¿qué hay en notes?", ["notes/a.md", "notes/b.md"]],
  ["native", "what is the code?", []],
])("in %s steps, for %j the model is first shown %j", async (mode, prompt, paths) => {
  const box = onFiles([FINISH, "ok"]);
  box.write("long.txt", "word ".repeat(1000));
  box.write("deep/er/still/far.md", "far");
  await box.run(["--tool-mode", mode, prompt]);
  expect(shownTo(box)).toEqual(paths);
});

test("a question is also shown the files that a named one names", async () => {
  const box = onFiles([found("77")], { task: "read" });
  await box.run([...GUIDED, "start from a.md"]);
  expect(shownTo(box)).toEqual(["notes/a.md", "notes/b.md"]);
});

test("a small folder is read whole, but for its keys and what would need a person", async () => {
  const guard = `{ name: "guard", approveToolCall: (call) => (/list.txt|config/.test(call.arguments.path) ? { ask: "private" } : undefined) }`;
  const box = onFiles([found("77")], { task: "read" }, {}, guard);
  box.write("prod.env", "KEY=hunter2");
  expect([(await box.run([...GUIDED, "what is the code?"])).code, shownTo(box)]).toEqual([
    0,
    ["notes/a.md", "notes/b.md"],
  ]);
});

test("a large folder is searched, and the run says so", async () => {
  const box = sandbox([found("4471")], { task: "read" });
  for (let at = 0; at < 60; at++)
    box.write(`d/w/${at}.md`, at === 41 ? "The shed opens with 4471." : `Rain ${at}. `.repeat(20));
  const { result } = await box.json([...GUIDED, "--dir", "d", "shed combination?"]);
  expect([result.text, result.notices, box.ollama.texts[0].includes("Rain")]).toEqual(["4471", ["read_first"], false]);
});

test("piped input, or a prompt that needs no tool, has no folder read for it", async () => {
  const piped = onFiles([FINISH, "ok"]);
  await piped.run([...GUIDED, "summarize"], { input: "text" });
  const general = onFiles(["Paris", '{"answered":true}'], { task: "general" });
  await general.run([...GUIDED, "--audit", "../calls.jsonl", "Capital of France?"]);
  expect([shownTo(piped), general.read("../calls.jsonl").includes("read_")]).toEqual([[], false]);
});

test("the rows with the prompt's words are those that are shown", async () => {
  const rows = Array.from({ length: 50 }, (_, at) => `{'item': '${at === 40 ? "Éclair" : `bun ${at}`}'}`);
  const box = sandbox([FINISH, "ok"]).serve([...TABLES.slice(0, 2), { ...TABLES[2], text: `[${rows.join(", ")}]` }]);
  await box.run([...GUIDED, "eclairs cost 3 now"]);
  expect(box.ollama.texts[0]).toContain("rows such as ('Éclair'), ('bun 0'), ('bun 1')\\n");
});

test("a repository's branches are told, its state after a change, and how to get a branch that is not there", async () => {
  const inRepo = (...keys) => ({ inputSchema: takes("repo_path", ...keys) });
  const switching = step(call("git_checkout", { branch_name: "new" }));
  const box = sandbox([switching, step(call("git_create_branch", { branch_name: "new" })), FINISH, "ok"]).serve([
    readOnly("git_status", { ...inRepo(), text: "On branch main" }),
    readOnly("git_branch", { ...inRepo("branch_type"), text: "* main\n  old" }),
    tool("git_checkout", { ...inRepo("branch_name"), throws: "no such ref" }),
    tool("git_create_branch", { ...inRepo("branch_name"), text: "Made." }),
  ]);
  await box.run([...GUIDED, "go to a new one"]);
  expect(box.ollama.texts[2]).toMatch(/Branches: main, old.*make it with git_create_branch.*Made\.\\nOn branch main/);
});

test("a move onto a folder is explained, and not redirected", async () => {
  const box = onFiles([step(call("move_file", { source: "list.txt", destination: "notes" })), "no"]);
  const { all } = await box.json([...GUIDED, "--max-steps", "2", "move the list into notes"]);
  expect([all("tool_result")[0].text, box.exists("list.txt")]).toEqual([
    expect.stringContaining("notes/list.txt"),
    true,
  ]);
});

test("any server's declared reads that take no arguments are shown, and no other tool is called", async () => {
  const inputSchema = { type: "object", properties: {} };
  const box = sandbox().serve([
    readOnly("read_graph", { inputSchema, text: '{ "people": ["Priya"] }' }),
    readOnly("browse", { inputSchema, annotations: { readOnlyHint: true, openWorldHint: true } }),
    readOnly("wait", { inputSchema: { type: "object", properties: { seconds: { type: "number" } } } }),
    { name: "get_all", description: "", inputSchema },
  ]);
  await box.run(["--yes", "hi"]);
  expect(promptOf(box.ollama.requests[0])).toContain('read_graph gives:\n{"people":["Priya"]}');
  expect(box.serverCalls()).toHaveLength(1);
  await box.run(["--deny", "read_graph", "hi"]);
  expect(box.serverCalls()).toHaveLength(1);
});

test("a server's state is cut to a budget, which the model and the user are told", async () => {
  const box = sandbox().serve([
    readOnly("dump", { inputSchema: { type: "object", properties: {} }, repeat: ["word ", 9000] }),
  ]);
  const { result } = await box.json(["hi"]);
  expect(promptOf(box.ollama.requests[0])).toMatch(/^.{1000,9000}There is more/s);
  expect(result.notices).toContain("read_first");
});
