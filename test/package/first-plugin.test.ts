import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { read } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { ROOT, realServer, sandbox } from "../support/sandbox.ts";

const page = readFileSync(join(ROOT, "docs/first-plugin.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);
const [plugin, itsTest, config] = blocks("ts");

async function followed(replies) {
  const box = sandbox(replies);
  await box.shell(`agent() { "$AGENT" "$@"; }\n${blocks("sh")[0]}`);
  box.write("private-paths.ts", plugin);
  box.write("private-paths.test.ts", itsTest);
  return box;
}

test("the page's plugin passes its test and the type checker, with the package installed or not", async () => {
  const box = await followed();
  const check = () => box.spawn([process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")]).done;
  expect(await box.run(["plugins", "test"])).toEqual({ code: 0, stdout: "private-paths.test.ts passed\n", stderr: "" });
  expect(await check()).toMatchObject({ code: 0, stdout: "" });
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/pipe-agent"));
  expect(await check()).toMatchObject({ code: 0, stdout: "" });
  box.write("private-paths.test.ts", itsTest.replace('paths: ["notes/diary"]', "paths: [], exept: []"));
  expect([(await check()).stdout, await box.run(["plugins", "test"])]).toMatchObject([
    expect.stringContaining("exept"),
    { code: 1, stderr: expect.stringContaining("denied") },
  ]);
}, 60_000);

test("its guard holds for a server's tools, through a link and among several paths", async () => {
  const several = call("read_multiple_files", { paths: ["todo.txt", "diary/may.txt"] });
  const box = await followed([
    calls(read("todo.txt"), read("link.txt"), several, call("search_files", { path: ".", pattern: "may" })),
    "ok",
  ]);
  symlinkSync("diary/may.txt", box.path("notes/link.txt"));
  box.write(
    "agent.config.ts",
    config.replace('dir: ["notes"]', `mcpServers: { fs: ${JSON.stringify(realServer("filesystem", "notes"))} }`),
  );
  await box.run(["trust"]);
  const { all } = await box.json(["read all"]);
  expect([
    all("tool_result")
      .map(({ status }) => status)
      .sort(),
    box.ollama.texts.join().includes("secret"),
  ]).toEqual([["denied", "denied", "denied", "ok"], false]);
});

test("errors name the plugin's file: when it has changed, and when it lacks its options", async () => {
  const box = await followed();
  box.write("agent.config.ts", config);
  await box.run(["trust"]);
  box.write("private-paths.ts", `${plugin}\n`);
  expect((await box.run(["hi"])).stderr).toMatch(/^\[error\] \S+private-paths\.ts, which .* has changed/);
  expect(await box.run(["--no-config", "--plugin", "private-paths.ts", "hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/private-paths\.ts: .*no options/s),
  });
});
