import { expect, test } from "bun:test";
import { call, calls, never } from "../support/ollama.ts";
import { RISKY_ADD, realServer, sandbox, until } from "../support/sandbox.ts";

const PROMPT = "\x1b[?2004h";
const said = (box) =>
  box.ollama.requests.at(-1).messages.flatMap(({ role, content }) => (role === "system" ? [] : content));

/** `say` waits for the next prompt before it types. */
function chat(box, command = '"$AGENT"', options = {}) {
  const terminal = box.terminal(command, options);
  let prompts = 0;
  terminal.say = async (keys) => {
    await terminal.sees(PROMPT, ++prompts);
    terminal.type(keys);
  };
  return terminal;
}

test("a conversation has history, editing, one message a paste, and is stored", async () => {
  const box = sandbox(["one", "two", "three"]);
  const terminal = chat(box);
  await terminal.say("helo\x1b[Dl\r");
  await terminal.say("\x1b[200~first\r\tsecond\x1b[201~\r");
  await terminal.say("\x1b[A\x1b[A\r");
  await terminal.say("\x04");
  expect(await terminal.exitCode()).toBe(0);
  expect(said(box)).toEqual(["hello", "one", "first\n\tsecond", "two", "hello"]);
  expect(terminal.screen).toMatch(/about \d+ of 8192 tokens/);
  await box.run(["--continue", "more"]);
  expect(said(box)).toHaveLength(7);
});

test("Markdown is rendered, and cannot emit an escape", async () => {
  const terminal = chat(sandbox([{ text: ["Some **bo", "ld** 2*3*4 &#27;[8m\n"] }]));
  await terminal.say("hi\r");
  await terminal.say("/quit\r");
  await terminal.exitCode();
  expect(terminal.screen).toContain("\x1b[1mbold\x1b[22m 2*3*4");
  expect(terminal.screen).not.toContain("\x1b[8m");
});

test("Ctrl-C stops the turn and keeps the conversation", async () => {
  const box = sandbox(["one", never, "three"]);
  const terminal = chat(box);
  await terminal.say("a\r");
  await terminal.say("b\r");
  await until(() => box.ollama.requests.length === 2);
  terminal.type("\x03");
  await terminal.say("c\r");
  await terminal.say("\x04");
  expect([await terminal.exitCode(), said(box)]).toEqual([0, ["a", "one", "c"]]);
});

test("piped input opens the chat, a failed server is a warning, and a risky call is asked about", async () => {
  const box = sandbox(["summary", calls(call("add", { a: 1, b: 2 })), "three"]);
  box.configure({ mcpServers: { math: box.server({ tools: [RISKY_ADD] }), broken: { command: "no-such-server" } } });
  const terminal = chat(box, 'echo notes | "$AGENT" chat summarize');
  await terminal.say("add\r");
  await terminal.sees("Allow it?");
  terminal.type("y\n");
  await terminal.say("/servers\r");
  await terminal.say("\x04");
  expect([await terminal.exitCode(), box.ollama.results()]).toEqual([0, ["3"]]);
  expect(said(box)[0]).toMatch(/notes[\s\S]*summarize/);
  expect(terminal.screen).toContain("broken: not running");
});

test("the commands work, with completion", async () => {
  const box = sandbox(["reply"], { models: { tiny: {}, large: {} } }).configure({
    mcpServers: { all: realServer("everything") },
  });
  const terminal = chat(box, '"$AGENT"', { env: { NO_COLOR: "1" } });
  await terminal.say("/too\t");
  await terminal.sees("ls");
  terminal.type("\r");
  for (const typed of [
    "/resources",
    "/prompts",
    "/help",
    "/modle",
    "/model gone",
    "/model large",
    "old",
    "/history",
    "/clear",
    "new",
    "/quit",
  ]) {
    await terminal.say(`${typed}\r`);
  }
  await terminal.exitCode();
  for (const shown of [
    "all/get-sum",
    "demo://",
    "all/args-prompt city=",
    "Did you mean /model?",
    "ollama pull gone",
    "assistant: reply",
  ]) {
    expect(terminal.screen).toContain(shown);
  }
  expect([box.ollama.requests.at(-1).model, said(box)]).toEqual([
    "large",
    [expect.stringMatching(/Server Instructions.*\n\nnew$/s)],
  ]);
  expect(terminal.screen.split("\x1b[").filter((part) => /^\d+m/.test(part))).toEqual([]);
});

test("without a terminal there is no chat", async () => {
  expect(await sandbox().run(["chat"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--session") });
});

test("a chat goes on after Ctrl-Z and fg", async () => {
  const box = sandbox();
  const terminal = chat(box, 'set -m; "$AGENT"; echo paused; fg');
  await terminal.say("he\x1a");
  await terminal.sees("paused");
  await terminal.sees("> ", 2);
  terminal.type("llo\r");
  await terminal.say("\x04");
  expect([await terminal.exitCode(), said(box)]).toEqual([0, ["hello"]]);
});

test("/retry samples another answer in place of the last, which stays if that fails", async () => {
  const box = sandbox(["one", "two", { status: 400, error: "no" }, "three"]);
  const terminal = chat(box);
  for (const typed of ["/retry", "hi", "/retry", "/retry", "more", "/quit"]) await terminal.say(`${typed}\r`);
  await terminal.exitCode();
  expect(terminal.screen).toContain("no message to send again");
  const sampling = box.ollama.requests.map(({ options }) => `${options.temperature} ${options.seed}`);
  expect([sampling, said(box)]).toEqual([
    ["0 undefined", "0.7 43", "0.7 44", "0 undefined"],
    ["hi", "two", "more"],
  ]);
  await box.run(["--continue", "again"]);
  expect(said(box)).toEqual(["hi", "two", "more", "three", "again"]);
});
