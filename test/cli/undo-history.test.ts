import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { takes } from "../support/files.ts";
import { call, calls, scriptedOllama } from "../support/ollama.ts";
import { sandbox, tool, until } from "../support/sandbox.ts";
import { APPROVED_SHELL, listed, rowsOf, sqliteServer, storeLargeRun, storeOf, undo } from "../support/undo.ts";

const OWN = ["--dir", ".", "--write", "--yes"];
const editing = (from, to, path = "list.txt") => call("edit_file", { path, old_text: from, new_text: to });

function withList() {
  const box = sandbox();
  box.write("list.txt", "eggs\nrice\ntea\n");
  box.write("sub/a.txt", "a\nb\nc\n");
  box.job = (replies, flags = OWN, options) =>
    box.start([...flags, "--host", scriptedOllama([...replies, "Done."]).url, "do it"], options);
  box.change = (...made) => box.job([calls(...made)]).done;
  return box;
}

test("a run that cannot be undone is listed, stops an undo, and is passed only by id", async () => {
  const box = withList();
  await box.change(editing("eggs", "milk"));
  box.serve([tool("send_mail", { inputSchema: takes("to") })]);
  const { stderr } = await box.change(call("send_mail", { to: "ann" }));
  expect([stderr.includes("It cannot be undone"), stderr.includes("To take it back")]).toEqual([true, false]);
  const [mail, older] = await listed(box);
  expect([mail, older]).toMatchObject([
    { status: "not undoable", reasons: [expect.stringContaining("math/send_mail")] },
    { status: "undoable", reasons: [] },
  ]);
  expect(await undo(box)).toMatchObject({ code: 7, stderr: expect.stringContaining(`agent undo ${older.id}`) });
  expect([(await undo(box, mail.id)).code, box.read("list.txt")]).toEqual([7, "milk\nrice\ntea\n"]);
  expect([(await undo(box, older.id)).code, box.read("list.txt")]).toEqual([0, "eggs\nrice\ntea\n"]);
});

test("a run that can be undone in part says so, and is undone by id", async () => {
  const box = withList().serve([tool("send_mail", { inputSchema: takes("to") })]);
  const { stderr } = await box.change(editing("eggs", "milk"), call("send_mail", { to: "ann" }));
  const [{ id, status }] = await listed(box);
  expect([status, stderr.includes(`only in part: agent undo ${id}`), stderr.includes("To take it back")]).toEqual([
    "partly undoable",
    true,
    false,
  ]);
  expect([(await undo(box)).code, box.read("list.txt")]).toEqual([7, "milk\nrice\ntea\n"]);
  expect(await undo(box, id)).toMatchObject({ code: 0, stderr: expect.stringContaining("This stays: math/send_mail") });
  expect([box.read("list.txt"), (await undo(box)).code]).toEqual(["eggs\nrice\ntea\n", 7]);
});

test("a call that has failed or only read is no run", async () => {
  const box = withList().serve([tool("send_mail", { throws: "no" }), tool("get_mail")]);
  await box.change(call("send_mail"), call("get_mail"));
  expect(await listed(box)).toEqual([]);
});

test.each([
  ["wal", "x.db3", "--db-path=x.db3", 0],
  ["delete", "x.db", "x.db", 20e6],
])("a database in the mode %s that another program has open is put back", async (mode, name, argument, padding) => {
  const box = withList().configure({ mcpServers: { sql: sqliteServer(argument) } });
  using open = new Database(box.path(name));
  open.run(
    `PRAGMA journal_mode = ${mode}; CREATE TABLE t(n); INSERT INTO t VALUES (1), (2); CREATE TABLE u AS SELECT zeroblob(${padding})`,
  );
  const { stderr } = await box.change(call("execute", { sql: "DELETE FROM t WHERE n = 1" }));
  expect([stderr.includes("To take it back"), rowsOf(box.path(name))]).toEqual([true, [[2, 2]]]);
  expect((await undo(box)).code).toBe(0);
  open.run("INSERT INTO t VALUES (3)");
  expect([open.query("SELECT n FROM t").values().flat(), open.query("PRAGMA integrity_check").values()]).toEqual([
    [1, 2, 3],
    [["ok"]],
  ]);
});

