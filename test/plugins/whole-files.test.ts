import { expect, test } from "bun:test";
import { chmodSync, chownSync, cpSync, linkSync, readdirSync, readFileSync, statSync } from "node:fs";
import * as fc from "fast-check";
import { setMetadata } from "../../plugins/lib/disk/metadata.ts";
import { changedLines, plainText, replaced } from "../../src/base/difference.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { edit } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { AGENT, realServer, sandbox, until } from "../support/sandbox.ts";
import { treeOf, undo } from "../support/undo.ts";

const OWN = ["--dir", ".", "--write", "--yes"];
const IS_ROOT = process.getuid() === 0;
const editing = (from, to, path = "f.txt") => call("edit_file", { path, old_text: from, new_text: to });
const inTurn = (...list) => [...list.map((one) => calls(one)), "Done."];
const numbered = (count, end = "\n", state = "open") =>
  Array.from({ length: count }, (_, at) => `item ${at} is ${state}${end}`).join("");
/** As setfacl stores u::rw, u:4321:rw, g::r, m::rw, o::-. */
const ACL = Buffer.from(
  "02000000" + "01000600ffffffff02000600e1100000" + "04000400ffffffff10000600ffffffff20000000ffffffff",
  "hex",
).toString("base64");

test.each([
  ["our tools", "\n", 1],
  ["our tools", "\n", 2],
  ["the filesystem server", "\n", 2],
  ["the filesystem server", "\r\n", 2],
])(
  "parallel edits of one file by %s are all kept and undone, with the line end %j, from %d processes",
  async (by, end, processes) => {
    const isOwn = by === "our tools";
    const box = sandbox([
      ({ messages }) => {
        const [, n] = /item (\d+)/.exec(messages.findLast(({ role }) => role === "user").content);
        const pair = [`item ${n} is open`, `item ${n} is done`];
        return messages.at(-1).role === "tool" ? "Done." : calls(isOwn ? editing(...pair) : edit("f.txt", ...pair));
      },
    ]).configure(isOwn ? { dir: ["."], write: true } : { mcpServers: { fs: realServer("filesystem", ".") } });
    box.write("f.txt", numbered(24, end));
    const share = 24 / processes;
    const inputOf = (part) => Array.from({ length: share }, (_, at) => `item ${part * share + at}\n`).join("");
    const runs = Array.from({ length: processes }, (_, part) =>
      box.run(["--each", "-j", "4", "--yes", "close {{line}}"], { input: inputOf(part) }),
    );
    expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(Array(processes).fill(0));
    expect(box.read("f.txt")).toBe(numbered(24, end, "done"));
    for (const _ of runs) await undo(box);
    expect(box.read("f.txt")).toBe(numbered(24, end));
  },
);

test("processes that share no state folder still take turns at a file", async () => {
  const box = sandbox();
  box.write("f.txt", numbered(12));
  const runs = Array.from({ length: 12 }, (_, n) =>
    box.run(["call", ...OWN, "edit_file", "path=f.txt", `old_text=item ${n} is open`, `new_text=item ${n} is done`], {
      env: { XDG_STATE_HOME: box.path(`../state${n}`) },
    }),
  );
  await Promise.all(runs);
  expect(box.read("f.txt")).toBe(numbered(12, "\n", "done"));
});

test("a whole file is not written over what another record has just written", async () => {
  const saving = `{ name: "other", wrapToolCall: async (call, next) => { if (call.tool === "write_file") await Bun.write("f.txt", "a\\nb\\ntheirs\\n"); return next(); } }`;
  const box = sandbox(
    inTurn(call("read_file", { path: "f.txt" }), call("write_file", { path: "f.txt", content: "a\nb\nmine\n" })),
  );
  box.configure({}, saving).write("f.txt", "a\nb\n");
  expect([(await box.run([...OWN, "add it"])).code, box.read("f.txt")]).toEqual([7, "a\nb\ntheirs\n"]);
});

test.each([false, true])(
  "an edit and its undo change only the bytes of a shared file; with a second name: %j",
  async (isLinked) => {
    const box = sandbox(inTurn(editing("item 1 is open", "item 1 is done")));
    const path = box.write("f.txt", numbered(3));
    const owner = IS_ROOT ? { uid: 1234, gid: 5678 } : {};
    expect(
      setMetadata(path, { ...owner, attributes: { "user.tag": btoa("red"), "system.posix_acl_access": ACL } }),
    ).toBe(true);
    if (isLinked) linkSync(path, box.path("twin.txt"));
    const [before, { mtimeMs }] = [treeOf(box.dir), statSync(path)];
    const withoutContent = (tree) => Object.entries(tree).map(([name, entry]) => [name, entry.replace(/\S+$/, "")]);
    await box.run([...OWN, "close it"]);
    expect([withoutContent(treeOf(box.dir)), statSync(path).nlink]).toEqual([withoutContent(before), 1 + isLinked]);
    expect(box.read(isLinked ? "twin.txt" : "f.txt")).toContain("item 1 is done");
    await undo(box);
    expect([treeOf(box.dir), statSync(path).nlink]).toEqual([before, 1 + isLinked]);
    expect(statSync(path).mtimeMs).toBeCloseTo(mtimeMs, 1);
  },
);

