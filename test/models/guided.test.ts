import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, readOnly, realServer, sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided"];
const pick = (name) => JSON.stringify({ next: "go on", tool: name });
const FINISH = pick("finish");
const choices = (box, index) => box.ollama.requests[index].format.properties.tool.enum;
const onFiles = (replies, options) =>
  sandbox(replies, options).configure({ mcpServers: { fs: realServer("filesystem", ".") } });

test("a step is a choice and then its arguments, each under a grammar, and the prompt only grows", async () => {
  const box = sandbox([pick("add"), '{"a":2,"b":3}', FINISH, "It is 5."]).serve([ADD, readOnly("other")]);
  const { result, all } = await box.json([...GUIDED, "add 2 and 3"]);
  expect(result).toMatchObject({ exitCode: 0, text: "It is 5.", steps: 2 });
  expect(all("tool_call")).toMatchObject([{ tool: "add", arguments: { a: 2, b: 3 } }]);
  const [choice, filling, second, answer] = box.ollama.requests;
  expect([choices(box, 0), filling.format.required]).toEqual([
    ["add", "other", "finish"],
    ["a", "b"],
  ]);
  expect(choice.messages[0].content).toContain("add: Add two numbers");
  expect(second.messages.slice(0, filling.messages.length)).toEqual(filling.messages);
  expect([answer.messages.length, answer.format, answer.messages[0]]).toEqual([2, undefined, choice.messages[0]]);
  expect(answer.messages[1].content).toMatch(/gave:\n5/);
});

test("a guided call meets the same gates, and a prompt that needs no tool gets none", async () => {
  const box = sandbox([pick("add"), '{"a":2,"b":3}', FINISH, "no", FINISH, "Paris"]).serve([RISKY_ADD]);
  expect((await box.run([...GUIDED, "add 2 and 3"])).code).toBe(6);
  expect([await box.run([...GUIDED, "Capital of France?"]), box.serverCalls()]).toEqual([
    { code: 0, stdout: "Paris\n", stderr: "" },
    [],
  ]);
});

test.each([{ throws: "no such column" }, { text: "Database error: no such column" }, { text: "[]" }])(
  "after %j the model may not answer at once, and is not let make the same call",
  async (ending) => {
    const query = tool("query", {
      inputSchema: { type: "object", properties: { sql: { type: "string" } } },
      ...ending,
    });
    const box = sandbox([
      pick("query"),
      '{"sql":"a"}',
      pick("query"),
      '{"sql":"a"}',
      '{"sql":"b"}',
      FINISH,
      "none",
    ]).serve([query]);
    await box.run([...GUIDED, "--yes", "look it up"]);
    expect([choices(box, 2), choices(box, 5), box.serverCalls()]).toEqual([
      ["query"],
      ["query", "finish"],
      [{ sql: "a" }, { sql: "b" }],
    ]);
  },
);

test("a question is offered no tool that changes anything", async () => {
  const box = onFiles([FINISH, "ok"]);
  await box.run([...GUIDED, "--yes", "How big is the moon?"]);
  expect(choices(box, 0)).toEqual(expect.arrayContaining(["read_text_file", "finish"]));
  expect(choices(box, 0).filter((name) => /write|edit|move|create/.test(name))).toEqual([]);
});

test("a few dozen tools are all offered", async () => {
  const box = sandbox([FINISH, "ok"]).serve(Array.from({ length: 36 }, (_, index) => readOnly(`t${index}`)));
  await box.run([...GUIDED, "hi"]);
  expect(choices(box, 0)).toHaveLength(37);
});

const NARRATOR = ({ tools, format, messages }) => {
  if (tools) return "You could use look_up for that.";
  if (!format) return "found";
  return messages.at(-1).content.includes("Result:") ? FINISH : pick("look_up");
};

test("auto falls to guidance when the model narrates, and starts there once that is the rule", async () => {
  const box = sandbox([NARRATOR]).serve([readOnly("look_up")]);
  for (const notices of [["guided"], ["guided"], []])
    expect((await box.json(["find it"])).result).toMatchObject({
      exitCode: 0,
      text: "found",
      calls: { ok: 1 },
      notices,
    });
  expect(box.ollama.requests.filter(({ tools }) => tools)).toHaveLength(2);
});

test("a model that makes good calls keeps them, and its words beside a call are kept where its template allows", async () => {
  const models = { tiny: { template: "{{ range .Messages }}{{ .Content }}{{ .ToolCalls }}{{ end }}" } };
  const box = sandbox([{ text: "Adding.", ...calls(call("add", { a: 2, b: 3 })) }, "5"], { models }).serve();
  await box.run(["add 2 and 3"]);
  expect([box.ollama.requests.length, box.ollama.requests[1].messages[1].content]).toEqual([2, "Adding."]);
});

test("a guided run replays", async () => {
  const box = onFiles([pick("read_text_file"), '{"path":"a.txt"}', "It says hi."]);
  box.write("a.txt", "hi");
  await box.run([...GUIDED, "--record", "../run.jsonl", "What is in a.txt?"]);
  expect(await box.run(["replay", "../run.jsonl", "--check"])).toMatchObject({ code: 0, stdout: "It says hi.\n" });
});

test("the host counts the ordered changes, and asks for the answer once they are made", async () => {
  const moving = [pick("move_file"), '{"source":"a.txt","destination":"new/a.txt"}'];
  const box = onFiles([pick("create_directory"), '{"path":"new"}', ...moving, "Moved."]);
  box.write("a.txt", "a");
  const { result } = await box.json([...GUIDED, "--yes", "make a folder called new and move a.txt into it"]);
  expect([result.exitCode, result.text, box.exists("new/a.txt")]).toEqual([0, "Moved.", true]);
  expect(box.ollama.requests[2].messages.at(-1).content).toContain("Still to do: move a.txt into it");
});

test("a model that stops halfway is sent back once, and the job is then unfinished", async () => {
  const box = onFiles([pick("create_directory"), '{"path":"new"}', FINISH, "Done.", FINISH, "Done."]);
  const { result } = await box.json([...GUIDED, "--yes", "make a folder called new and move a.txt into it"]);
  expect([result.error.code, box.ollama.requests.length]).toEqual(["unfinished", 6]);
});
