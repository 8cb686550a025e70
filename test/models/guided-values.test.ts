import { expect, test } from "bun:test";
import { realServer, sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided", "--yes"];
const pick = (name, next = "go on") => JSON.stringify({ next, tool: name });
const step = (name, args) => [pick(name), JSON.stringify(args)];
const FINISH = pick("finish");
const choices = (box, index) => box.ollama.requests[index].format.properties.tool.enum;
const takes = (notes, type = "string") => ({
  type: "object",
  properties: Object.fromEntries(Object.entries(notes).map(([key, description]) => [key, { type, description }])),
  required: Object.keys(notes),
});
const POST = tool("post_note", { inputSchema: takes({ channel_id: "The ID of the channel" }), text: "posted" });
const CHANNELS = tool("list_channels", { text: "garden is C42" });

test("a name where an id is wanted leads to the tool that is named for it", async () => {
  const posting = (channel_id) => step("post_note", { channel_id });
  const box = sandbox([...posting("garden"), "unknown", ...posting("C42"), FINISH, "Posted."]).serve([POST, CHANNELS]);
  const { result } = await box.json([...GUIDED, "a note for garden please"]);
  expect([result.exitCode, box.serverCalls()]).toEqual([0, [{}, { channel_id: "C42" }]]);
  expect(box.ollama.requests[2].messages).toEqual([
    { role: "user", content: expect.stringContaining("Wanted: The ID") },
  ]);
});

test("an id that the task gives costs no other request", async () => {
  const box = sandbox([...step("post_note", { channel_id: "C42" }), FINISH, "Posted."]).serve([POST, CHANNELS]);
  expect((await box.run([...GUIDED, "a note for C42 please"])).stdout).toBe("Posted.\n");
  expect(box.serverCalls()).toEqual([{ channel_id: "C42" }]);
});

test("a call that is dropped after its lookup leaves the job unfinished", async () => {
  const box = sandbox([...step("post_note", { channel_id: "garden" }), "unknown", FINISH, "Done!"]).serve([
    POST,
    CHANNELS,
  ]);
  const { result } = await box.json([...GUIDED, "a note for garden please"]);
  expect(result).toMatchObject({
    exitCode: 7,
    text: "Done!",
    error: { message: expect.stringContaining("post_note") },
  });
});

test("what the task says to check is looked at before anything changes", async () => {
  const box = sandbox([pick("get_price"), pick("book_seat"), FINISH, "Booked."]).serve([
    tool("book_seat"),
    tool("get_price"),
  ]);
  await box.run([...GUIDED, "I want a seat, but check the price first"]);
  expect([choices(box, 0), choices(box, 1)]).toEqual([["get_price"], expect.arrayContaining(["book_seat"])]);
});

test("after a read, a tool that has nothing to do with the task is refused", async () => {
  const box = sandbox([pick("get_distance"), pick("start_engine"), FINISH, "9 miles."]).serve([
    tool("get_distance", { text: "9" }),
    tool("start_engine", { description: "Starts the engine" }),
  ]);
  const { result, all } = await box.json([...GUIDED, "I would love to know the distance"]);
  expect([result.text, all("tool_call").map((made) => made.tool)]).toEqual(["9 miles.", ["get_distance"]]);
  expect(box.ollama.texts[2]).toContain("Not start_engine");
});

test("a status that is pending is asked for again, and one that is final is not", async () => {
  const callsAfter = async (text) => {
    const box = sandbox([pick("get_status"), pick("get_status"), FINISH, "ok"]).serve([tool("get_status", { text })]);
    return (await box.json([...GUIDED, "my build's status"])).all("tool_call").length;
  };
  expect([await callsAfter("still running"), await callsAfter("passed")]).toEqual([2, 1]);
});

test("an option is spelt as its description lists it, and idle filters are left out", async () => {
  const inputSchema = { ...takes({ order: "The order (ASC/DESC)", since: "", tag: "" }), required: ["order"] };
  const box = sandbox([...step("list_orders", { order: "desc", since: "2026-01-01", tag: "" }), FINISH, "ok"]).serve([
    tool("list_orders", { inputSchema }),
  ]);
  await box.run([...GUIDED, "my orders, newest first"]);
  expect(box.serverCalls()).toEqual([{ order: "DESC" }]);
});

function onSettings(replies) {
  const box = sandbox([...step("read_text_file", { path: "ui.ini" }), ...replies]);
  box.configure({ mcpServers: { fs: realServer("filesystem", ".") } }).write("ui.ini", "theme = light\nfont = 12\n");
  return box;
}
const editing = (...pairs) =>
  step("edit_file", { path: "ui.ini", edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) });

