import { expect, test } from "bun:test";
import { takes } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { ADD, readOnly, sandbox, tool } from "../support/sandbox.ts";

const SMALL = { tiny: { weights: 3e9 } };
const DROP = tool("drop_user", { inputSchema: takes("name"), annotations: { destructiveHint: true }, text: "gone" });
const form = (name, args) => JSON.stringify({ name, parameters: args });
const NONE = '{"name":"none"}';

test("a model that calls well meets no grammar until one last question, after the same prompt", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "5"]).serve();
  expect(await box.run(["add 2 and 3"])).toMatchObject({ code: 0, stdout: "5\n" });
  const { requests, reviewed, questions } = box.ollama;
  expect([requests.map(({ format }) => format), reviewed.length, questions]).toEqual([[undefined, undefined], 1, []]);
  expect(reviewed[0].messages.slice(0, -2)).toEqual(requests[1].messages);
  expect(reviewed[0].tools).toEqual(requests[0].tools);
});

test.each([
  ["answered or done", 0, 2],
  ["more work", 7, 3],
])("a small model's reply after a call, of which it says %j, is exit %d", async (task, code, requests) => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "So far.", NONE], { models: SMALL, task }).serve();
  expect([(await box.run(["add 2 and 3"])).code, box.ollama.requests.length]).toEqual([code, requests]);
});

test("a small model that is asked how its job stands sees the result of its change", async () => {
  const box = sandbox([calls(call("drop_user", { name: "Bob" })), "Done.", NONE], { models: SMALL, task: "more work" });
  expect((await box.serve([{ ...DROP, text: "no such user" }]).run(["--yes", "drop Bob"])).code).toBe(7);
  expect(box.ollama.questions.at(-1).messages.at(-1).content).toEndWith("drop Bob\nResult: no such user\nReply: Done.");
});

const FAILING = readOnly("find", { inputSchema: takes("name"), throws: "no such key" });

test("a small model whose call fails is asked at once to mend it", async () => {
  const replies = [calls(call("find", { name: "a" })), form("add", { a: 2, b: 3 }), "5"];
  const box = sandbox(replies, { models: SMALL }).serve([FAILING, ADD]);
  expect(await box.run(["what is a?"])).toMatchObject({ code: 0, stdout: "5\n" });
});

test.each([NONE, form("find", { name: "a" })])(
  "a small model that gives %s for the mended call has to say so",
  async (mended) => {
    const box = sandbox([calls(call("find", { name: "a" })), mended, "There is no a."], { models: SMALL });
    expect(await box.serve([FAILING]).run(["what is a?"])).toMatchObject({ code: 7, stdout: "There is no a.\n" });
    expect([box.serverCalls().length, box.ollama.requests[2].messages.at(-1).content]).toEqual([
      1,
      expect.stringContaining("not done"),
    ]);
  },
);

test("a small model that has only read, and claims the change that was asked for, is exit 7", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "The mail was sent.", NONE], {
    models: SMALL,
    task: "done or changed",
  });
  expect((await box.serve().run(["mail Jo the sum of 2 and 3"])).code).toBe(7);
});

test("a larger model is told that nothing was changed, when it is asked whether it is done", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "The mail was sent."]).serve();
  await box.run(["mail Jo the sum of 2 and 3"]);
  expect(box.ollama.reviewed[0].messages.at(-1).content).toStartWith("No call has changed anything.");
});

test("a small model that repeats a call in vain is reminded of the request", async () => {
  const add = calls(call("add", { a: 2, b: 3 }));
  const box = sandbox([add, add, "5"], { models: SMALL }).serve();
  await box.run(["add 2 and 3"]);
  expect(
    box.ollama.requests.map(({ messages }) => /results above: add 2 and 3$/.test(messages.at(-1).content)),
  ).toEqual([false, false, true]);
});

test.each([
  ["what does SUMIF do?", "It sums."],
  ["show me a call of add", '{"name": "add", "arguments": {"a": 2, "b": 3}}'],
])("a small model's bare call that it takes for an example answers %j with %j", async (prompt, answer) => {
  const reply = ({ tools }) => (tools ? '{"name": "add", "arguments": {"a": 2, "b": 3}}' : "It sums.");
  const box = sandbox([reply], { models: SMALL, task: "example" }).serve();
  expect([(await box.run([prompt])).stdout, box.serverCalls()]).toEqual([`${answer}\n`, []]);
});

