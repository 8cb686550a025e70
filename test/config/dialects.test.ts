import { expect, test } from "bun:test";
import { parseLines, sandbox } from "../support/sandbox.ts";

/** What `agent config` makes of a file. */
async function read(name, content, others = {}) {
  const box = sandbox();
  for (const [path, value] of Object.entries({ ...others, [name]: content })) {
    box.write(path, typeof value === "string" ? value : JSON.stringify(value));
  }
  const { stdout, stderr } = await box.run(["config", "--json", "-c", name], {
    env: { ROOT: "/srv", TOKEN: "hunter22" },
  });
  const parts = parseLines(stdout.replaceAll(box.dir, "WORK").replaceAll(box.home, "HOME"));
  const config = Object.fromEntries(parts.map(({ key, value }) => [key?.replace("mcpServers.", ""), value]));
  const { model: _model, host: _host, ...rest } = config;
  return { config: rest, stderr };
}

const URL = "http://127.0.0.1:1/mcp";

test("Claude Desktop", async () => {
  const file = `\ufeff{ // saved by hand
    "globalShortcut": "", "mcpServers": { "fs": { "command": "npx", "args": ["~/notes", "$HOME"], "env": { "PORT": 8080 }, },
    "off": { "command": "x", "disabled": true } } }`;
  expect(await read("any-name.json", file)).toEqual({
    config: { fs: { command: "npx", args: ["HOME/notes", "$HOME"], env: { PORT: "***" }, cwd: "WORK" } },
    stderr: "",
  });
});

test("Claude Code, with the restrictions in its settings", async () => {
  const mcpServers = {
    web: {
      type: "sse",
      url: "${BASE:-http://127.0.0.1:1}/mcp",
      headers: { Authorization: "Bearer ${TOKEN}" },
      timeout: 5000,
    },
    off: { command: "x" },
    lacking: { command: "x", args: ["${UNSET}"] },
  };
  const settings = { disabledMcpjsonServers: ["off"], permissions: { deny: ["Bash(rm:*)", "mcp__web__delete"] } };
  expect((await read("p/.mcp.json", { mcpServers }, { "p/.claude/settings.json": settings })).config).toEqual({
    web: { url: URL, transport: "sse", headers: { Authorization: "***" }, callTimeout: 5 },
    lacking: { unusable: expect.stringContaining("UNSET") },
    deny: ["web/delete"],
  });
});

test("VS Code", async () => {
  const servers = {
    fs: {
      type: "stdio",
      command: "x",
      args: ["${workspaceFolder}/src", "${env:ROOT}"],
      env: { A: null },
      envFile: ".env",
    },
    asks: { type: "http", url: URL, headers: { K: "${input:key}" } },
    boxed: { command: "x", sandboxEnabled: true },
  };
  expect((await read("p/.vscode/mcp.json", { inputs: [], servers }, { "p/.env": "B=secret" })).config).toEqual({
    fs: { command: "x", args: ["WORK/p/src", "/srv"], env: { B: "***" }, cwd: "WORK/p" },
    asks: { unusable: expect.stringContaining("${input:key}") },
    boxed: { unusable: expect.stringContaining("sandboxEnabled") },
  });
});

test("Cursor", async () => {
  const mcpServers = {
    fs: { command: "x", args: ["${userHome}${/}a"], autoApprove: ["b"] },
    web: { url: URL, auth: { CLIENT_ID: "me" } },
  };
  expect(await read("p/.cursor/mcp.json", { mcpServers })).toEqual({
    config: { fs: { command: "x", args: ["HOME/a"], cwd: "WORK/p" }, web: { url: URL, oauth: { clientId: "me" } } },
    stderr: expect.stringContaining("autoApprove"),
  });
});

test("Gemini CLI, whose trust is never taken", async () => {
  const mcpServers = {
    web: { httpUrl: URL, trust: true, includeTools: ["a", "b"], excludeTools: ["b"] },
    fs: { command: "x", args: ["$ROOT"] },
    off: { command: "x" },
  };
  expect(
    await read(".gemini/settings.json", {
      theme: "dark",
      model: { name: "gemini" },
      mcp: { excluded: ["off"] },
      mcpServers,
    }),
  ).toEqual({
    config: {
      web: { url: URL, includeTools: ["a", "b"], excludeTools: ["b"] },
      fs: { command: "x", args: ["/srv"], cwd: "WORK" },
    },
    stderr: expect.stringContaining("trust"),
  });
});

test("opencode", async () => {
  const mcp = {
    fs: { type: "local", command: ["npx", "{env:ROOT}", "{file:arg.txt}"], enabled: true },
    off: { type: "remote", url: URL, enabled: false },
  };
  const file = {
    model: "anthropic/x",
    mcp,
    tools: { "fs_write*": false, bash: false },
    permission: { fs_read: "ask" },
  };
  expect((await read("opencode.jsonc", file, { "arg.txt": "from-file\n" })).config).toEqual({
    fs: { command: "npx", args: ["/srv", "from-file"], excludeTools: ["fs/write*"], cwd: "WORK" },
    ask: ["fs/read"],
  });
});

test("a server that lacks a variable fails alone", async () => {
  const box = sandbox();
  box.write("c.json", JSON.stringify({ mcpServers: { math: box.server(), other: { command: "${UNSET}" } } }));
  expect(await box.run(["-c", "c.json", "hi"])).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/"other".*UNSET/),
  });
  expect((await box.run(["-c", "c.json", "--server", "math", "hi"])).code).toBe(0);
});

test("agent config says where each part came from, and shows no secret", async () => {
  const box = sandbox();
  const user = box.write("../home/.config/agent/config.yaml", "deny: [a]\nseed: 1\napiKey: hush-hush");
  const servers = { s: { command: "x", args: ["--api-key", "hush-1"] }, w: { url: `${URL}?key=hush-2` } };
  const project = box.write("c.json", JSON.stringify({ deny: ["b"], seed: 2, mcpServers: servers }));
  const { stdout } = await box.run(["config", "-c", "c.json", "--temperature", "0"]);
  expect(stdout.split("\n")).toContainValues([
    `deny: ["a","b"]  # ${project}, ${user}`,
    `seed: 2  # ${project}`,
    "temperature: 0  # flags",
    'model: "tiny"  # environment',
  ]);
  expect(stdout).not.toContain("hush");
});

test("Windsurf's serverUrl", async () => {
  const { config } = await read("mcp_config.json", { mcpServers: { web: { serverUrl: URL } } });
  expect(config).toEqual({ web: { url: URL } });
});

test("Gemini CLI leaves an unset variable as it is", async () => {
  const mcpServers = { fs: { command: "awk", args: ["{print $x}", "${ROOT}"] } };
  expect((await read(".gemini/settings.json", { mcpServers })).config.fs.args).toEqual(["{print $x}", "/srv"]);
});

test("VS Code's named workspace folder is this one, or the server is not used", async () => {
  const inFolder = (name) => ({ command: "x", args: [`\${workspaceFolder:${name}}/src`] });
  expect((await read("p/.vscode/mcp.json", { servers: { a: inFolder("p"), b: inFolder("q") } })).config).toEqual({
    a: { command: "x", args: ["WORK/p/src"], cwd: "WORK/p" },
    b: { unusable: expect.stringContaining("workspaceFolder:q") },
  });
});

test.each([".mcp.json", "opencode.json", "c.yaml"])("%s that gives nothing says so", async (name) => {
  expect((await read(name, {})).stderr).toContain("gives no server and no setting");
});