test.each([
  ["an edit", editing(["theme = light", "theme = dark"], ["font = 12", ""])],
  ["a write", step("write_file", { path: "ui.ini", content: "theme = dark\n" })],
])("%s that also takes a line which the task does not speak of is held back", async (_kind, careless) => {
  const box = onSettings([...careless, ...editing(["theme = light", "theme = dark"]), "Done."]);
  const { all } = await box.json([...GUIDED, "set the theme to dark in ui.ini"]);
  expect([all("tool_result")[1].text, box.read("ui.ini")]).toEqual([
    expect.stringContaining('"font = 12"'),
    "theme = dark\nfont = 12\n",
  ]);
});

test.each([
  ["I cannot find it.", 7],
  ["It is 12.", 0],
])("a question whose steps end with no answer, and then %j, is exit %i", async (last, exitCode) => {
  const box = onSettings(["unknown", pick("get_file_info", "answer the user"), last]);
  expect((await box.json([...GUIDED, "what is the size in ui.ini?"])).result).toMatchObject({ exitCode, text: last });
});

test("a figure in a report that no result has is asked for again", async () => {
  const SQL = takes({ query: "" });
  const box = sandbox([
    ...step("write_query", { query: "INSERT INTO books VALUES ('Ferry')" }),
    ...step("read_query", { query: "SELECT count(*) FROM books" }),
    FINISH,
    "There are now 5.",
    "There are now 4.",
  ]).serve([
    tool("write_query", { inputSchema: SQL, text: "done" }),
    tool("read_query", { inputSchema: SQL, text: "4" }),
  ]);
  const { stdout } = await box.run([...GUIDED, "add Ferry to the table, then tell me how many books there are"]);
  expect(stdout).toBe("There are now 4.\n");
});

test("where the model only mangles the tool's name, the task says what the arguments are for", async () => {
  const box = sandbox([pick("post_note", "postnote , tool="), '{"channel_id":"C42"}', FINISH, "Posted."]).serve([POST]);
  await box.run([...GUIDED, "a note for C42 please"]);
  expect(box.ollama.requests[1].messages.at(-1).content).toEndWith("to do this: a note for C42 please");
});

test("an edit of a text that the file lacks shows the model the file, and asks nobody", async () => {
  const box = onSettings([...editing(["theme=blue", "theme = dark"]), FINISH]);
  const { all } = await box.json(["--tool-mode", "guided", "--max-steps", "3", "set the theme to dark in ui.ini"]);
  expect(all("tool_result")[1]).toMatchObject({
    status: "error",
    text: expect.stringContaining("which holds:\ntheme = light"),
  });
});

test("a write that would erase what it is to add to is sent back before anybody is asked", async () => {
  const box = onSettings([...step("write_file", { path: "ui.ini", content: "bell = off" }), FINISH]);
  const { all } = await box.json(["--tool-mode", "guided", "--max-steps", "3", "add 'bell = off' to ui.ini"]);
  expect(all("tool_result")[1]).toMatchObject({ status: "error", text: expect.stringContaining("would erase ui.ini") });
});

test.each([
  ["a question", "what is the size in ui.ini?", []],
  ["any prompt", "the size in ui.ini", [FINISH]],
])(
  "a step in place of the answer to %s is not printed, and is asked for again with no step in view",
  async (_kind, prompt, steps) => {
    const box = onSettings([...steps, pick("search_files"), "It is 12."]);
    expect(await box.run([...GUIDED, "--system-prompt", "Be brief.", prompt])).toMatchObject({
      code: 0,
      stdout: "It is 12.\n",
    });
    expect(box.ollama.requests.at(-1).messages[0]).toEqual({ role: "system", content: "Be brief." });
  },
);

test("an answer that is other JSON is printed", async () => {
  const box = onSettings([FINISH, '{"font": 12}']);
  expect((await box.run([...GUIDED, "the size in ui.ini"])).stdout).toBe('{"font": 12}\n');
});

test("an answer that owns to having nothing, in other words than it was told to, is exit 7", async () => {
  const nothing = "The file does not contain any information on that.";
  const box = onSettings([nothing, pick("get_file_info", "answer the user"), nothing]);
  expect((await box.json([...GUIDED, "what is the size in ui.ini?"])).result.exitCode).toBe(7);
});

test.each([
  ["an edit", editing(["theme = dark", "theme = light"])],
  ["a write", step("write_file", { path: "ui.ini", content: "theme = light\nfont = 12" })],
])("%s that takes back the change just made ends the steps", async (_kind, undoing) => {
  const box = onSettings([...editing(["theme = light", "theme = dark"]), ...undoing, "Done."]);
  const { result } = await box.json([...GUIDED, "I want a dark theme in the file ui.ini"]);
  expect([result.text, box.read("ui.ini")]).toEqual(["Done.", "theme = dark\nfont = 12\n"]);
});

test("a second change to the same file is made", async () => {
  const edits = [...editing(["theme = light", "theme = dark"]), ...editing(["font = 12", "font = 14"])];
  const box = onSettings([...edits, FINISH, "Done."]);
  await box.run([...GUIDED, "I want a dark theme and font 14 in the file ui.ini"]);
  expect(box.read("ui.ini")).toBe("theme = dark\nfont = 14\n");
});
