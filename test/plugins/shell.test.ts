import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { isAlive, sandbox } from "../support/sandbox.ts";

const runs = (command) => calls(call("run_command", { command }));
function withShell(options, ...commands) {
  const box = sandbox([...commands.map(runs), "done"]);
  box.write(
    "shell.ts",
    `import { shell } from "pipe-agent/plugins"; export default shell(${JSON.stringify(options)});`,
  );
  return box;
}

test("neither --yes nor --allow covers a command", async () => {
  const box = sandbox([runs("touch made"), "done"]);
  const { code } = await box.run(["--plugin", "shell", "--yes", "--allow", "*", "make a file"]);
  expect([code, box.exists("made")]).toEqual([6, false]);
});

test("a person sees each command whole, and cannot say always", async () => {
  const box = sandbox([runs("echo a | tr a b > made"), runs("touch other"), "done"]);
  const terminal = box.terminal('"$AGENT" --plugin shell --yes "make a file"');
  await terminal.sees("(yes / no [reason])");
  expect(terminal.screen).toContain("echo a | tr a b > made");
  terminal.type("y\n");
  await terminal.sees("(yes / no [reason])", 2);
  terminal.type("n\n");
  await terminal.exitCode();
  expect([box.read("made"), box.exists("other")]).toEqual(["b\n", false]);
});

test.each([
  "echo a; touch made",
  "echo $(touch made)",
  "echo a > made",
  "echo a\ntouch made",
  "echo *",
  "./echo a",
  "git push",
  "A=1 echo",
])("a rule does not cover %j", async (command) => {
  const box = withShell({ allow: ["echo", "git status"] }, command);
  expect([(await box.run(["--plugin", "shell.ts", "run it"])).code, box.exists("made")]).toEqual([6, false]);
});

test("a named program runs with no shell and no secrets", async () => {
  const box = withShell({ allow: ["echo", "env"] }, "echo 'a;  b'", "env");
  await box.run(["--plugin", "shell.ts", "run it"], { env: { MY_TOKEN: "sesame" } });
  expect(box.ollama.results()).toEqual([expect.stringMatching(/^a; {2}b/), expect.stringContaining("PATH=")]);
  expect(box.ollama.results()[1]).not.toContain("sesame");
});

test("at the time limit the whole tree ends, and the model hears why", async () => {
  const box = withShell({ allow: ["sh tree.sh"], timeout: 1 }, "sh tree.sh");
  box.write("tree.sh", "sleep 100 & echo $! > pid; echo begun; wait");
  await box.run(["--plugin", "shell.ts", "run it"]);
  expect([box.ollama.results()[0], isAlive(Number(box.read("pid")))]).toEqual([
    expect.stringContaining("ended after 1 s.\nbegun"),
    false,
  ]);
});
