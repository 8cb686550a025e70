import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, sandbox, tool, until } from "../support/sandbox.ts";

const add = (a, b) => calls(call("add", { a, b }));
const PIPED = 'echo y | "$AGENT" add > out.txt';
const QUESTION = "Allow it?";

test("the terminal is asked while stdin is a pipe, and shown the final arguments", async () => {
  const nine = `{ name: "nine", beforeToolCall: (call) => ({ arguments: { ...call.arguments, a: 9 } }) }`;
  const box = sandbox([add(2, 3), "done"]).serve([RISKY_ADD], nine);
  const terminal = box.terminal(`${PIPED}; read next; echo "next: $next"`);
  await terminal.sees(QUESTION);
  expect(terminal.screen).toMatch(/math\/add\r\n {2}a: 9\r\n {2}b: 3/);
  expect(box.serverCalls()).toEqual([]);
  terminal.type("y\n");
  await terminal.sees("ok (");
  terminal.type("mine\n");
  await terminal.sees("next: mine");
  expect([box.serverCalls(), box.read("out.txt")]).toEqual([[{ a: 9, b: 3 }], "done\n"]);
});

test("every argument is shown whole, with control characters made visible", async () => {
  const content = `${"long ".repeat(2000)}\nend\x1b[2J\r\u202e`;
  const terminal = sandbox([calls(call("write", { content }))])
    .serve([tool("write")])
    .terminal(PIPED);
  await terminal.sees(QUESTION);
  expect(terminal.screen).toContain(`${"long ".repeat(2000)}\r\n    | end\\u001b[2J\\u000d\\u202e`);
});

test("a refusal carries its reason and is remembered", async () => {
  const box = sandbox([add(2, 3), calls(call("add", { b: 3, a: 2 })), "fine"]).serve([RISKY_ADD]);
  const terminal = box.terminal(PIPED);
  await terminal.sees(QUESTION);
  terminal.type("n use your head\n");
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen.split(QUESTION)).toHaveLength(2);
  expect(box.ollama.results()).toEqual([
    expect.stringContaining("use your head"),
    expect.stringContaining("use your head"),
  ]);
  expect(box.serverCalls()).toEqual([]);
});

test("always holds for that tool alone, and an unclear answer is asked again", async () => {
  const box = sandbox([add(1, 1), add(2, 2), calls(call("other")), "done"]).serve([RISKY_ADD, tool("other")]);
  const terminal = box.terminal(PIPED);
  await terminal.sees(QUESTION);
  terminal.type("yes but not now\n");
  await terminal.sees("Please answer");
  terminal.type("a\n");
  await terminal.sees(QUESTION, 2);
  terminal.type("no\n");
  await terminal.exitCode();
  expect(box.serverCalls()).toEqual([
    { a: 1, b: 1 },
    { a: 2, b: 2 },
  ]);
});

test("what was typed before the question is no answer", async () => {
  const typed = Promise.withResolvers();
  const box = sandbox([() => typed.promise, "done"]).serve([RISKY_ADD]);
  const terminal = box.terminal(PIPED);
  await until(() => box.ollama.requests.length > 0);
  terminal.type("yes\nalways");
  await terminal.sees("always");
  typed.resolve(add(1, 1));
  await terminal.sees(QUESTION);
  terminal.type("\n");
  await terminal.sees("Please answer");
  expect(box.serverCalls()).toEqual([]);
});

test("Ctrl-C at the question ends the run", async () => {
  const box = sandbox([add(1, 1)]).serve([RISKY_ADD]);
  const terminal = box.terminal(PIPED);
  await terminal.sees(QUESTION);
  terminal.type("\x03");
  expect([await terminal.exitCode(), box.serverCalls()]).toEqual([130, []]);
});

test.each([`set -m; ${PIPED} & wait $!`, `${PIPED} --no-ask`])("%s has no terminal", async (command) => {
  const terminal = sandbox([add(1, 1), "done"])
    .serve([RISKY_ADD])
    .terminal(command);
  expect(await terminal.exitCode()).toBe(6);
  expect(terminal.screen).not.toContain(QUESTION);
});

test.each([
  [ADD, "", [], "ok"],
  [{ ...ADD, annotations: { readOnlyHint: true, openWorldHint: true } }, "", [], "denied"],
  [ADD, 'confirm({ ask: ["math/*"] })', [], "denied"],
  [RISKY_ADD, 'confirm({ allow: ["math/add"] })', [], "ok"],
  [RISKY_ADD, "", ["--yes"], "ok"],
  [RISKY_ADD, 'confirm({ deny: ["math__add"] })', ["--yes", "--allow", "*"], "denied"],
])("rules decide without a terminal: case %#", async (definition, plugins, flags, status) => {
  const { all, stderr } = await sandbox([add(1, 1), "done"])
    .serve([definition], plugins)
    .json(["-q", ...flags, "add"]);
  expect(all("tool_result")[0].status).toBe(status);
  expect(stderr.includes("[tool]")).toBe(status === "denied");
});

test("a rule that matches nothing gets a warning", async () => {
  const { result } = await sandbox().serve([ADD], 'confirm({ deny: ["remove"] })').json(["hi"]);
  expect(result).toMatchObject({ exitCode: 0, notices: ["rule_unmatched"] });
});

test("the tool and the path stand next to a long question, and Ctrl-D is a no", async () => {
  const write = call("write", { content: "a line\n".repeat(3000), path: "/etc/motd" });
  const box = sandbox([calls(write), "done"]).serve([tool("write")]);
  const terminal = box.terminal('"$AGENT" go');
  await terminal.sees("Allow it?");
  expect(terminal.screen.split("\n").slice(-5).join("\n")).toMatch(/math\/write.*\/etc\/motd.*Allow it/s);
  terminal.type("\x04");
  expect([await terminal.exitCode(), box.serverCalls()]).toEqual([0, []]);
  expect(box.ollama.results()[0]).toContain("The user refused it");
});

test("a batch whose plugin approves the calls gets no warning", async () => {
  const box = sandbox().serve([tool("write")], '{ name: "p", approveToolCall: () => "allow" }');
  expect((await box.run(["--each", "go"], { input: "a\n" })).stderr).toBe("");
});
