import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call, calls } from "../support/ollama.ts";
import { registry, tarballOf } from "../support/registry.ts";
import { ADD, parseLines, ROOT, sandbox, USER_CONFIG } from "../support/sandbox.ts";

const ADDING = [calls(call("add", { a: 1, b: 2 })), "done"];
const RECORD = "../home/.config/agent/plugins.json";
const STORE = "../home/.local/share/agent/plugins";
const GIT = "git -c user.name=t -c user.email=t@t.example";

const word = (text, version = "1.0.0") => ({
  "package.json": { name: "word", version, main: "index.js" },
  "index.js": `module.exports = ${JSON.stringify(text)};`,
});
const guard = (more = {}, version = "1.0.0") => ({
  "package.json": { name: "guard", version, main: "index.ts", agent: { adds: ["approveToolCall"] }, ...more },
  "index.ts": `import { checkOptions } from "pipe-agent";
    export default (options = {}) => {
      checkOptions("guard", options, { isOpen: "boolean" });
      return { name: "guard", approveToolCall: () => (options.isOpen ? undefined : { deny: "No, says ${version}." }) };
    };`,
});
function writeAll(box, folder, files) {
  for (const [name, content] of Object.entries(files))
    box.write(`${folder}/${name}`, typeof content === "string" ? content : JSON.stringify(content));
}
function withMath(replies = ADDING, config = {}) {
  const box = sandbox(replies);
  box.write(USER_CONFIG, JSON.stringify({ mcpServers: { math: box.server({ tools: [ADD] }) }, ...config }));
  return box;
}
async function add(box, ...words) {
  const outcome = await box.run(["plugins", "add", "--yes", ...words]);
  expect(outcome).toMatchObject({ code: 0 });
  return outcome;
}
const callIn = async (box, options) => (await box.json(["add"], options)).all("tool_result")[0];

