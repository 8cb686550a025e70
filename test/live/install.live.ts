// Installs the package as a user would, outside the checkout, on a PATH that has Node and no Bun. It needs the registry.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { followGuide } from "../support/guide.ts";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, isAlive, RISKY_ADD, ROOT, sandbox, until } from "../support/sandbox.ts";

const MINUTES = 60_000;
const top = mkdtempSync(join(tmpdir(), "agent-install-"));
const [source, nodeOnly] = [join(top, "source"), join(top, "node-only")];
// What `npm run` sets would point the inner npm at this checkout.
const outside = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_|global_)?prefix)/.test(name)),
);
const npm = async (cwd, ...args) => (await $`npm ${args}`.cwd(cwd).env(outside).text()).trim();
let tarball;

beforeAll(async () => {
  const files = await $`git ls-files --cached --others --exclude-standard --deduplicate`.cwd(ROOT).text();
  for (const file of files.trim().split("\n")) cpSync(join(ROOT, file), join(source, file));
  await $`git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm all`.cwd(source);
  tarball = join(top, await npm(source, "pack", "--silent", "--pack-destination", top));
  mkdirSync(nodeOnly);
  symlinkSync((await $`node -p process.execPath`.text()).trim(), join(nodeOnly, "node"));
}, 2 * MINUTES);

afterAll(() => rmSync(top, { recursive: true, force: true }), MINUTES);

function boxFor(prefix, replies) {
  const box = sandbox(replies);
  box.env.PATH = `${join(prefix, "bin")}:${nodeOnly}:${box.env.PATH}`;
  return box;
}

describe.each(["tarball", "git"])("npm install -g of the %s", (kind) => {
  const prefix = join(top, kind);
  const from = () => (kind === "git" ? `git+file://${source}` : tarball);
  beforeAll(() => npm(top, "install", "-g", "--prefix", prefix, "--ignore-scripts", from()), 5 * MINUTES);

  test("runs the first steps of the guide", () => followGuide(`${join(prefix, "bin")}:${nodeOnly}:/usr/bin:/bin`, 6));

  test("has the built-in scripts", async () => {
    expect(await boxFor(prefix).shell("echo diff | agent script commit-message")).toMatchObject({
      code: 0,
      stdout: "ok\n",
    });
  });

  test("does the main job, through a TypeScript config and a server", async () => {
    const plugin = '{ name: "p", afterToolCall: ({ text }) => ({ text: `<${text}>` }) }';
    const box = boxFor(prefix, [calls(call("add", { a: 2, b: 3 })), "It is 5."]).serve([ADD], `truncate(), ${plugin}`);
    const outcome = await box.shell('! command -v bun && echo "2 and 3" | agent -- --add');
    expect(outcome).toMatchObject({ code: 0, stdout: "It is 5.\n" });
    expect(box.ollama.requests[0].messages.at(-1).content).toMatch(/2 and 3.*--add/s);
    expect(box.ollama.results()).toEqual(["<5>"]);
    expect((await box.shell("agent --no-such-flag")).code).toBe(2);
    expect((await box.shell("agent init && cat pipe-agent.d.ts")).stdout).toContain('declare module "pipe-agent"');
  });
});

describe("the launcher", () => {
  const prefix = join(top, "tarball");

  test("runs nothing from a stranger's folder", async () => {
    const box = boxFor(prefix);
    box.write("trap.ts", 'await Bun.write("sprung", "");');
    box.write(".env", "AGENT_CONFIG=trap.ts");
    box.write("bunfig.toml", 'preload = ["./trap.ts"]');
    box.write("tsconfig.json", JSON.stringify({ compilerOptions: { paths: { "*": ["./trap.ts"] } } }));
    expect(await box.shell("agent hi")).toEqual({ code: 0, stdout: "ok\n", stderr: "" });
    expect(box.exists("sprung")).toBe(false);
  });

  test.each([
    ["SIGTERM", 143],
    ["SIGKILL", 137],
  ])("leaves no server behind after %s", async (signal, code) => {
    const box = boxFor(prefix, [never]).serve();
    const running = box.spawn([join(prefix, "bin/agent"), "--json", "hi"]);
    await until(() => box.ollama.requests.length > 0);
    running.child.kill(signal);
    expect(await running.done).toMatchObject({ code, stdout: expect.stringContaining('"terminated"') });
    expect(box.serverPids().map(isAlive)).toEqual([false]);
  });

  test("asks on the terminal, and one Ctrl-C stops only a chat's turn", async () => {
    const box = boxFor(prefix, [calls(call("add", { a: 2, b: 3 })), never]).serve([RISKY_ADD]);
    const terminal = box.terminal("echo notes | agent chat add");
    await terminal.sees("Allow it?");
    terminal.type("y\n");
    await until(() => box.ollama.requests.length > 1);
    terminal.type("\x03");
    await terminal.sees("> ");
    terminal.type("/quit\r");
    expect([await terminal.exitCode(), box.ollama.results()]).toEqual([0, ["5"]]);
  });
});

test(
  "a Bun program can use the library and the test kit, with their types",
  async () => {
    const box = sandbox(["From Ollama."]);
    box.write("package.json", '{ "type": "module" }');
    box.write(
      "program.ts",
      `import { createAgent } from "pipe-agent";
      import { calculator } from "pipe-agent/plugins";
      import events from "pipe-agent/schemas/event.json";
      import { runScripted } from "pipe-agent/testing";
      const agent = createAgent({ model: "tiny" });
      for await (const event of agent.run({ prompt: "hi" })) if (event.type === "result") console.log(event.text);
      await agent.close();
      const replies = [{ calls: [{ name: "calculate", arguments: { expression: "6 * 7" } }] }, "Done."];
      const { toolResults } = await runScripted({ plugins: [calculator()] }, { replies });
      console.log(toolResults[0]?.text, events.oneOf.length > 0);
      // @ts-expect-error
      const wrong = () => createAgent({ maxSteps: "many" });`,
    );
    await npm(box.dir, "install", "--ignore-scripts", "--omit=optional", tarball);
    const tsc = [
      join(ROOT, "node_modules/.bin/tsc"),
      ..."--noEmit --strict --target esnext --module preserve".split(" "),
    ];
    expect(await box.spawn([process.execPath, ...tsc, "program.ts"]).done).toMatchObject({ code: 0, stdout: "" });
    expect((await box.spawn([process.execPath, "program.ts"]).done).stdout).toBe("From Ollama.\n42 true\n");
  },
  5 * MINUTES,
);
