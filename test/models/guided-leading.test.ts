import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { readOnly, realServer, sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided", "--yes"];
const SMALL = { models: { tiny: { weights: 3e9 } } };
const pick = (name, next = "go on") => JSON.stringify({ next, tool: name });
const FINISH = pick("finish");
const about = (topic) => JSON.stringify({ about: topic });
const choices = (box, index) => box.ollama.requests[index].format.properties.tool.enum;
const takes = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const SQL = takes({ query: { type: "string" } });

function onFiles(replies, options) {
  const box = sandbox(replies, options).configure({ mcpServers: { fs: realServer("filesystem", ".") } });
  box.write("list.txt", "eggs\nrice\n");
  box.write("notes/a.md", "see b.md");
  box.write("notes/b.md", "the code is 77");
  return box;
}
const reading = (path) => [pick("read_text_file"), JSON.stringify({ path })];
const writing = (content) => [pick("write_file"), JSON.stringify({ path: "list.txt", content })];

test("a small model that can answer by itself is shown no tool and no file", async () => {
  const box = onFiles([about("general"), "Paris"], SMALL);
  expect((await box.run([...GUIDED, "Capital of France?"])).stdout).toBe("Paris\n");
  expect(box.ollama.requests[1].messages).toEqual([{ role: "user", content: "Capital of France?" }]);
  expect(box.ollama.texts.join()).not.toContain("read_text_file");
});

test("a model that cannot say what a prompt is about keeps its tools", async () => {
  const box = onFiles([{ text: "{  ", reason: "length" }, FINISH, "Paris"], SMALL);
  expect(await box.run([...GUIDED, "Capital of France?"])).toMatchObject({ code: 0, stdout: "Paris\n" });
  expect(choices(box, 1)).toContain("read_text_file");
});

test.each([
  ["personal", "77", ["tools_selected", "guided"]],
  ["general", "I cannot know.", ["tools_selected"]],
])("a small model's answer with no call, on a %s matter, ends as %j", async (topic, text, notices) => {
  const box = onFiles(["I cannot know.", about(topic), ...reading("notes/b.md"), "77"], SMALL);
  expect((await box.json(["what is my code?"])).result).toMatchObject({ text, notices });
});

test("a larger model's answer with no call costs no other request", async () => {
  const box = onFiles(["I cannot know."], { models: { tiny: { weights: 8e9 } } });
  await box.run(["what is my code?"]);
  expect(box.ollama.requests).toHaveLength(1);
});

test("a narration that runs into the length limit falls to guidance", async () => {
  const box = onFiles([{ text: "First, you", reason: "length" }, ...reading("list.txt"), "eggs"]);
  expect((await box.json(["what is first in list.txt?"])).result).toMatchObject({ exitCode: 0, text: "eggs" });
});

test("a small model that repeats a call falls to guidance", async () => {
  const again = calls(call("read_text_file", { path: "list.txt" }));
  const { result } = await onFiles([again, again, "eggs"], SMALL).json(["what is first in list.txt?"]);
  expect(result).toMatchObject({ exitCode: 0, text: "eggs", notices: expect.arrayContaining(["guided"]) });
});

test("a question ends when the results hold the answer, and not before", async () => {
  const box = onFiles([...reading("notes/a.md"), FINISH, "unknown", ...reading("notes/b.md"), "77"]);
  const { result, all } = await box.json([...GUIDED, "what is the code?"]);
  expect([result.text, all("tool_call").map((made) => made.arguments.path)]).toEqual([
    "77",
    ["notes/a.md", "notes/b.md"],
  ]);
  expect(choices(box, 4)).not.toContain("finish");
});

test("with every file named, the tools that find one are left out, unless the prompt speaks of them", async () => {
  const box = onFiles([FINISH, "ok", FINISH, "ok"]);
  await box.run([...GUIDED, "what is the code?"]);
  await box.run([...GUIDED, "which files are hidden?"]);
  expect([0, 2].map((index) => choices(box, index).includes("list_directory"))).toEqual([false, true]);
});

test("a file is read before it is changed, and adding to it loses no line", async () => {
  const box = onFiles([...reading("list.txt"), ...writing("milk\n"), ...writing("eggs\nrice\nmilk\n"), "Added."]);
  const { all } = await box.json([...GUIDED, "add milk to list.txt"]);
  expect([choices(box, 0), box.read("list.txt")]).toEqual([["read_text_file"], "eggs\nrice\nmilk\n"]);
  expect(all("tool_result")[1].text).toContain("would erase list.txt");
  expect(choices(box, 2).filter((name) => /get_file_info|edit_file/.test(name))).toEqual([]);
});

test("a move onto a folder is explained, and not redirected", async () => {
  const box = onFiles([pick("move_file"), '{"source":"list.txt","destination":"notes"}', FINISH, "no"]);
  const { all } = await box.json([...GUIDED, "--max-steps", "2", "move list.txt into notes"]);
  expect([all("tool_result")[0].text, box.exists("list.txt")]).toEqual([
    expect.stringContaining("notes/list.txt"),
    true,
  ]);
});

test("rows are sampled, and an INSERT where an update was ordered is held back", async () => {
  const statement = (query) => [pick("write_query"), JSON.stringify({ query })];
  const box = sandbox([
    ...statement("INSERT INTO stock VALUES (9)"),
    ...statement("UPDATE stock SET n = 9"),
    "Done.",
  ]).serve([
    tool("list_tables", { text: "[{'name': 'stock'}]" }),
    tool("describe_table", { inputSchema: takes({ table: { type: "string" } }), text: "[{'name': 'item'}]" }),
    tool("read_query", { description: "Run a SELECT", inputSchema: SQL, text: "[{'item': 'bolt'}]" }),
    tool("write_query", { inputSchema: SQL, text: "1 row" }),
    tool("append_insight", { text: "ok" }),
  ]);
  expect((await box.run([...GUIDED, "update the stock to 9"])).code).toBe(0);
  expect(box.ollama.texts[0]).toContain("stock has rows such as ('bolt')");
  expect(choices(box, 0)).not.toContain("append_insight");
  expect(box.serverCalls().flatMap(({ query }) => query ?? [])).toEqual([
    "SELECT * FROM stock LIMIT 3",
    "UPDATE stock SET n = 9",
  ]);
});

test("a number that nobody told is looked up, and a step that nobody asked for is not taken", async () => {
  const order = (price) => [pick("place_order"), JSON.stringify({ price })];
  const box = sandbox([...order(123.45), pick("get_quote"), ...order(227.16), pick("ring_bell"), "Bought."]).serve([
    tool("place_order", { inputSchema: takes({ price: { type: "number" } }), text: "placed" }),
    tool("get_quote", { text: "227.16" }),
    tool("ring_bell", { text: "rung" }),
  ]);
  const { result } = await box.json([...GUIDED, "I want an order at the going rate"]);
  expect([result.text, box.serverCalls()]).toEqual(["Bought.", [{}, { price: 227.16 }]]);
});

test("a tool that has nothing to do with the model's own words gets a second look", async () => {
  const box = sandbox([pick("alpha", "fetch the weather"), '{"tool":"beta"}', FINISH, "Rain."]).serve([
    readOnly("alpha", { description: "Counts sheep", text: "3" }),
    readOnly("beta", { description: "Gives the weather", text: "rain" }),
  ]);
  expect((await box.json([...GUIDED, "umbrella today"])).all("tool_call")).toMatchObject([{ tool: "beta" }]);
});

test("of many tools, the best get a line and the next their names", async () => {
  const many = Array.from({ length: 120 }, (_, index) => readOnly(`t${index}`, { description: `Topic${index}` }));
  const box = sandbox([FINISH, "ok"]).serve(many);
  await box.run([...GUIDED, "topic119"]);
  const system = box.ollama.requests[0].messages[0].content;
  expect([system.match(/^t\d+: /gm).length, /^More tools: (.*)/m.exec(system)[1].split(" ").length]).toEqual([16, 64]);
  expect(system).toContain("t119: Topic119");
});

test("an order that went through is not placed again after other calls", async () => {
  const order = [pick("place_order"), '{"amount":5}'];
  const box = sandbox([...order, pick("order_alert"), ...order, "Bought."]).serve([
    tool("place_order", { inputSchema: takes({ amount: { type: "number" } }), text: "placed" }),
    tool("order_alert", { text: "on" }),
  ]);
  const { result } = await box.json([...GUIDED, "I want an order of 5"]);
  expect([result.text, box.serverCalls()]).toEqual(["Bought.", [{ amount: 5 }, {}]]);
});

test.each([
  ["guided", [about("general")]],
  ["auto", []],
])("in %s mode, a small model that says that it has no access is made to look", async (mode, opening) => {
  const box = onFiles([...opening, "Sorry, I don't have access to that.", ...reading("notes/b.md"), "77"], SMALL);
  const { result } = await box.json(["--tool-mode", mode, "what is my code?"]);
  expect(result).toMatchObject({ exitCode: 0, text: "77", calls: { ok: 1 } });
});

test("a result that came twice is shown once for the answer", async () => {
  const read = calls(call("read_text_file", { path: "notes/b.md" }));
  const box = onFiles([read, read, "77"], SMALL);
  expect((await box.json(["what is in notes/b.md?"])).result).toMatchObject({ text: "77", calls: { ok: 2 } });
  expect(JSON.stringify(box.ollama.requests.at(-1).messages).match(/You ran/g)).toHaveLength(1);
});

test.each([
  ["eggs\nrice\n", "eggs\nrice\nmilk", "eggs\nrice\nmilk\n"],
  ["eggs\r\nrice\r\n", "eggs\nrice\nmilk", "eggs\r\nrice\r\nmilk\r\n"],
  ["eggs\nrice", "eggs\nrice\nmilk", "eggs\nrice\nmilk"],
  ["eggs\r\nrice\r\n", "eggs\nrice\n", "eggs\nrice\n"],
])("a file of %j that is rewritten as %j holds %j", async (old, written, kept) => {
  const box = onFiles([...reading("list.txt"), ...writing(written), FINISH, "Done."]);
  box.write("list.txt", old);
  await box.run([...GUIDED, "update list.txt: eggs, rice, milk"]);
  expect(box.read("list.txt")).toBe(kept);
});
