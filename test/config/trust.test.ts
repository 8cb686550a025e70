import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";

function project() {
  const box = sandbox();
  box.write(".git/HEAD", "");
  box.write("sub/x", "");
  box.write("lib/seed.ts", "export { seed } from './deep.ts';");
  box.write("lib/deep.ts", "export const seed = 7;");
  box.write(
    "agent.config.ts",
    `import { seed } from "./lib/seed"; await Bun.write("${box.path("ran")}", ""); export default { seed };`,
  );
  return box;
}

test("a config that was found does not run until it is trusted", async () => {
  const box = project();
  const { code, stderr } = await box.run(["--yes", "hi"], { cwd: "sub", input: "yes\n" });
  expect(code).toBe(2);
  expect(stderr).toMatch(/agent trust.*--config.*--no-config/);
  expect((await box.run(["--no-config", "hi"])).code).toBe(0);
  expect((await box.run(["trust"], { cwd: "sub" })).code).toBe(0);
  expect(box.exists("ran")).toBe(false);

  await box.run(["hi"], { cwd: "sub" });
  expect(box.ollama.requests.at(-1).options.seed).toBe(7);
});

test("trust ends when an imported file changes", async () => {
  const box = project();
  await box.run(["trust"]);
  box.write("lib/deep.ts", "export const seed = 8;");
  const { code, stderr } = await box.run(["hi"]);
  expect(code).toBe(2);
  expect(stderr).toContain("has changed");
});

test("trust ends when the plugin of a YAML config changes", async () => {
  const box = sandbox();
  box.write("agent.config.yaml", "plugins: [p.ts]");
  box.write("p.ts", "export default { name: 'p' }");
  await box.run(["trust"]);
  expect((await box.run(["hi"])).code).toBe(0);
  box.write("p.ts", "export default { name: 'q' }");
  expect((await box.run(["hi"])).code).toBe(2);
});

test("the search stops at the git root", async () => {
  const box = project();
  box.write("sub/.git/HEAD", "");
  expect((await box.run(["hi"], { cwd: "sub" })).code).toBe(0);
});

test("a yes on the terminal is remembered", async () => {
  const box = project();
  const terminal = box.terminal('echo notes | "$AGENT" hi');
  await terminal.sees("Trust it?");
  terminal.type("y\n");
  expect([await terminal.exitCode(), (await box.run(["hi"])).code]).toEqual([0, 0]);
});
