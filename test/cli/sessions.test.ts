import { expect, test } from "bun:test";
import { appendFileSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { call, calls } from "../support/ollama.ts";
import { parseLines, readOnly, sandbox } from "../support/sandbox.ts";

const fileOf = (box, name) => join(box.home, ".local/state/agent/sessions", `${name}.jsonl`);
const said = (box) => box.ollama.requests.at(-1).messages.map(({ content }) => content);

test("a pipeline stores nothing unless asked", async () => {
  const box = sandbox();
  await box.run(["hi"]);
  expect(existsSync(join(box.home, ".local"))).toBe(false);
});

test("a session carries calls and results on, privately, and can be listed, shown and removed", async () => {
  const box = sandbox([calls(call("add", { a: 1, b: 2 })), "three", "four"]).serve();
  await box.run(["--session", "sums", "add"]);
  await box.run(["--continue", "--system-prompt", "Be brief.", "and one"]);
  expect(said(box)).toEqual(["Be brief.", "add", "", "3", "three", "and one"]);
  expect(statSync(fileOf(box, "sums")).mode & 0o777).toBe(0o600);
  expect(parseLines((await box.run(["sessions", "--json"])).stdout)).toMatchObject([{ name: "sums", turns: 2 }]);
  expect((await box.run(["sessions", "show", "sums"])).stdout).toMatch(
    /user: add\n.*calls add.*\n.*gave: 3\nassistant: three/,
  );
  await box.run(["sessions", "remove", "sums"]);
  expect((await box.run(["--continue", "hi"])).code).toBe(2);
});

test("a torn turn loses only itself, and runs at the same time each add theirs whole", async () => {
  const box = sandbox(["x".repeat(200_000)]);
  const run = (prompt) => box.json(["--session", "s", "--num-ctx", "4096", prompt]);
  await run("first");
  appendFileSync(fileOf(box, "s"), '{"v":1,"messages":[{"ro');
  const outcomes = await Promise.all(["a", "b", "c", "d"].map(run));
  expect(outcomes[0].result.notices).toContain("session_cut");
  const messages = parseLines((await box.run(["sessions", "show", "s", "--json"])).stdout);
  expect(messages.map(({ text }) => text.length)).toEqual([5, 200_000, ...Array(4).fill([1, 200_000]).flat()]);
});

test.each(["../outside", "chat.json"])("%s is no session name", async (name) => {
  expect((await sandbox().run(["--session", name, "hi"])).code).toBe(2);
});

test("whatever else lies in the folder is skipped", async () => {
  const box = sandbox();
  await box.run(["--session", "a", "first"]);
  const folder = "../home/.local/state/agent/sessions";
  box.write(`${folder}/a (copy).jsonl`, box.read(`${folder}/a.jsonl`));
  box.write(`${folder}/other.jsonl`, '{"name":"x"}\n');
  box.write(`${folder}/folder.jsonl/x`, "");
  expect(await box.run(["sessions"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^a .*\n$/) });
  await box.run(["--continue", "second"]);
  expect(box.ollama.requests.at(-1).messages).toHaveLength(4);
});

test("a session stores no secret, wherever it stands once it has been named", async () => {
  const box = sandbox([calls(call("conf")), "It is tulip-88."]).serve([
    readOnly("conf", { text: "password: tulip-88" }),
  ]);
  expect((await box.run(["--session", "s", "the password?"])).stdout).toBe("It is tulip-88.\n");
  const [{ messages }] = parseLines(await Bun.file(fileOf(box, "s")).text());
  expect(messages.map(({ text }) => text)).toEqual(["the password?", "", "password: ***", "It is ***."]);
});

test.each([[["summarize"]], [["--code", "write it"]]])(
  "a session is listed by its prompt, and not by what the host added to it: %p",
  async (words) => {
    const box = sandbox(["```\nok\n```"]);
    await box.run(["--session", "s", ...words], { input: "The pump leaks.\nThe fence has fallen.\n" });
    expect(box.ollama.texts.at(-1)).not.toEndWith(words.at(-1));
    expect((await box.run(["sessions"])).stdout).toEndWith(`1 turn  ${words.at(-1)}\n`);
  },
);