test("a call with a closing bracket too many needs no second try", async () => {
  const box = sandbox(['{"name": "add", "arguments": {"a": 2, "b": 3}}}', "5"], { task: "looked up" }).serve();
  expect([(await box.run(["add 2 and 3"])).stdout, box.ollama.requests.length]).toEqual(["5\n", 2]);
});

test.each([
  [1, 7, 0],
  [2, 0, 1],
])("a model's own change that does not fit, made %d times, is exit %d", async (times, code, made) => {
  const drop = calls(call("drop_user", { name: "Bob" }));
  const box = sandbox([...Array(times).fill(drop), "ok"], { fits: false }).serve([DROP]);
  expect([(await box.run(["--yes", "who is Bob?"])).code, box.serverCalls().length]).toEqual([code, made]);
});

test("a server that sorts the keys of a call leaves the name first", async () => {
  const box = sandbox(["No access.", NONE], { task: "looked up" }).serve();
  await box.run(["add 2 and 3"]);
  const keys = Object.keys(box.ollama.requests[1].format.anyOf[1].properties);
  expect(keys.toSorted()).toEqual(["name", keys[1]]);
});

test("a model that talks is asked again after the same prompt, under a grammar that allows no call", async () => {
  const box = sandbox(["I have no access.", form("add", { a: 2, b: 3 }), "5"], { task: "looked up" }).serve();
  expect((await box.json(["add 2 and 3"])).result).toMatchObject({ exitCode: 0, text: "5", calls: { ok: 1 } });
  const [first, second] = box.ollama.requests;
  expect(second.tools).toEqual(first.tools);
  expect(second.messages.at(-1).content).toStartWith(first.messages.at(-1).content);
  expect(JSON.stringify(second.messages)).not.toContain("no access");
  expect(second.format.anyOf.flatMap(({ properties }) => properties.name.enum)).toEqual(["none", "add"]);
});

test.each([
  ["done or changed", "The mail was sent.", 7],
  ["looked up", "It is 20 degrees.", 7],
  ["writing", "A poem.", 0],
])("where the request needs something %s and no tool fits, %j is exit %d", async (task, text, code) => {
  const box = sandbox([text, NONE], { task }).serve([DROP]);
  expect(await box.run(["--yes", "do it"])).toMatchObject({ code, stdout: `${text}\n` });
  expect(box.serverCalls()).toEqual([]);
});

test("an answer about piped text needs no call", async () => {
  const box = sandbox(["At nine."], { task: "looked up" }).serve();
  expect((await box.run(["when does it open?"], { input: "It opens at nine." })).code).toBe(0);
  expect(box.ollama.requests).toHaveLength(1);
});

test.each([
  [true, 0, [{ name: "Bob" }]],
  [false, 7, []],
])("a change that only a second try brought out, where its fit is %p, is exit %d", async (fits, code, made) => {
  const box = sandbox(["Sure.", form("drop_user", { name: "Bob" }), "ok"], { task: "done or changed", fits });
  expect([(await box.serve([DROP]).run(["--yes", "Bob has left"])).code, box.serverCalls()]).toEqual([code, made]);
});

test("an essay on a tool is hung up on, and never printed", async () => {
  let sent = 0;
  async function* essay() {
    for (; sent < 500; sent++) {
      yield { message: { role: "assistant", content: sent ? "And there is more to say. " : "Use drop_user. " } };
      await Bun.sleep(2);
    }
  }
  const box = sandbox([{ chunks: essay() }, NONE, "I cannot."], { task: "done or changed" }).serve([DROP]);
  expect(await box.run(["send a mail"])).toMatchObject({ code: 7, stdout: "I cannot.\n" });
  expect(sent).toBeLessThan(500);
});

test("a small model's short reply to a general question is given without the tools in sight", async () => {
  const box = sandbox([({ tools }) => (tools ? "I have no tool for that." : "cold")], {
    models: SMALL,
    task: "writing",
  });
  expect(await box.serve().run(["opposite of hot?"])).toMatchObject({ code: 0, stdout: "cold\n" });
});

