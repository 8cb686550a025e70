// What other programs' files allow, as `agent tools` shows it for a server that really runs.
import { expect, test } from "bun:test";
import { parseLines, readOnly, sandbox } from "../support/sandbox.ts";

const TOOLS = ["read", "write", "write_safe", "files.drop"].map((name) => readOnly(name));

/** The tools that can run, each with a `?` if it asks first. `files(server)` gives the files; the first is named. */
async function usable(files) {
  const box = sandbox();
  const all = files(box.server({ tools: TOOLS }), box);
  for (const [path, value] of Object.entries(all))
    box.write(path, typeof value === "string" ? value : JSON.stringify(value));
  const { code, stdout, stderr } = await box.run(["tools", "--json", "-c", Object.keys(all)[0]]);
  expect(code, stderr).toBe(0);
  return parseLines(stdout)
    .filter(({ approval }) => approval !== "deny")
    .map(({ tool, approval }) => tool + (approval === "ask" ? "?" : ""))
    .join(" ");
}

const ALL = "read write write_safe files.drop";

test.each([
  [{ permissions: { deny: ["*"] } }, ""],
  [{ permissions: { deny: ["mcp__*"] } }, ""],
  [{ permissions: { deny: ["mcp__my_fs"] } }, ""],
  [{ permissions: { deny: ["mcp__*__write*", "mcp__my_fs__files_drop(x)", "Bash(*)", "mcp__my"] } }, "read"],
  [{ permissions: { ask: ["mcp__my*"], allow: ["mcp__my_fs__read"] } }, "read? write? write_safe? files.drop?"],
  [{ hooks: { PreToolUse: [{ matcher: "mcp__.*" }] } }, "read? write? write_safe? files.drop?"],
  [{ hooks: { PreToolUse: [{ matcher: "Bash|Edit" }] } }, ALL],
  [{ deniedMcpServers: [{ serverName: "my.fs" }] }, ""],
  [{ allowedMcpServers: [{ serverName: "my.fs" }] }, ALL],
])("Claude Code's %j leaves %j", async (settings, left) => {
  const withSettings = (path) => (server) => ({ ".mcp.json": { "my.fs": server }, [path]: settings });
  expect(await usable(withSettings(".claude/settings.local.json"))).toBe(left);
  expect(await usable(withSettings("../home/.claude/settings.json"))).toBe(left);
});

test("Claude Code's servers for this project", async () => {
  const file = (server, { dir }) => ({
    "../home/.claude.json": {
      mcpServers: { off: server },
      projects: {
        [dir]: { mcpServers: { fs: server }, disabledMcpServers: ["off"] },
        "/other": { mcpServers: { x: server } },
      },
    },
  });
  expect(await usable(file)).toBe(ALL);
});

test.each([
  [{ permission: "deny" }, ""],
  [{ permission: { fs_write: { "*": "deny" } } }, "read write_safe files.drop"],
  [{ permission: { fs_write: { "*": "allow", "/etc/*": "deny" } } }, "read write? write_safe files.drop"],
  [{ permission: { "*": "deny", "fs_write*": "ask", "fs_r??d": "allow" } }, "read write? write_safe?"],
  [{ permission: { fs_read: "allow", "fs_*": "deny" } }, ""],
  [{ permission: { fs_read: "deny", "*": "allow" } }, ALL],
  [{ permission: { "*_write*": "deny", fs_write_safe: "allow" } }, "read write_safe files.drop"],
  [{ tools: { "fs*": false }, agent: { build: { tools: { fs_read: true } } } }, "read"],
  [{ permissions: [{ action: "fs_w*", resource: "*", effect: "deny" }] }, "read files.drop"],
])("opencode's %j leaves %j", async (rules, left) => {
  const file = ({ command, args }) => ({
    "opencode.json": { mcp: { fs: { type: "local", command: [command, ...args] } }, ...rules },
  });
  expect(await usable(file)).toBe(left);
});

test.each([
  ["mcp-config.json", ["read"], "read"],
  ["mcp-config.json", ["*"], ALL],
  ["mcp-config.json", [], ""],
  [".mcp.json", ["read"], "read"],
  ["any.json", ["read"], "read"],
])("Copilot CLI's %s with the tools %j leaves %j", async (name, tools, left) => {
  expect(await usable((server) => ({ [name]: { mcpServers: { fs: { type: "local", ...server, tools } } } }))).toBe(
    left,
  );
});

test.each([
  [{ tools: { exclude: ["mcp_fs_write*"], confirmationRequired: ["mcp_*_read"] } }, "", "read? files.drop"],
  [{ tools: { core: ["mcp_fs_read"] } }, "", "read"],
  [{}, '[[rule]]\nmcpName = "fs"\ntoolName = ["write", "read"]\ndecision = "deny"', "write_safe files.drop"],
])("Gemini CLI's %j and the policy %j leave %j", async (settings, policy, left) => {
  const files = (fs) => ({
    ".gemini/settings.json": { mcpServers: { fs }, ...settings },
    "../home/.gemini/policies/mine.toml": policy,
  });
  expect(await usable(files)).toBe(left);
});

test("Windsurf's disabledTools, and Cursor's rules", async () => {
  const windsurf = (server) => ({
    "../home/.codeium/windsurf/mcp_config.json": { mcpServers: { fs: { ...server, disabledTools: ["write"] } } },
  });
  expect(await usable(windsurf)).toBe("read write_safe files.drop");
  const cursor = (fs) => ({
    ".cursor/mcp.json": { mcpServers: { fs } },
    ".cursor/cli.json": { permissions: { deny: ["Mcp(fs:write*)"] } },
  });
  expect(await usable(cursor)).toBe("read files.drop");
});
