// A call on each of the reference servers. `npm run test:servers` runs these, and they need uvx.
import { expect, setDefaultTimeout, test } from "bun:test";
import { everythingOverHttp } from "../support/everything.ts";
import { call, calls } from "../support/ollama.ts";
import { realServer, sandbox } from "../support/sandbox.ts";

setDefaultTimeout(300_000);

const uvx = (...args) => ({ command: "uvx", args, startTimeout: 240 });
const THOUGHT = { thought: "hm", thoughtNumber: 1, totalThoughts: 1, nextThoughtNeeded: false };

async function callOn(server, tool, args) {
  const box = sandbox([calls(call(tool, args)), "done"]);
  box.write("a.txt", "hello");
  await box.shell("git init -q");
  // uvx needs this machine's PATH, certificates and cache.
  const env = {
    ...process.env,
    ...box.configure({ mcpServers: { real: server } }).env,
    PATH: process.env.PATH,
    HOME: process.env.HOME,
  };
  return box.json(["--yes", "go"], { env: { ...env, XDG_CONFIG_HOME: box.home } });
}

test.each([
  ["filesystem", () => realServer("filesystem", "."), "read_text_file", { path: "a.txt" }, /^hello$/],
  ["everything", () => realServer("everything"), "get-sum", { a: 2, b: 3 }, /is 5/],
  [
    "everything over HTTP",
    async () => ({ url: `${await everythingOverHttp("streamableHttp")}/mcp` }),
    "get-sum",
    { a: 2, b: 3 },
    /is 5/,
  ],
  [
    "everything over SSE",
    async () => ({ url: `${await everythingOverHttp("sse")}/sse` }),
    "get-sum",
    { a: 2, b: 3 },
    /is 5/,
  ],
  ["memory", () => realServer("memory"), "read_graph", {}, /entities/],
  ["sequential-thinking", () => realServer("sequential-thinking"), "sequentialthinking", THOUGHT, /thoughtNumber/],
  ["git", () => uvx("mcp-server-git"), "git_status", { repo_path: "." }, /a\.txt/],
  ["time", () => uvx("mcp-server-time"), "get_current_time", { timezone: "Asia/Tokyo" }, /\+09:00/],
  [
    "sqlite",
    () => uvx("--with", "mcp<2", "mcp-server-sqlite", "--db-path", "a.db"),
    "read_query",
    { query: "SELECT 6 * 7" },
    /42/,
  ],
])("%s", async (_name, server, tool, args, expected) => {
  const { all, stderr } = await callOn(await server(), tool, args);
  expect(all("tool_result"), stderr).toMatchObject([{ status: "ok", text: expect.stringMatching(expected) }]);
});

test("the tutorials' sqlite entry fails with its traceback's last line and the pinned form", async () => {
  const { code, stderr } = await callOn(uvx("mcp-server-sqlite", "--db-path", "a.db"), "list_tables", {});
  expect(code).toBe(4);
  expect(stderr).toMatch(/AttributeError: .*\n.*--with "mcp<2"/);
});
