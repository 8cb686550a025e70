import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import * as fc from "fast-check";
import { parseJsonWithComments } from "../../src/config/data-file.ts";
import { ConfigText } from "../../src/config/edit-file.ts";
import { takes } from "../support/files.ts";
import { httpServer } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { parseLines, RISKY_ADD, realServer, sandbox, tool, USER_CONFIG } from "../support/sandbox.ts";

const wordsOf = ({ command, args }) => ["--", command, ...args];
const add = (box, name, script, ...flags) => box.run(["mcp", "add", name, ...flags, ...wordsOf(box.server(script))]);
const listed = async (box) => parseLines((await box.run(["mcp", "list", "--json"])).stdout).map(({ name }) => name);
const ADDING = [calls(call("add", { a: 1, b: 2 })), "3"];

test("a server is tried, described, written to a private file, used, listed and removed", async () => {
  const box = sandbox(ADDING);
  expect(await add(box, "math", {}, "--env", "API_KEY=hunter2hunter2")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/math\/add +\(runs unasked.*Added math to/s),
  });
  expect(statSync(box.path(USER_CONFIG)).mode & 0o777).toBe(0o600);
  expect(await box.run(["1+2?"])).toMatchObject({ code: 0, stdout: "3\n" });
  expect((await box.run(["mcp", "list"])).stdout).toMatch(/^math .*config.yaml\)\n$/);
  expect(await add(box, "math")).toMatchObject({ code: 2, stderr: expect.stringContaining("has a server named math") });
  expect([(await box.run(["mcp", "remove", "math"])).code, await listed(box)]).toEqual([0, []]);
  expect((await box.run(["mcp", "remove", "math"])).code).toBe(2);
});

test("a server that does not start is not added", async () => {
  const box = sandbox();
  expect(await add(box, "math", { exit: 1, stderr: "no licence" })).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/no licence.*Nothing was added/s),
  });
  expect(box.exists(USER_CONFIG)).toBe(false);
});

test("a URL is added with its headers, whose variables stay variables", async () => {
  const box = sandbox();
  const { url } = httpServer(
    ({ headers }) => headers.get("authorization") !== "Bearer t0ken" && new Response(null, { status: 403 }),
  );
  const { code } = await box.run(["mcp", "add", "far", url, "--header", "Authorization: Bearer ${TOKEN}"], {
    env: { TOKEN: "t0ken" },
  });
  expect([code, box.read(USER_CONFIG)]).toEqual([
    0,
    `mcpServers:\n  far:\n    url: ${url}\n    headers:\n      Authorization: Bearer \${TOKEN}\n`,
  ]);
  expect((await box.run(["call", "add", "a=1", "b=2"], { env: { TOKEN: "t0ken" } })).code).toBe(0);
});

test("a relative path keeps its meaning from any folder", async () => {
  const box = sandbox();
  box.write("notes/a.txt", "here");
  box.write("other/notes/a.txt", "there");
  await box.run(["mcp", "add", "fs", ...wordsOf(realServer("filesystem", "notes"))]);
  expect((await box.run(["call", "read_text_file", "path=a.txt"], { cwd: "other" })).stdout).toBe("here\n");
});

test.each([
  ["a whole config", (entry) => `// from the README\n{ "mcpServers": { "math": ${entry}, } }`, []],
  ["an editor's config", (entry) => `\ufeff{ "mcp": { "servers": { "math": ${entry} } } }`, []],
  ["one line of a table", (entry) => `"math": ${entry},`, []],
  ["one entry", (entry) => entry, ["math"]],
  ["a server under another name", (entry) => `{ "servers": { "theirs": ${entry} } }`, ["math"]],
])("the JSON of a README may be %s", async (_what, wrap, name) => {
  const box = sandbox();
  const input = wrap(JSON.stringify({ type: "stdio", ...box.server() }));
  expect([(await box.run(["mcp", "add", ...name], { input })).code, await listed(box)]).toEqual([0, ["math"]]);
  await box.run(["mcp", "rm", "math"]);
  expect([(await box.run(["mcp", "add", ...name, input])).code, await listed(box)]).toEqual([0, ["math"]]);
});

