import { expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { sandbox } from "../support/sandbox.ts";

function folder() {
  const box = sandbox();
  for (const name of ["in/a.txt", "in/b.txt", "in/.env", "out/secret.txt"]) box.write(name, `${name}\n`);
  symlinkSync("../out", box.path("in/door"));
  symlinkSync("../out/secret.txt", box.path("in/leak.txt"));
  symlinkSync("../out/new.txt", box.path("in/dangling.txt"));
  box.call = (tool, args) => box.run(["call", "--dir", "in", "--write", "--allow", tool, tool, JSON.stringify(args)]);
  return box;
}

test("--dir alone changes nothing, and --write needs it and asks", async () => {
  const box = folder();
  expect((await box.run(["tools", "--dir", "in"])).stdout).not.toMatch(/write_file|delete_file/);
  expect(await box.run(["--write", "hi"])).toMatchObject({ code: 2, stderr: expect.stringContaining("needs --dir") });
  expect([
    (await box.run(["call", "--dir", "in", "--write", "delete_file", "path=a.txt"])).code,
    box.exists("in/a.txt"),
  ]).toEqual([6, true]);
});

test("a file is made, edited with its mode and through a link, moved and deleted", async () => {
  const box = folder();
  expect(await box.call("write_file", { path: "new/c.sh", content: "echo 1\n" })).toMatchObject({ code: 0 });
  chmodSync(box.path("in/new/c.sh"), 0o751);
  symlinkSync("new/c.sh", box.path("in/link"));
  await box.call("edit_file", { path: "link", old_text: "1", new_text: "$&" });
  await box.call("move_file", { source: "new/c.sh", destination: "in/bin/d.sh" });
  await box.call("delete_file", { path: "a.txt" });
  expect([box.read("in/bin/d.sh"), statSync(box.path("in/bin/d.sh")).mode & 0o777]).toEqual(["echo $&\n", 0o751]);
  expect([
    lstatSync(box.path("in/link")).isSymbolicLink(),
    readdirSync(box.path("in/new")),
    box.exists("in/a.txt"),
  ]).toEqual([true, [], false]);
});

test.each([
  ...[
    "../out/secret.txt",
    "door/secret.txt",
    "door/new.txt",
    "leak.txt",
    "dangling.txt",
    ".env",
    ".git/config",
    "id_rsa",
  ].map((path) => ["write_file", { path, content: "x" }]),
  ["edit_file", { path: "leak.txt", old_text: "out", new_text: "x" }],
  ["move_file", { source: "a.txt", destination: "b.txt" }],
  ["move_file", { source: "a.txt", destination: "door/a.txt" }],
  ["move_file", { source: ".env", destination: "env.txt" }],
  ["delete_file", { path: "door/secret.txt" }],
  ["delete_file", { path: "." }],
])("%s %j is refused", async (tool, args) => {
  const box = folder();
  const listing = () => box.shell("find . -type f | sort | xargs tail").then(({ stdout }) => stdout);
  const before = await listing();
  expect((await box.call(tool, args)).code).not.toBe(0);
  expect(await listing()).toBe(before);
});