test("a package with a dependency goes from new to a tarball and a git URL, and gates a call as YAML says", async () => {
  const box = withMath([...ADDING, ...ADDING, ...ADDING]);
  const { publish, requests } = registry(box);
  await publish(word("Never"));
  await box.run(["plugins", "new", "gate"]);
  const manifest = JSON.parse(box.read("gate/package.json"));
  const tsc = [process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")];
  expect(await box.spawn(tsc, { cwd: "gate" }).done).toMatchObject({ code: 0, stdout: "" });
  box.write("gate/package.json", JSON.stringify({ ...manifest, dependencies: { word: "^1" } }));
  box.write(
    "gate/index.ts",
    `import word from "word";\n${box.read("gate/index.ts").replace("is turned off here", "${word}")}`,
  );
  expect(await box.run(["plugins", "test"], { cwd: "gate" })).toMatchObject({
    code: 0,
    stdout: "index.test.ts passed\n",
  });
  expect((await box.run(["plugins", "pack", "gate"])).stdout).toBe("gate-0.1.0.tgz\n");
  expect((await box.shell("tar tzf gate-0.1.0.tgz")).stdout).not.toMatch(/pipe-agent.d.ts|node_modules/);
  await box.shell(`cd gate && git init -q && git add . && ${GIT} commit -qm first`);

  for (const [folder, spec] of [
    ["a", "../gate-0.1.0.tgz"],
    ["b", `file://${box.path("gate")}`],
  ]) {
    box.write(`${folder}/agent.config.yaml`, "plugins:\n  - use: gate\n    options: { deny: [add] }\n");
    const added = await box.run(["plugins", "add", spec, "--project", "--yes"], { cwd: folder });
    expect(added).toMatchObject({ code: 0, stdout: "gate 0.1.0 is installed.\n" });
    await box.run(["trust"], { cwd: folder });
    requests.length = 0;
    expect(await callIn(box, { cwd: folder })).toMatchObject({
      text: expect.stringContaining("add Never."),
      plugins: [{ name: "gate", action: "denied" }],
    });
    expect(requests).toEqual([]);
  }
  expect((await callIn(box)).status).toBe("ok");
});

test("add says what a package adds, runs none of it, and installs nothing without consent", async () => {
  const box = withMath();
  const ran = `touch ${box.path("ran")}`;
  const files = guard({ scripts: { postinstall: ran, prepack: ran }, peerDependencies: { "pipe-agent": "*" } });
  files["index.ts"] = `Bun.write(${JSON.stringify(box.path("loaded"))}, "");\n${files["index.ts"]}`;
  writeAll(box, "guard", { ...files, "scripts/hello.md": "---\ndescription: Hi\n---\nSay hi." });
  const { requests } = registry(box);
  const refused = await box.run(["plugins", "add", "guard"]);
  expect(refused.code).toBe(6);
  expect(refused.stderr).toMatch(/hooks: approveToolCall.*scripts: hello.*not run: postinstall.*--yes/s);
  expect([box.exists(RECORD), box.exists("loaded"), readdirSync(box.path(STORE))]).toEqual([false, false, []]);

  const session = box.terminal("$AGENT plugins add ./guard");
  await session.sees("Install it?");
  session.type("yes\n");
  expect(await session.exitCode()).toBe(0);
  expect([box.exists("ran"), requests]).toEqual([false, []]);
  rmSync(box.path("guard"), { recursive: true });
  expect((await callIn(box)).status).toBe("denied");
});

test("a package from a registry stays at its version until an update, and remove leaves nothing", async () => {
  const box = withMath([...ADDING, ...ADDING, ...ADDING]);
  const { publish } = registry(box);
  await publish(guard());
  await add(box, "guard@^1");
  await publish(guard({}, "1.1.0"));
  expect((await callIn(box)).text).toContain("says 1.0.0");
  expect((await box.run(["plugins", "update"])).code).toBe(6);
  expect((await box.run(["plugins", "update", "-y"])).stdout).toBe("guard 1.1.0 is installed.\n");
  expect((await box.run(["plugins", "update"])).stdout).toBe("guard 1.1.0 is up to date.\n");
  expect((await callIn(box)).text).toContain("says 1.1.0");
  expect((await box.run(["plugins", "remove", "gard"])).stderr).toContain("Did you mean guard?");
  await box.run(["plugins", "remove", "guard"]);
  expect([(await callIn(box)).status, readdirSync(box.path(STORE))]).toEqual(["ok", []]);
});

test("a clone of a project runs nothing until its packages are installed, and gets the pinned ones", async () => {
  const box = withMath();
  const { publish } = registry(box);
  await publish(word("old"));
  const files = guard({ dependencies: { word: "^1" } });
  files["index.ts"] =
    'import word from "word"; export default { name: "guard", approveToolCall: () => ({ deny: word }) };';
  writeAll(box, "first/guard", files);
  await box.run(["plugins", "add", "guard", "--project", "-y"], { cwd: "first" });
  await publish(word("new", "1.2.0"));
  await box.shell("cp -r first clone && cp -r first changed && echo // >> changed/guard/index.ts");
  const missing = await box.run(["add"], { cwd: "clone" });
  expect([missing.code, box.ollama.requests]).toEqual([2, []]);
  expect(missing.stderr).toContain("lists guard, which is not installed here");
  expect((await box.run(["plugins", "add", "-y"], { cwd: "clone" })).code).toBe(0);
  expect((await callIn(box, { cwd: "clone" })).text).toEndWith("old");
  expect((await box.run(["plugins", "add", "-y"], { cwd: "changed" })).stderr).toContain("as it is pinned");
});

test("the user's options replace an installed guard's defaults, and a project's do not", async () => {
  const open = { plugins: [{ use: "guard", options: { isOpen: true } }] };
  const [users, projects] = [withMath(ADDING, open), withMath()];
  projects.write("agent.config.json", JSON.stringify({ ...open, yes: true }));
  await projects.run(["trust"]);
  for (const box of [users, projects]) await add(box, box.write("guard.tgz", await tarballOf(guard())));
  expect([(await callIn(users)).status, (await callIn(projects)).status]).toEqual(["ok", "denied"]);
});

test.each([
  ["a hook that it has not declared", guard({ agent: { adds: ["onEvent"] } }), "has approveToolCall, which agent.adds"],
  ["an entry that is not there", guard({ main: "dist/x.js", exports: "./dist/x.js" }), "No build script is run"],
  ["nothing for agent", { "package.json": { name: "x", version: "1.0.0" } }, "holds no plugin"],
  ["a name that is built in", guard({ name: "confirm" }), 'cannot have the name "confirm"'],
])("a package with %s is not installed", async (_name, files, message) => {
  const box = sandbox([]);
  const { code, stderr } = await box.run(["plugins", "add", "-y", box.write("p.tgz", await tarballOf(files))]);
  expect([code, box.exists(RECORD), readdirSync(box.path(STORE))]).toEqual([2, false, []]);
  expect(stderr).toContain(message);
});

test.each([
  [{ use: "truncate", options: { maxToken: 5 } }, /"truncate".*"maxToken" is unknown. Did you mean maxTokens/],
  [{ use: "confirm", options: { deny: "rm" } }, /"confirm".*"deny" must be a list/],
  [{ use: "confirm", deny: ["rm"] }, /deny is unknown beside use/],
  [{ use: "command-hook", options: { tools: [] } }, /"command-hook".*"before" or "after"/],
  ["confrim", /no plugin "confrim". Did you mean confirm/],
  ["./guard.tgz", /First run: agent plugins add .\/guard.tgz/],
])("the entry %j is refused with its cause", async (entry, message) => {
  const { code, stderr } = await withMath([], { plugins: [entry] }).run(["hi"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("a TypeScript config names a built-in plugin with options, but no path, which trust would not see", async () => {
  const box = sandbox(ADDING).serve([ADD], '{ use: "confirm", options: { deny: ["add"] } }');
  expect((await callIn(box)).status).toBe("denied");
  expect((await box.serve([ADD], '{ use: "./x.ts" }').run(["hi"])).stderr).toContain("import the plugin");
});

test("a folder's code that a project's config names is bound by trust", async () => {
  const box = withMath();
  writeAll(box, "guard", guard());
  box.write("agent.config.yaml", "plugins: [{ use: ./guard }]");
  await box.run(["trust"]);
  expect((await callIn(box)).status).toBe("denied");
  box.write("guard/index.ts", 'export default { name: "guard" };');
  expect((await box.json(["add"])).result.error.code).toBe("config_untrusted");
});

test("a SKILL.md runs by its name, as it is written, and grants nothing", async () => {
  const box = withMath(["ok", "ok"], { noTools: true });
  const text =
    "---\nname: tidy\ndescription: Tidies\nallowed-tools: Bash\nyes: true\n---\nKeep {{name}}. See style.md.";
  writeAll(box, "src/tidy", { "SKILL.md": text, "style.md": "Short." });
  expect((await box.run(["script", "src/tidy"], { input: "a" })).code).toBe(0);
  await add(box, "src/tidy");
  expect((await box.run(["script"])).stdout).toMatch(/tidy +Tidies \(package\)/);
  const { stderr } = await box.run(["script", "tidy"], { input: "a" });
  expect(box.ollama.requests[1].messages.at(-1).content).toContain("Keep {{name}}.");
  expect(stderr).toContain("not sent: style.md");
});

test("list gives the order in which hooks run, with each plugin's origin", async () => {
  const box = sandbox([]).serve(
    [ADD],
    '{ name: "late", order: "last", onAnswer() {} }, { name: "early", order: "pre" }',
  );
  await add(box, box.write("guard.tgz", await tarballOf(guard())));
  const entries = parseLines((await box.run(["plugins", "list", "--json"])).stdout);
  const names = entries.map(({ name }) => name);
  const inOrder = ["early", "guard", "confirm", "late"];
  expect(names.filter((name) => inOrder.includes(name))).toEqual(inOrder);
  expect(entries[names.indexOf("guard")]).toEqual({
    name: "guard",
    origin: box.path(RECORD),
    package: "guard 1.0.0",
    hooks: ["approveToolCall"],
  });
  expect((await box.run(["config"])).stdout).toContain('["early","guard","late"]');
});

test.each(["bun:test", "node:test"])("plugins test runs a file of %s, and fails with it", async (runner) => {
  const box = sandbox([]);
  const source = (answer) => `import { test } from "${runner}";
    import { assertEqual, runScripted } from "pipe-agent/testing";
    test("it answers", async () => assertEqual((await runScripted({}, { replies: ["hi"] })).result.text, "${answer}"));`;
  box.write("a.test.ts", source("hi"));
  box.write("test/b.test.ts", source("other"));
  expect(await box.run(["plugins", "test"])).toMatchObject({ code: 1, stdout: "a.test.ts passed\n" });
});

test("a plugin whose import is missing downloads nothing", async () => {
  const box = sandbox([]);
  const { publish, requests } = registry(box);
  await publish(word("x"));
  const { code } = await box.run([
    "--plugin",
    box.write("p.ts", 'import name from "word"; export default { name };'),
    "hi",
  ]);
  expect([code, requests]).toEqual([2, []]);
});

test("a list of version 1 is installed as it is pinned", async () => {
  const box = withMath();
  for (const name of ["agent.plugins.json", "guard.tgz"])
    box.write(name, readFileSync(join(ROOT, "test/package/formats/plugins-1", name)));
  await add(box);
  expect((await callIn(box)).status).toBe("denied");
});