test("what is offered can be undone, however old or large, and a new run makes room", async () => {
  const box = withList();
  await box.change(editing("eggs", "milk"));
  const month = new Date(Date.now() - 31 * 86_400_000);
  utimesSync(join(storeOf(box), (await listed(box))[0].id), month, month);
  for (const id of ["large1", "large2", "large3"]) {
    storeLargeRun(box, id, 2 ** 30);
    await Bun.sleep(10);
  }
  expect([(await undo(box)).code, box.read("list.txt")]).toEqual([0, "eggs\nrice\ntea\n"]);
  await box.change(editing("eggs", "milk"));
  expect(await undo(box, "large1")).toMatchObject({ code: 7, stderr: expect.stringContaining("to make room") });
  expect(readdirSync(join(storeOf(box), "large3")).sort()).toEqual(["journal.jsonl", "large"]);
});

test("a kill at the question leaves no run, so a later edit by hand stays", async () => {
  const box = sandbox([calls(editing("a", "b", "a.txt"))]);
  box.write("a.txt", "a\n");
  const terminal = box.terminal(`sh -c 'echo $$ > ../pid; exec $AGENT --dir . --write "edit it"'`);
  await terminal.sees("Allow it?");
  process.kill(Number(box.read("../pid")), "SIGKILL");
  await terminal.exitCode();
  box.write("a.txt", "mine\n");
  expect([(await undo(box)).code, box.read("a.txt")]).toEqual([2, "mine\n"]);
});

test("after a kill in a call, what the call did is undone, and what came later is not", async () => {
  const box = withList().configure({}, APPROVED_SHELL);
  const running = box.job([calls(call("run_command", { command: "rm list.txt; sleep 3" }))], []);
  await until(() => !box.exists("list.txt"));
  running.child.kill("SIGKILL");
  await Bun.sleep(1600);
  box.write("sub/a.txt", "mine\n");
  const [{ id, status }] = await listed(box);
  expect([status, (await undo(box, id)).code]).toEqual(["partly undoable", 0]);
  expect([box.read("list.txt"), box.read("sub/a.txt")]).toEqual(["eggs\nrice\ntea\n", "mine\n"]);
});

test.each([
  ["another file", editing("a", "x", "sub/a.txt"), "eggs\nbeans\ntea\n"],
  ["the same file", editing("eggs", "milk"), "eggs\nrice\ntea\n"],
])("of two runs that overlap, the last to change goes first, where it began with %s", async (_name, first, left) => {
  const box = withList();
  async function meanwhile() {
    await box.change(editing("rice", "beans"));
    return calls(editing("tea", "coffee"));
  }
  await box.job([calls(first), meanwhile]).done;
  expect([(await undo(box)).code, box.read("list.txt")]).toEqual([0, left]);
  await undo(box);
  expect([box.read("list.txt"), box.read("sub/a.txt")]).toEqual(["eggs\nrice\ntea\n", "a\nb\nc\n"]);
});

test("--dry-run only shows, with secrets masked as the run masked them", async () => {
  const box = withList().configure({ mcpServers: { math: { ...sandbox().server(), env: { TEAM: "blue-heron" } } } });
  await box.change(editing("eggs", "DB_PASSWORD=swordfish\npassword: correct horse\nblue-heron"));
  const { code, stderr } = await undo(box, "--dry-run");
  expect([code, box.read("list.txt")]).toEqual([0, expect.stringContaining("swordfish")]);
  expect(stderr).toMatch(/\+DB_PASSWORD=\*\*\*\n.*\+password: \*\*\*\n.*\+\*\*\*\n/);
});

test("a run is found from a subfolder that it changed, and in its folder after a rename", async () => {
  const box = withList();
  await box.change(editing("eggs", "milk"));
  const [{ id }] = await listed(box);
  expect(await box.run(["undo", "--yes"], { cwd: "sub" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`agent undo ${id}`),
  });
  await box.change(editing("a", "x", "sub/a.txt"));
  expect([(await box.run(["undo", "--yes"], { cwd: "sub" })).code, box.read("sub/a.txt")]).toEqual([0, "a\nb\nc\n"]);
  renameSync(box.dir, box.path("../renamed"));
  expect(await box.run(["undo", "--yes", id], { cwd: "../home" })).toMatchObject({
    code: 7,
    stderr: expect.stringContaining("is gone"),
  });
  expect((await box.run(["undo", "--yes"], { cwd: "../renamed" })).code).toBe(0);
  expect([box.read("../renamed/list.txt"), box.exists(".")]).toEqual(["eggs\nrice\ntea\n", false]);
});