test.if(IS_ROOT && !!Bun.which("setpriv")).each([
  [0o644, 7],
  [0o666, 0],
])("another user's file of the mode %d gives the exit code %d, and keeps its owner", async (mode, exit) => {
  const box = sandbox();
  const path = box.write("f.txt", "a\nb\n");
  chmodSync(path, mode);
  for (const folder of [box.top, box.dir, box.home]) chownSync(folder, 4321, 4321);
  cpSync(AGENT, box.path("../agent"));
  const run = (...words) =>
    box.spawn(["setpriv", "--reuid=4321", "--regid=4321", "--clear-groups", box.path("../agent"), ...words]).done;
  expect((await run("call", ...OWN, "edit_file", "path=f.txt", "old_text=a", "new_text=x")).code).toBe(exit);
  expect([box.read("f.txt"), statSync(path).uid]).toEqual([exit ? "a\nb\n" : "x\nb\n", 0]);
  await run("undo", "--yes");
  expect([box.read("f.txt"), statSync(path).uid, readdirSync(box.dir)]).toEqual(["a\nb\n", 0, ["f.txt"]]);
});

test("a kill during a write in place leaves the file new", async () => {
  const box = sandbox();
  const rest = "some line of text\n".repeat(2e6);
  linkSync(box.write("f.txt", `first\n${rest}`), box.path("twin.txt"));
  const running = box.start(["call", ...OWN, "edit_file", "path=f.txt", "old_text=first", "new_text=the very first"]);
  while (statSync(box.path("f.txt")).size === rest.length + 6) await Bun.sleep(0);
  process.kill(-running.child.pid, "SIGKILL");
  await until(() => box.read("twin.txt") === `the very first\n${rest}`, "the new text", 100);
  expect([(await undo(box)).code, box.read("twin.txt") === `first\n${rest}`]).toEqual([0, true]);
});

const latin1 = (text) => Buffer.from(text, "latin1");

test.each([
  ["UTF-8 with a stray byte", "Gr\xc3\xbc\xc3\x9fe \xff\nx\n", "Gr\xc3\xbc\xc3\x9fe \xff\nf\xc3\xbcr\n"],
  ["ASCII with a stray byte", "it\x92s\nx\n", "it\x92s\nx\n"],
  ["Windows-1252", "Gr\xf6\xdfe\nx\n", "Gr\xf6\xdfe\nf\xfcr\n"],
])("in %s, a new accent is written in the file's encoding or refused", async (_name, before, after) => {
  const box = sandbox(inTurn(editing("x", "für")));
  box.write("f.txt", latin1(before));
  const { code } = await box.run([...OWN, "change it"]);
  expect([code, readFileSync(box.path("f.txt"))]).toEqual([before === after ? 7 : 0, latin1(after)]);
});

test.each([editing("b", "b\nc"), call("write_file", { path: "f.txt", content: "a\nb\nc" })])(
  "a file whose lines end in CR keeps them all",
  async (made) => {
    const box = sandbox(inTurn(call("read_file", { path: "f.txt" }), made));
    box.write("f.txt", "a\rb\r");
    expect([(await box.run([...OWN, "add c"])).code, box.read("f.txt")]).toEqual([0, "a\rb\rc\r"]);
  },
);

const [deleting, moving] = [
  (path) => call("delete_file", { path }),
  (source, destination) => call("move_file", { source, destination }),
];
const writing = (path) => call("write_file", { path, content: "one line\n" });

test.each([
  ["deleted and written anew", 6, deleting("f.txt"), writing("./f.txt")],
  ["deleted, and a new one moved there", 6, writing("g.txt"), deleting("f.txt"), moving("g.txt", "f.txt")],
  ["moved aside and written anew", 0, moving("f.txt", "f.bak"), writing("f.txt")],
  [
    "moved aside, written anew, and the old one deleted",
    6,
    moving("f.txt", "f.bak"),
    writing("f.txt"),
    deleting("f.bak"),
  ],
])("a long file that is %s is exit %d", async (_name, exit, ...made) => {
  const box = sandbox(inTurn(...made));
  chmodSync(box.write("f.txt", numbered(200)), 0o444);
  expect((await box.run([...OWN, "--record", "../run.jsonl", "do it"])).code).toBe(exit);
  expect((await box.run(["replay", "../run.jsonl"])).stderr).not.toContain("differs");
});

test.each([
  [[], 0, "- buy oil\n"],
  [["undo"], 6, "- buy oil\n- oil the garden gate today\n"],
])("without %j, taking the longer of two lines off a list is exit %d", async (without, exit, left) => {
  const box = sandbox(inTurn(editing("- oil the garden gate today\n", ""))).configure({ without });
  box.write("f.txt", "- buy oil\n- oil the garden gate today\n");
  expect([(await box.run([...OWN, "--record", "../run.jsonl", "take it off"])).code, box.read("f.txt")]).toEqual([
    exit,
    left,
  ]);
  expect((await box.run(["replay", "../run.jsonl"])).stderr).not.toContain("differs");
});

const texts = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(""));

test("the changed lines are whole, and with the rest they make up both texts", () => {
  const text = texts("a", "b", "\n", "\n");
  const property = fc.property(text, text, fc.nat(2), (a, b, margin) => {
    const { before, after, head, tail } = changedLines(a, b, margin);
    const [start, end] = [a.slice(0, head), a.slice(a.length - tail)];
    expect([start + before + end, start + after + end]).toEqual([a, b]);
    expect([start, ...(end ? [start + before, start + after] : [])].every((part) => /^$|\n$/.test(part))).toBe(true);
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

test("a replacement keeps the bytes of the lines around it", () => {
  const lines = texts("a\n", "b\r\n", "\n", "\r\n");
  const property = fc.property(fc.constantFrom("", "\ufeff"), lines, lines, (mark, above, below) => {
    const { text } = replaced(`${mark}${above}X\r\n${below}`, "X", "Y\nZ");
    expect([text, plainText(text).includes("\r")]).toEqual([`${mark}${above}Y\r\nZ\r\n${below}`, false]);
  });
  fc.assert(property, SEEDED);
});
