import { expect, test } from "bun:test";
import { parseMcpFlags } from "../../src/cli/mcp-flag.ts";
import { sandbox } from "../support/sandbox.ts";

test.each([
  [["--system", "x", "hi"], "Did you mean --system-prompt?"],
  [["--modle", "x", "hi"], "Did you mean --model?"],
  [["hi", "--model"], "--model needs a value"],
  [["--num-ctx", "lots", "hi"], "--num-ctx needs a number"],
  [["--max-tokens", "0", "hi"], "--max-tokens"],
  [["--deny", "ad", "hi"], "--deny ad matches no tool. Did you mean add?"],
  [["--server", "maht", "hi"], "Did you mean math?"],
  [["--dir", "gone", "hi"], "--dir needs a folder"],
  [["--system-prompt", "./gone.md", "hi"], "is no file"],
  [["--mcp", "a | b", "hi"], "runs no shell"],
  [["plugins", "tset"], "test"],
  [["serve", "-p", "hi"], "does not go with agent serve"],
  [[], "no prompt"],
])("%j is exit 2, with a result as the last JSON line", async (args, cause) => {
  const box = sandbox().serve();
  const { code, stdout, stderr } = await box.run(
    /^(serve|plugins)$/.test(args[0]) ? [...args, "--json"] : ["--json", ...args],
  );
  expect(code).toBe(2);
  expect(stderr).toContain(cause);
  expect(JSON.parse(stdout)).toMatchObject({ type: "result", status: "error", exitCode: 2 });
  expect(box.ollama.requests).toEqual([]);
});

test.each([
  [["-p", "trust"], "trust"],
  [["-p", "--yes"], "--yes"],
  [["--", "help", "--yes"], "help --yes"],
  [["help me"], "help me"],
])("%j is a prompt", async (args, prompt) => {
  const box = sandbox();
  await box.run(args);
  expect(box.ollama.requests[0].messages.at(-1).content).toBe(prompt);
});

test("a system prompt is a text or a file", async () => {
  const box = sandbox();
  box.write("rules.md", "\ufeffBe brief.\r\n");
  for (const given of ["rules.md", "Be brief."]) await box.run(["--system-prompt", given, "hi"]);
  for (const { messages } of box.ollama.requests) expect(messages[0]).toEqual({ role: "system", content: "Be brief." });
  expect(box.ollama.requests).toHaveLength(2);
});

test("--help and --version need no Ollama", async () => {
  const box = sandbox();
  box.ollama.stop();
  expect((await box.run(["--help"])).stdout).toContain("--max-steps");
  expect((await box.run(["--version"])).stdout).toMatch(/^agent \d/);
});

test("--mcp is split like a shell's words, and nothing in it is expanded", () => {
  const entries = [
    "npx -y @modelcontextprotocol/server-filesystem 'my notes' $HOME *.txt",
    "wiki=https://wiki.example/mcp?a=b",
  ];
  expect(parseMcpFlags(entries).servers).toEqual({
    filesystem: {
      command: "npx",
      args: ["-y", "@modelcontextprotocol/server-filesystem", "my notes", "$HOME", "*.txt"],
    },
    wiki: { url: "https://wiki.example/mcp?a=b" },
  });
});

test.each([
  "init the database",
  "help me with this",
  "help me",
  "tools for gardening",
  "config is broken",
  "doctor who",
  "sessions list them",
])("agent %s is exit 2, and names -p", async (typed) => {
  const box = sandbox();
  expect(await box.run(typed.split(" "))).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("-p") });
  expect(box.exists("agent.config.ts")).toBe(false);
});

test("a plugin can import pipe-agent/testing", async () => {
  const box = sandbox();
  box.write("p.ts", 'import { runScripted } from "pipe-agent/testing"; export default { name: typeof runScripted };');
  expect((await box.run(["--plugin", "p.ts", "hi"])).code).toBe(0);
});
