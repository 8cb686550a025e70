import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, sandbox } from "../support/sandbox.ts";

const NO_MODEL = { env: { AGENT_MODEL: "" } };

test("with no model, a terminal is offered a pull, and a script gets the command", async () => {
  const box = sandbox(["ok"], { models: {} });
  expect(await box.run(["hi"], NO_MODEL)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("ollama pull qwen3:8b"),
  });
  const terminal = box.terminal('echo notes | "$AGENT" hi', NO_MODEL);
  await terminal.sees("Pull qwen3:8b (5.2 GB)?");
  terminal.type("y\n");
  expect(await terminal.exitCode()).toBe(0);
  expect(box.ollama.requests).toMatchObject([
    { model: "qwen3:8b", messages: [{ role: "system" }, { content: expect.stringContaining("notes") }] },
  ]);
});

test("init pins the model, offers other programs' servers, copies no secret and trusts what it wrote", async () => {
  const box = sandbox();
  const mcpServers = {
    math: { ...box.server(), env: { MATH_KEY: "hush-1", PORT: 80 } },
    web: { url: "http://127.0.0.1:1/mcp?k=hush-2", headers: { Authorization: "hush-3" } },
    cli: { command: "x", args: ["--token", "hush-4", "${MY_SECRET}"] },
  };
  box.write("../home/.config/Claude/claude_desktop_config.json", JSON.stringify({ mcpServers }));
  const terminal = box.terminal('"$AGENT" init', { env: { AGENT_MODEL: "", MY_SECRET: "hush-5" } });
  await terminal.sees("Which should agent use?");
  terminal.type(" \r");
  expect(await terminal.exitCode()).toBe(0);
  const written = box.read("agent.config.ts");
  expect(written).toMatch(/model: "tiny"[\s\S]*MATH_KEY: process\.env\.MATH_KEY!, PORT: "80"[\s\S]*\/\/ "web"/);
  expect(written).not.toContain("hush");
  expect(terminal.screen).toContain("Set these first: MATH_KEY");
  expect((await box.run(["call", "add", "a=1", "b=2"], { env: { MATH_KEY: "k" } })).stdout).toBe("3\n");

  await box.run(["init"]);
  expect(box.read("agent.config.ts")).toBe(written);
});

test("the declarations type a config with nothing installed", async () => {
  const box = sandbox();
  await box.run(["init"]);
  const check = () => box.shell(`"${process.execPath}" "${join(ROOT, "node_modules/.bin/tsc")}" `);
  box.write(
    "p.ts",
    `import { definePlugin } from "pipe-agent";
    export default definePlugin({ name: process.env.N ?? "", state: () => ({ n: 0 }), onEvent(e, ctx) { if (e.type === "result") ctx.state.n += e.calls.ok; } });`,
  );
  expect(await check()).toMatchObject({ code: 0, stdout: "" });
  box.write("bad.ts", 'import { defineConfig } from "pipe-agent"; defineConfig({ maxSteps: "many" });');
  expect((await check()).stdout).toContain("bad.ts");
});

test("bash completes commands, flags and their choices", async () => {
  const complete = (...words) =>
    `COMP_WORDS=(agent ${words.join(" ")}); COMP_CWORD=${words.length}; _agent; echo "\${COMPREPLY[*]}"`;
  const script = [
    'eval "$("$AGENT" completions bash)"',
    complete("doc"),
    complete("--max-s"),
    complete("--overflow", "t"),
  ].join("; ");
  expect((await sandbox().shell(script)).stdout).toBe("doctor\n--max-steps\ntail\n");
});

test.if(!!Bun.which("fish"))("fish completes a flag's choices", async () => {
  const { stdout } = await sandbox().shell(
    `fish -c '$AGENT completions fish | source; complete -C "agent --overflow t"'`,
  );
  expect(stdout).toStartWith("tail");
});

test.if(!!Bun.which("zsh"))("zsh completes a flag", async () => {
  const terminal = sandbox().terminal("zsh -f");
  terminal.type('autoload compinit; compinit -u; eval "$($AGENT completions zsh)"; echo $((6*7))\n');
  await terminal.sees("42");
  terminal.type("agent --max-st\t");
  await terminal.sees("eps");
  expect(terminal.screen).not.toContain("_arguments");
});

test("--help opens with three examples and ten flags, and fits a narrow terminal", async () => {
  const terminal = sandbox().terminal('"$AGENT" --help', { cols: 50 });
  await terminal.exitCode();
  const [, examples, common] = terminal.screen.split("\r\n\r\n");
  expect([examples.match(/agent /g).length, common.match(/^ {2}-/gm).length]).toEqual([3, 10]);
  expect(terminal.screen.split("\r\n").filter(({ length }) => length > 50)).toEqual([]);
});
