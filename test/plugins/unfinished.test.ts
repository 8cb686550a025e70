import { expect, test } from "bun:test";
import { edit, onFiles, read, takes, write } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox, tool } from "../support/sandbox.ts";

const LARGE = { models: { tiny: { weights: 8e9 } } };
const move = (source, destination) => call("move_file", { source, destination });
const inTurn = (list) => [...list.map((one) => calls(one)), "Done."];

test.each([
  "Make a table of the planets",
  "Write a hello world server in Node.js",
  "What is the difference between merge and commit?",
  "Update me on the news at example.com",
  "Create a regex for dates, as list.txt might have them",
])("a larger model's answer to %j is exit 0, after one question", async (prompt) => {
  const box = onFiles(["Here it is. To keep it, I could use write_file.", '{"answered":true}'], {
    ...LARGE,
    task: "writing",
  });
  const { result } = await box.json([prompt]);
  const { requests, questions } = box.ollama;
  const answers = requests.filter(({ format }) => !format);
  expect([result.exitCode, result.changes, answers.length, questions.length]).toEqual([0, [], 1, 1]);
});

test.each([
  ["was denied", [write("n.txt", "5")], ["--deny", "write_file"]],
  ["changed nothing", [edit("list.txt", "rice", "milk", { dryRun: true })], []],
  ["failed", [move("gone.txt", "a.txt"), move("list.txt", "b.txt")], []],
  ["was held back", [edit("list.txt", "beans", "milk")], []],
])("a change that %s is exit 7, with the answer printed, even under -q", async (fate, made, flags) => {
  const outcome = await onFiles(inTurn(made)).run(["--yes", "-q", ...flags, "tu es"]);
  expect(outcome).toMatchObject({ code: 7, stdout: "Done.\n", stderr: expect.stringContaining(fate) });
});

test.each([
  ["a read fails", [read("gone.txt")], {}],
  [
    "a dry run is followed up",
    [edit("list.txt", "rice", "milk", { dryRun: true }), edit("list.txt", "rice", "milk")],
    {},
  ],
  ["a failed move is mended", [move("list.txt", "notes"), move("list.txt", "notes/list.txt")], {}],
  [
    "another tool makes the change",
    [write("list.txt", "eggs\nmilk"), edit("list.txt", "rice", "milk")],
    { deny: ["write_file"] },
  ],
  ["the judging is off", [move("gone.txt", "a.txt")], { without: ["unfinished"] }],
])("it is exit 0 where %s", async (_name, made, config) => {
  const box = onFiles(inTurn(made), {}, config);
  expect([(await box.run(["--yes", "go"])).code, box.ollama.requests.length]).toEqual([0, made.length + 1]);
});

test("a person's own no is exit 0, and stderr says that nothing changed", async () => {
  const terminal = onFiles(inTurn([write("n.txt", "5")])).terminal('"$AGENT" "save 5 to n.txt"');
  await terminal.sees("Allow it?");
  terminal.type("no\n");
  expect([await terminal.exitCode(), terminal.screen]).toEqual([0, expect.stringContaining("Nothing was changed.")]);
});

test.each([
  ["SELECT * FROM a", "3 rows", 0, []],
  [
    "DELETE FROM a WHERE b = 1",
    'ERROR:  relation "a" does not exist\nLINE 1: DELETE FROM a\n                    ^',
    7,
    [],
  ],
  [
    "DELETE FROM a WHERE b = 1",
    'delete on "a" violates a constraint\nDETAIL:  Key (b)=(1) is still referenced.',
    7,
    [],
  ],
  ["DELETE FROM a WHERE b = 1", "[{'affected_rows': 0}]", 7, []],
  ["DELETE FROM a WHERE b = 1", "DELETE 3", 0, [{ targets: ["a"], verb: "DELETE", rows: 3, isCertain: true }]],
])("%s that gives %j is exit %i", async (sql, text, exitCode, changes) => {
  const box = sandbox(inTurn([call("execute_sql", { sql })])).serve([
    tool("execute_sql", { inputSchema: takes("sql"), text }),
  ]);
  expect((await box.json(["--yes", "delete them"])).result).toMatchObject({ exitCode, changes });
});

test("a tool of which nothing is known may have changed something, and the run says so", async () => {
  const box = sandbox(inTurn([call("ring_bell")])).serve([tool("ring_bell")]);
  expect((await box.run(["--yes", "go"])).stderr).toContain("[changed] Perhaps by math/ring_bell {}");
});

test("a plugin reads the records", async () => {
  const telling = `{ name: "tell", onAnswer: (_draft, ctx) => ctx.notice(JSON.stringify(ctx.calls.filter((call) => !call.caller))) }`;
  const made = [read("list.txt"), move("list.txt", "a.txt"), call("nothing")];
  const { all } = await onFiles(inTurn(made), {}, { deny: ["move_file"] }, telling).json(["go"]);
  expect(JSON.parse(all("notice").find(({ code }) => code === "plugin").message)).toMatchObject([
    { tool: "read_text_file", effect: "read", status: "ok", targets: ["list.txt"], text: "eggs\nrice\n", step: 1 },
    { effect: "change", status: "denied", held: "forbidden", targets: ["list.txt", "a.txt"] },
    { effect: "unknown", status: "error", held: "invalid" },
  ]);
});

test("the same click runs again once something was seen in between", async () => {
  const click = call("click", { ref: "e7" });
  const box = sandbox(inTurn([click, call("snapshot"), click, call("snapshot"), click])).serve([
    tool("click"),
    readOnly("snapshot"),
  ]);
  expect((await box.json(["--yes", "go on"])).result).toMatchObject({ exitCode: 0, calls: { ok: 5 } });
});

test("a result that the history has cut may be read again", async () => {
  const pages = ["a", "b", "c", "d", "e"].map((name) => readOnly(name, { repeat: [`${name} word `, 150] }));
  const box = sandbox(inTurn([..."abcdea"].map((name) => call(name)))).serve(pages, "", { without: ["selection"] });
  const { result } = await box.json(["--num-ctx", "1800", "go"]);
  expect([result.notices.includes("history_cut"), result.notices.includes("call_repeated")]).toEqual([true, false]);
});

test.each([
  [takes("url"), { url: "example.com" }, {}, 6],
  [takes("path"), { path: "https://example.com/?a=secret" }, {}, 6],
  [takes("url"), { url: "example.com" }, { openWorldHint: false }, 0],
  [takes("path"), { path: "a.txt" }, {}, 0],
])(
  "a read-only tool of %j, given %j with %j, is exit %i with nobody to ask",
  async (inputSchema, args, hints, exit) => {
    const box = sandbox(inTurn([call("get", args)])).serve([
      tool("get", { inputSchema, annotations: { readOnlyHint: true, ...hints } }),
    ]);
    expect([(await box.run(["go"])).code, box.serverCalls().length]).toEqual([exit, exit ? 0 : 1]);
  },
);