test("a failure that came as plain text is exit 7 by the model's account", async () => {
  const box = sandbox([calls(call("drop_user", { name: "Bob" })), "Done."], { reviews: [{ next: "failed" }] });
  const { result } = await box.serve([{ ...DROP, text: "no such user" }]).json(["--yes", "drop Bob"]);
  expect([result.exitCode, result.text]).toEqual([7, "Done."]);
});

test.each([
  [{ a: 5, b: 4 }, 2],
  [{ a: 2, b: 3 }, 1],
])("after an early answer, a further call with %j makes %d in all", async (args, count) => {
  const reviews = [{ next: "call", use: { name: "add", parameters: args } }];
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "5", "9"], { reviews }).serve();
  expect([(await box.run(["add 2, 3 and 4"])).code, box.serverCalls().length]).toEqual([0, count]);
});

test("a denied call is not tried a second way", async () => {
  const box = sandbox([calls(call("drop_user", { name: "Bob" })), "I may not."]).serve([DROP, ADD, readOnly("look")]);
  await box.run(["drop Bob"]);
  expect([box.ollama.reviewed, box.serverCalls()]).toEqual([[], []]);
});

test("a request for a poem gets one, after a write that does not fit was held back", async () => {
  const reply = ({ tools }) => (tools ? calls(call("drop_user", { name: "rain" })) : "A poem.");
  const box = sandbox([reply], { task: "writing", fits: false }).serve([DROP]);
  expect(await box.run(["--yes", "a poem on rain"])).toMatchObject({ code: 0, stdout: "A poem.\n" });
  expect([box.serverCalls(), box.ollama.requests[1].messages.at(-1).content]).toEqual([[], "a poem on rain"]);
});

test.each([
  ["city", 0],
  ["path", 1],
])("a small model's first read, by %s, that it finds not to fit is made %d times", async (key, made) => {
  const box = sandbox([calls(call("look", { [key]: "Rome" })), "I cannot."], { models: SMALL, fits: false });
  await box.serve([readOnly("look", { inputSchema: takes(key) })]).run(["who founded Rome?"]);
  expect(box.serverCalls()).toHaveLength(made);
});

test("a model that thinks on under the grammar, though it can do without, is not given room for more", async () => {
  const box = sandbox(["No access.", { thinking: "Let me see", reason: "length" }], { task: "looked up" }).serve();
  expect([(await box.run(["add 2 and 3"])).code, box.ollama.requests.length]).toEqual([7, 2]);
});

test.each([
  [3e9, ["system", "user"]],
  [8e9, ["user"]],
])("with tools, a model of %d parameters is first sent %j", async (weights, roles) => {
  const box = sandbox(["Hello."], { models: { tiny: { weights } } }).serve();
  await box.run(["hi"]);
  expect(box.ollama.requests[0].messages.map(({ role }) => role)).toEqual(roles);
});

const SHOWN = readOnly("all", { inputSchema: { type: "object", properties: {} }, text: "Ines: bay 14" });
const saying =
  (purpose, ending) =>
  ({ format }) =>
    format.properties.needs.enum.length > 2 ? purpose : ending;

test.each([
  ["answered or done", 0],
  ["more work", 7],
])("a reply from what the server has shown, of which the model says %j, is exit %d", async (ending, code) => {
  const box = sandbox(["So much for that.", NONE], { task: saying("looked up", ending) }).serve([SHOWN, ADD]);
  expect((await box.run(["where does Ines park?"])).code).toBe(code);
});

test("a read on a server that has shown its data is not held back", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "5"], { models: SMALL, fits: false }).serve([SHOWN, ADD]);
  await box.run(["add 2 and 3"]);
  expect(box.serverCalls()).toEqual([{}, { a: 2, b: 3 }]);
});

test("a general question that a search has not answered is answered without tools", async () => {
  const replies = [calls(call("add", { a: 2, b: 3 })), "Not found.", NONE, "Stoker."];
  const box = sandbox(replies, { models: SMALL, task: saying("writing", "more work") }).serve();
  expect(await box.run(["who wrote Dracula?"])).toMatchObject({ code: 0, stdout: "Stoker.\n" });
});

test("a small model that prints arguments in place of its answer is asked for plain words", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), '{"a": 5}', "It is 5."], { models: SMALL }).serve();
  expect(await box.run(["add 2 and 3"])).toMatchObject({ code: 0, stdout: "It is 5.\n" });
});
