import { expect, test } from "bun:test";
import { lstatSync, readdirSync, renameSync, symlinkSync, truncateSync } from "node:fs";
import { call, calls } from "../support/ollama.ts";
import { realServer, sandbox } from "../support/sandbox.ts";
import { APPROVED_SHELL, contentsIn, listed, storeOf, treeOf, undo } from "../support/undo.ts";

function withSite(...commands) {
  const box = sandbox([calls(...commands.map((command) => call("run_command", { command }))), "Done."]);
  box.configure({}, APPROVED_SHELL);
  for (const name of ["site/index.html", "site/css/a.css", "a.txt", "b.txt"]) box.write(name, `${name}\n`);
  return box;
}

const identity = (path) => [lstatSync(path).ino, lstatSync(path).mtimeMs];

test("a folder that a command has moved is moved back, with its inodes and dates", async () => {
  const box = withSite("ls", "mv site site.old");
  const paths = ["site", "site/css/a.css"].map(box.path);
  const before = paths.map(identity);
  expect((await box.run(["move it"])).stderr).toContain("To take it back: agent undo\n");
  expect(readdirSync(`${storeOf(box)}/${(await listed(box))[0].id}`)).toEqual(["journal.jsonl"]);
  expect(await undo(box)).toMatchObject({ code: 0, stderr: expect.stringContaining("site/ was moved to site.old/.") });
  expect([paths.map(identity), box.exists("site.old")]).toEqual([before, false]);
});

test.each([
  "mv a.txt t; mv b.txt a.txt; mv t b.txt",
  "mv a.txt b.txt",
  "mv site t; mkdir site; mv t site/old",
  "mv site/css . && rm -r site && mv css site",
  "rm -r site; echo x > site",
  "for f in *.txt; do echo more >> $f; done",
  "mv site ..",
  "git init -q . && git add . && git -c user.name=a -c user.email=a@b commit -qm x && git rm -qr site",
])("`%s` is undone, and so is its undo", async (command) => {
  const box = withSite(command);
  const before = treeOf(box.dir);
  await box.run(["do it"]);
  const after = treeOf(box.dir);
  const [, id] = /To take that back: agent undo (\w+)/.exec((await undo(box)).stderr);
  expect([treeOf(box.dir), Bun.deepEquals(before, after)]).toEqual([before, false]);
  expect([(await undo(box, id)).code, treeOf(box.dir)]).toEqual([0, after]);
});

test("a file too large for a copy is moved back, but its removal is declared and stops an undo", async () => {
  const box = withSite("mv big.iso site/");
  truncateSync(box.write("big.iso", ""), 2 ** 32);
  expect((await box.run(["move it"])).stderr).toMatch(/no copy is kept of \S*big.iso.*To take it back/s);
  expect([(await undo(box)).code, box.exists("big.iso")]).toEqual([0, true]);
  const other = withSite("rm big.iso");
  renameSync(box.path("big.iso"), other.path("big.iso"));
  expect((await other.run(["remove it"])).stderr).toContain("It cannot be undone");
  expect(await undo(other)).toMatchObject({
    code: 7,
    stderr: expect.stringMatching(/No copy could be kept of\s+\S*big.iso/),
  });
});

test("a file that came from a place that was not watched is not taken away", async () => {
  const box = withSite('f=$(printf "../%s" outside); mv "$f"* .');
  box.write("../outside.txt", "the only copy");
  await Bun.sleep(50);
  await box.run(["fetch it"]);
  expect([(await undo(box)).code, box.read("outside.txt")]).toEqual([7, "the only copy"]);
});

test("what an undo takes away is in the store", async () => {
  const box = withSite("mkdir new; echo made > new/n.txt");
  await box.run(["make it"]);
  await undo(box);
  expect([box.exists("new"), contentsIn(storeOf(box)).has(btoa("made\n"))]).toEqual([false, true]);
});

const quoted = ({ command, args }) => [command, ...args].map((word) => `'${word}'`).join(" ");

test.each([
  ["a link's folder", ".", call("move_file", { source: "door", destination: "moved" })],
  [
    "a name with a decomposed accent",
    ".",
    call("edit_file", { path: "caf\u00e9.txt", edits: [{ oldText: "a", newText: "b" }] }),
  ],
  [
    "a file behind sh -c",
    "exec",
    call("edit_file", { path: "index.html", edits: [{ oldText: "site", newText: "b" }] }),
  ],
  ["a file behind sh -c and cd", "cd site &&", call("move_file", { source: "index.html", destination: "b.html" })],
])("the filesystem server's change to %s is undone", async (_name, start, made) => {
  const box = withSite();
  const wrapped = `${start} ${quoted(realServer("filesystem", start === "exec" ? box.path("site") : "."))}`;
  const ollama = sandbox([calls(made), "Done."]).ollama;
  box.configure({
    mcpServers: { fs: start === "." ? realServer("filesystem", ".") : { command: "sh", args: ["-c", wrapped] } },
  });
  symlinkSync("site", box.path("door"));
  box.write("cafe\u0301.txt", "a\nz\n");
  const before = treeOf(box.dir);
  expect((await box.run(["--yes", "--host", ollama.url, "do it"])).stderr).toContain("To take it back");
  expect([(await undo(box)).code, treeOf(box.dir)]).toEqual([0, before]);
});

test("a command that fails after a change says so, and is undone", async () => {
  const box = withSite("rm a.txt; false");
  expect((await box.run(["-q", "remove it"])).stderr).toContain("has changed files");
  expect([(await undo(box)).code, box.read("a.txt")]).toEqual([0, "a.txt\n"]);
});

test("a folder whose mode was changed before it was removed gets its first one back", async () => {
  const box = withSite("chmod 700 site", "rm -r site");
  const before = treeOf(box.dir);
  await box.run(["do it"]);
  expect([(await undo(box)).code, treeOf(box.dir)]).toEqual([0, before]);
});

test("changes that show under both names of a file are undone in their order", async () => {
  const box = withSite("chmod 700 a.txt; mv site site.old", "chmod 755 a.txt");
  await box.shell("ln a.txt twin.txt");
  const before = treeOf(box.dir);
  await box.run(["do it"]);
  expect([(await undo(box)).code, treeOf(box.dir)]).toEqual([0, before]);
});
