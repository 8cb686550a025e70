import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { call, calls } from "../support/ollama.ts";
import { sandbox } from "../support/sandbox.ts";

function folder(...requests) {
  const box = sandbox([calls(...requests), "done"]);
  box.write("notes/a.txt", "one\r\nthe Gate code\r\n");
  box.write("notes/sub/wide.txt", Buffer.from("\ufeffgate two", "utf16le"));
  box.write("notes/blob.bin", "gate\0");
  for (const name of ["notes/.env", "notes/.git/config", "notes/id_rsa", "notes/a.pem", "outside.txt", "notes-old/x"]) {
    box.write(name, "gate SECRET");
  }
  symlinkSync(box.path("outside.txt"), box.path("notes/link.txt"));
  symlinkSync(box.dir, box.path("notes/up"));
  symlinkSync(box.path("notes/.env"), box.path("notes/alias.txt"));
  return box;
}

test("it lists, reads and searches", async () => {
  const box = folder(
    call("list_files"),
    call("read_file", { path: "a.txt" }),
    call("read_file", { path: "notes/sub/wide.txt" }),
    call("search_files", { text: "gate" }),
    call("read_file", { path: "blob.bin" }),
  );
  await box.run(["--dir", "notes", "look"]);
  expect(box.ollama.results()).toEqual([
    "a.txt\nblob.bin\nsub/",
    "one\nthe Gate code\n",
    "gate two",
    "a.txt:2: the Gate code\nsub/wide.txt:1: gate two",
    expect.stringContaining("binary"),
  ]);
});

test("there is no way out, and none to a dotfile or a key", async () => {
  const paths = [
    "../outside.txt",
    "outside.txt",
    "../notes-old/x",
    "link.txt",
    "up/outside.txt",
    ".env",
    "alias.txt",
    ".git/config",
    "id_rsa",
    "a.pem",
  ];
  const box = folder(...paths.map((path) => call("read_file", { path })), call("list_files", { path: ".." }));
  const { result, stdout } = await box.json(["--dir", "notes", "look"]);
  expect(result.calls).toEqual({ ok: 0, error: paths.length + 1, denied: 0 });
  expect(stdout).not.toContain("SECRET");
});

test("the config can ask for dotfiles", async () => {
  const box = folder(call("read_file", { path: ".env" })).configure({}, 'files({ dirs: ["notes"], hidden: true })');
  await box.run(["look"]);
  expect(box.ollama.results()).toEqual(["gate SECRET"]);
});

test.each([
  ["/", true],
  ["~", true],
  ["--root=~/.ssh", true],
  ["/mnt/c", true],
  ["/:/host", true],
  ["~/notes", false],
])("a server that is handed %s is warned of: %p", async (argument, warns) => {
  const box = sandbox();
  const { command, args } = box.server();
  const { result } = await box.configure({ mcpServers: { fs: { command, args: [...args, argument] } } }).json(["hi"]);
  expect(result.notices).toEqual(warns ? ["wide_root"] : []);
});

test("--dir on the home folder is warned of", async () => {
  const box = sandbox();
  expect((await box.run(["-q", "--dir", box.home, "hi"])).stderr).toContain("home folder");
});
