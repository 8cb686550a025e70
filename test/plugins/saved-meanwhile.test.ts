// Editors, and `agent` itself, save a file by renaming a new one over it. It is there at every moment.
import { expect, test } from "bun:test";
import { openSync, rmSync } from "node:fs";
import { realPath } from "../../plugins/lib/disk/real-path.ts";
import { replaceFile } from "../../plugins/lib/disk/replace-file.ts";
import { Fence } from "../../plugins/tools/files/fence.ts";
import { examineTrust } from "../../src/config/trust.ts";
import { sandbox, until } from "../support/sandbox.ts";

const SAVING = `
const fs = require("fs");
for (const end = Date.now() + 20000; Date.now() < end; ) {
  fs.writeFileSync("draft", '{"model":"saved"}');
  fs.renameSync("draft", "f.json");
}`;

async function walked(box) {
  const fence = Fence.around([box.dir], false);
  return (await Array.fromAsync(fence.walk(box.dir), (path) => fence.display(path))).filter((name) => name !== "draft");
}

test.each([
  ["found", 2000, (box) => Fence.around([box.dir], false).locate("f.json") === box.path("f.json"), true],
  ["listed, with its neighbours", 1000, async (box) => (await walked(box)).join(), "a.txt,f.json,z.txt"],
  ["written", 100, (box) => replaceFile(box.path("f.json"), "{}"), undefined],
  ["examined for trust", 1000, async (box) => (await examineTrust(box.path("f.json"))).files.length, 1],
])("a file that another program keeps saving is always %s", async (_name, times, look, expected) => {
  const box = sandbox();
  for (const name of ["a.txt", "f.json", "z.txt"]) box.write(name, "{}");
  await using _saver = Bun.spawn([process.execPath, "--eval", SAVING], { cwd: box.dir });
  await until(() => box.read("f.json").includes("saved"), "the first save");
  const seen = new Set();
  for (let time = 0; time < times; time++) seen.add(await look(box));
  expect([...seen]).toEqual([expected]);
});

test.if(process.platform === "linux")("a file that has lost its name for good has no real path", () => {
  const path = sandbox().write("f.txt", "");
  const file = openSync(path, "r");
  rmSync(path);
  for (const gone of [path, `/dev/fd/${file}`]) expect(() => realPath(gone)).toThrow("ENOENT");
});