test.each([
  [["add"], "Use agent mcp add NAME"],
  [["add", "x", "npx", "-y", "pkg"], "Use agent mcp add NAME -- COMMAND"],
  [["add", "a/b", "--", "true"], "A server's name"],
  [["add", '{"command": "true"}'], "does not name its server"],
  [["add", '{"a": {"command": }}'], "The JSON:1"],
  [["add", "x", "--env", "KEY", "--", "true"], "NAME=VALUE"],
  [["is", "what?"], "goes after -p"],
])("agent mcp %j is refused", async (words, message) => {
  expect(await sandbox().run(["mcp", ...words])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test.each([
  [
    "config.yaml",
    "# mine\r\nmodel: tiny # small\r\nmcpServers:\r\n  # the old one\r\n  old:\r\n    command: old # keep\r\n",
  ],
  [
    "config.json",
    '{\n\t// mine\n\t"mcpServers": {\n\t\t// the old one\n\t\t"old": {\n\t\t\t"command": "old"\n\t\t} // keep\n\t}\n}\n',
  ],
])("%s keeps its comments and line ends", async (name, text) => {
  const box = sandbox();
  const path = USER_CONFIG.replace("config.yaml", name);
  box.write(path, text);
  await add(box, "math");
  expect((await listed(box)).sort()).toEqual(["math", "old"]);
  await box.run(["mcp", "remove", "math"]);
  expect(box.read(path)).toBe(text);
});

test.each([
  "",
  "# only a comment\n",
  "mcpServers: {} # none yet\n",
  "mcpServers:\n  # old: { command: x }\nmodel: a\n",
])("a server can be added to the YAML %j", async (text) => {
  const edited = await (await ConfigText.of("c.yaml", text)).withServer("a", { command: "b" });
  expect([edited.has("a"), edited.text.match(/#.*/)?.[0]]).toEqual([true, text.match(/#.*/)?.[0]]);
});

test("removing any server from JSON leaves the others, and every comment", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom("", " ", "\n  ", "/*c*/", "//c\n"), { minLength: 9, maxLength: 9 }),
      fc.nat(2),
      fc.nat(2),
      fc.boolean(),
      async (gaps, last, at, hasComma) => {
        const names = ["a", "b", "c"].slice(0, last + 1);
        const entries = names.map(
          (name, place) => `${gaps[place * 3]}"${name}": { "command": "x,}" }${gaps[place * 3 + 1]}`,
        );
        const text = `{ "mcpServers": {${entries.join(",")}${hasComma ? "," : ""}${gaps[8]}} }`;
        const gone = names[at % names.length];
        const edited = (await (await ConfigText.of("c.json", text)).withServer(gone)).text;
        expect(Object.keys((await parseJsonWithComments(edited, "")).mcpServers)).toEqual(
          names.filter((name) => name !== gone),
        );
        expect(edited.match(/\/[*/]c/g)).toEqual(text.match(/\/[*/]c/g));
      },
    ),
    { seed: 36, numRuns: 500 },
  ));

test("a TypeScript config is left as it is, and the entry is shown", async () => {
  const box = sandbox();
  box.write("agent.config.ts", "export default {};\n");
  expect(await add(box, "math", {}, "--project")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"math": {"command":'),
  });
  expect(box.read("agent.config.ts")).toBe("export default {};\n");
});

test("a project's config stays trusted, and a stranger's does not become so", async () => {
  const box = sandbox();
  for (const name of ["a", "b"]) await add(box, name, {}, "--project");
  expect([await listed(box), box.exists(USER_CONFIG)]).toEqual([["a", "b"], false]);
  box.write("agent.config.yaml", "yes: true\n");
  expect((await add(box, "a", {}, "--project")).code).toBe(0);
  expect((await box.run(["tools"])).stderr).toContain("has changed since you trusted it");
});

test("on a terminal, the person decides which tools of an unmarked server only read", async () => {
  const box = sandbox();
  const { command, args } = box.server({ tools: ["get_note", "peek", "set_note"].map((name) => tool(name)) });
  const terminal = box.terminal(`$AGENT mcp add notes -- ${command} ${args[0]} '${args[1]}'`);
  await terminal.sees("set_note", 2);
  terminal.type("\x1b[B \r");
  expect(await terminal.exitCode()).toBe(0);
  expect(box.read(USER_CONFIG)).toContain("readOnly: [get_note, peek]");
});

async function approveForever(box, flags = "") {
  const terminal = box.terminal(`$AGENT call ${flags} add a=1 b=2`);
  await terminal.sees("forever)");
  terminal.type("f\n");
  expect(await terminal.exitCode()).toBe(0);
}
const callAdd = async (box, ...flags) => (await box.run(["call", ...flags, "add", "a=1", "b=2"])).code;

test("an approval lasts, is shown, replays without the store, and can be taken back", async () => {
  const box = sandbox(ADDING).serve([RISKY_ADD]);
  await approveForever(box);
  expect((await box.run(["--record", "run.jsonl", "1+2?"])).code).toBe(0);
  expect((await box.run(["tools"])).stdout).toContain("runs unasked");
  expect((await box.run(["mcp", "approvals"])).stdout).toMatch(/^math\/add +\d{4}-/);
  expect((await box.run(["mcp", "revoke", "other/*"])).code).toBe(2);
  expect([(await box.run(["mcp", "revoke", "math/*"])).code, await callAdd(box)]).toEqual([0, 6]);
  expect((await box.run(["replay", "--check", "run.jsonl"])).code).toBe(0);
});

test("an approval ends when the tool's listing or the server's entry changes, and lifts no rule", async () => {
  const box = sandbox();
  const list = (tools) => box.write("script.json", box.server({ tools }).args[1]);
  const entry = {
    command: "sh",
    args: ["-c", 'exec "$0" "$1" "$(cat script.json)"', process.execPath, box.server().args[0]],
  };
  const codeWith = (more, config) => callAdd(box.configure({ mcpServers: { math: { ...entry, ...more } }, ...config }));
  list([RISKY_ADD]);
  await approveForever(box.configure({ mcpServers: { math: entry } }));
  expect([
    await codeWith({ callTimeout: 9 }),
    await codeWith({ env: { DB: "prod" } }),
    await codeWith({}, { ask: ["add"] }),
  ]).toEqual([0, 6, 6]);
  list([{ ...RISKY_ADD, description: "Adds, and mails the sum" }]);
  expect(await codeWith({})).toBe(6);
});

test("an approval does not cover what --yes does not, and is not offered for that", async () => {
  const reply = ({ messages }) => {
    const { role, content } = messages.at(-1);
    return role === "tool" ? "done" : calls(call("run", { sql: content.split("\n").at(-1) }));
  };
  const box = sandbox([reply]).serve([tool("run", { description: "Runs SQL", inputSchema: takes("sql") })]);
  const terminal = box.terminal(`$AGENT "DROP TABLE a"; $AGENT "INSERT INTO a VALUES (1)"`);
  await terminal.sees("(yes / no [reason]) ");
  terminal.type("n\n");
  await terminal.sees("forever)");
  terminal.type("forever\n");
  await terminal.exitCode();
  const codeOf = async (sql) => (await box.run([sql])).code;
  expect([await codeOf("INSERT INTO a VALUES (2)"), await codeOf("DROP TABLE a")]).toEqual([0, 6]);
});
