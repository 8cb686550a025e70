import { expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { edit, onFiles, write } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { parseLines, sandbox } from "../support/sandbox.ts";
import { storeOf, treeOf, undo } from "../support/undo.ts";

const adding = (word) => calls(edit("list.txt", "rice", `rice\n${word}`));

test("each undo goes one run further back, and can itself be taken back", async () => {
  const box = onFiles([
    adding("milk"),
    "Done.",
    calls(write("notes/c.md", "new"), call("move_file", { source: "notes", destination: "old" })),
    "Done.",
  ]);
  const first = treeOf(box.dir);
  expect((await box.run(["--yes", "add milk"])).stderr).toContain(
    "To take it back: agent undo\n  1  eggs\n  2  rice\n  3 +milk",
  );
  const second = treeOf(box.dir);
  await box.run(["--yes", "tidy up"]);
  expect((await undo(box)).stderr).toContain("notes/ was moved to old/.");
  expect(treeOf(box.dir)).toEqual(second);
  const [, id] = /agent undo (\w+)/.exec((await undo(box)).stderr);
  expect([treeOf(box.dir), (await undo(box)).code]).toEqual([first, 2]);
  await undo(box, id);
  expect(treeOf(box.dir)).toEqual(second);
  const listed = parseLines((await box.run(["undo", "--list", "--json"])).stdout).filter(({ undoes }) => !undoes);
  expect(listed.map(({ prompt, isUndone }) => [prompt, isUndone])).toEqual([
    ["tidy up", true],
    ["add milk", false],
  ]);
});

test("an undo asks, shows the diff in colour, and is not made with nobody there or from another folder", async () => {
  const box = onFiles([adding("milk"), "Done."]);
  await box.run(["--yes", "add milk"]);
  expect([(await box.run(["undo"])).code, (await box.run(["undo", "--yes"], { cwd: "notes" })).code]).toEqual([6, 2]);
  for (const [answer, text] of [
    ["no", "eggs\nrice\nmilk\n"],
    ["yes", "eggs\nrice\n"],
  ]) {
    const terminal = box.terminal("$AGENT undo");
    await terminal.sees("Undo it?");
    terminal.type(`${answer}\n`);
    expect([await terminal.exitCode(), terminal.screen.includes("\x1b[32m3 +milk"), box.read("list.txt")]).toEqual([
      0,
      true,
      text,
    ]);
  }
});

test("in a chat it is /undo", async () => {
  const box = onFiles([adding("milk"), "Done."]);
  const terminal = box.terminal("$AGENT chat --yes 'add milk'");
  await terminal.sees("[context]");
  await terminal.sees("> ");
  terminal.type("/undo\r");
  await terminal.sees("Undo it?");
  terminal.type("yes\r");
  await terminal.sees("is undone");
  expect(box.read("list.txt")).toBe("eggs\nrice\n");
});

test("a file that has changed since is named, and nothing is undone; nor is it with a damaged copy", async () => {
  const box = onFiles([adding("milk"), calls(write("new.txt", "x")), "Done."]);
  const { result } = await box.json(["--yes", "add milk"]);
  box.write("new.txt", "mine");
  const changed = treeOf(box.dir);
  expect(await undo(box)).toMatchObject({ code: 7, stderr: expect.stringContaining("new.txt has changed") });
  expect(treeOf(box.dir)).toEqual(changed);
  box.write("new.txt", "x");
  const folder = join(storeOf(box), result.changes[0].undo);
  for (const name of readdirSync(folder)) if (name !== "journal.jsonl") rmSync(join(folder, name));
  expect([(await undo(box)).code, box.exists("new.txt")]).toEqual([2, true]);
});

test("what someone saved while the question waited is not the run's change", async () => {
  const box = sandbox([calls(call("delete_file", { path: "a.txt" })), "Done."]);
  box.write("a.txt", "old\n");
  const terminal = box.terminal("$AGENT --dir . --write 'delete it'");
  await terminal.sees("Allow it?");
  box.write("a.txt", "newer\n");
  terminal.type("yes\n");
  await terminal.exitCode();
  await undo(box);
  expect(box.read("a.txt")).toBe("newer\n");
});

test("the files that a command names are kept, and only those that it changed stay in the store", async () => {
  const box = sandbox([calls(call("run_command", { command: "cat b.txt > a.txt; cp b.txt 'c d.txt'" })), "Done."]);
  box.write("a.txt", "a\n");
  box.write("b.txt", "b\n");
  const before = treeOf(box.dir);
  const terminal = box.terminal("$AGENT --plugin shell 'copy it'");
  await terminal.sees("Allow it?");
  terminal.type("yes\n");
  await terminal.exitCode();
  const [folder] = readdirSync(storeOf(box)).map((id) => join(storeOf(box), id));
  expect([
    box.read("c d.txt"),
    statSync(folder).mode & 0o777,
    readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777),
  ]).toEqual(["b\n", 0o700, [0o600, 0o600]]);
  await undo(box);
  expect(treeOf(box.dir)).toEqual(before);
});

test("a run that changes nothing stores nothing, and an old run is removed", async () => {
  const box = onFiles(["Hi.", adding("milk"), "No.", adding("milk"), "Done.", adding("tea"), "Done."]);
  await box.run(["hi"]);
  expect(existsSync(storeOf(box))).toBe(false);
  await box.run(["add milk"]);
  expect(readdirSync(storeOf(box))).toEqual([]);
  await box.run(["--yes", "add milk"]);
  const [old] = readdirSync(storeOf(box));
  utimesSync(join(storeOf(box), old), new Date(2020, 0), new Date(2020, 0));
  await box.run(["--yes", "add tea"]);
  expect(readdirSync(storeOf(box))).toEqual([expect.not.stringMatching(old)]);
});

test("a change of which no copy can be kept needs a person", async () => {
  const box = onFiles([adding("milk"), "Done."]);
  const outcome = await box.run(["--yes", "add milk"], { env: { XDG_STATE_HOME: box.write("../full", "") } });
  expect([outcome, box.read("list.txt")]).toMatchObject([
    { code: 6, stderr: expect.stringContaining("No copy can be kept") },
    "eggs\nrice\n",
  ]);
});

test("a store of version 2 is undone", async () => {
  const box = sandbox();
  cpSync(join(import.meta.dir, "../package/formats/undo-2"), storeOf(box), { recursive: true });
  const journal = Bun.file(join(storeOf(box), "7c41e9b0/journal.jsonl"));
  await Bun.write(journal, (await journal.text()).replaceAll("/project", box.dir));
  await box.shell("umask 022; printf 'eggs\\nmilk\\n' > list.txt; echo kept > new.txt");
  expect((await undo(box)).code).toBe(0);
  expect([box.read("list.txt"), box.read("old.txt"), box.exists("new.txt")]).toEqual(["eggs\n", "kept\n", false]);
});

test("a store of version 1 is undone", async () => {
  const box = sandbox();
  cpSync(join(import.meta.dir, "../package/formats/undo-1"), storeOf(box), { recursive: true });
  const journal = Bun.file(join(storeOf(box), "5d1f0c2a/journal.jsonl"));
  await Bun.write(journal, (await journal.text()).replaceAll("/project", box.dir));
  await box.shell("umask 022; printf 'eggs\\nmilk\\n' > list.txt");
  expect([(await undo(box)).code, box.read("list.txt")]).toEqual([0, "eggs\n"]);
});
