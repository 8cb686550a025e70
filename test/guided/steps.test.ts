import { expect, test } from "bun:test";
import { edit, FINISH, finish, onFiles, pick, read, step, takes, write } from "../support/files.ts";
import { call, calls, found, NOT_FOUND } from "../support/ollama.ts";
import { ADD, RISKY_ADD, readOnly, sandbox, tool } from "../support/sandbox.ts";

const GUIDED = ["--tool-mode", "guided"];
const YES = [...GUIDED, "--yes"];
const models = { tiny: { weights: 3e9 } };
const ADDING = step(call("add", { a: 2, b: 3 }));
const branches = (box, index) => box.ollama.requests[index].format.anyOf.map(({ properties }) => properties);
const choices = (box, index) => branches(box, index).flatMap(({ tool }) => tool.enum);
const argumentsOf = (box, index, name) =>
  branches(box, index).find(({ tool }) => tool.enum.includes(name)).with?.properties;
const answered = (isIt) => JSON.stringify({ answered: isIt });

test("a step is one request under a grammar, with the answer as a choice, and the prompt only grows", async () => {
  const box = sandbox([ADDING, finish("It is 5.")]).serve([ADD, readOnly("other")]);
  const { result, all } = await box.json([...GUIDED, "add 2 and 3"]);
  expect(result).toMatchObject({ exitCode: 0, text: "It is 5.", steps: 2 });
  expect(all("tool_call")).toMatchObject([{ tool: "add", arguments: { a: 2, b: 3 } }]);
  const [first, second, third] = box.ollama.requests;
  expect([choices(box, 0), Object.keys(argumentsOf(box, 0, "add"))]).toEqual([
    ["add", "other", "finish"],
    ["a", "b"],
  ]);
  expect(first.messages[0].content).toContain("add(a, b): Add two numbers");
  expect([second.messages.slice(0, first.messages.length), third]).toEqual([first.messages, undefined]);
});

test("a server that sorts the keys of a form leaves them in their order", async () => {
  const box = sandbox([ADDING, finish("5", true)], { task: "read" }).serve();
  await box.run([...GUIDED, "add 2 and 3"]);
  const forms = [box.ollama.questions[0].format.properties, ...branches(box, 1), argumentsOf(box, 1, "finish")];
  const orders = forms.map((form) => Object.keys(form));
  expect(orders).toEqual(orders.map((keys) => keys.toSorted()));
});

test("arguments that their server explains are asked for with its words", async () => {
  const inputSchema = { ...takes("day"), properties: { day: { type: "string", description: "As YYYY-MM-DD" } } };
  const box = sandbox([pick("book"), '{"day":"2027-01-02"}', finish("Booked.")]).serve([tool("book", { inputSchema })]);
  await box.run([...YES, "book it"]);
  const [, asking, last] = box.ollama.requests;
  expect([argumentsOf(box, 0, "book"), box.serverCalls()]).toEqual([undefined, [{ day: "2027-01-02" }]]);
  expect(asking.messages.at(-1).content).toContain("As YYYY-MM-DD");
  expect(last.messages.slice(0, asking.messages.length)).toEqual(asking.messages);
});

test("an optional number is offered, however the prompt words it", async () => {
  const box = onFiles([FINISH, "ok"]);
  await box.run([...GUIDED, "show the first five lines of the long one"]);
  expect(Object.keys(argumentsOf(box, 0, "read_text_file"))).toEqual(["path", "tail", "head"]);
});

test("the file to read is one that is there or that the prompt names, until something has changed", async () => {
  const box = onFiles([step(write("new.txt", "x")), finish("Done.")], { task: "change" });
  await box.run([...YES, "put x in new.txt, as in b.md"]);
  expect([0, 1].map((index) => argumentsOf(box, index, "read_text_file").path.enum?.sort())).toEqual([
    ["list.txt", "named.config.ts", "new.txt", "notes/a.md", "notes/b.md"],
    undefined,
  ]);
});

test("code gives the working folder, unless the prompt names another repository", async () => {
  const sent = async (prompt, ...replies) => {
    const box = sandbox([...replies, finish("ok")]).serve([readOnly("blame", { inputSchema: takes("repo_path") })]);
    box.write("lib/.git/HEAD", "");
    await box.run([...GUIDED, prompt]);
    return box.serverCalls().map(({ repo_path }) => repo_path.replace(box.dir, "."));
  };
  expect(await sent("who did it?", step(call("blame", {})))).toEqual(["."]);
  expect(await sent("who did it in lib?", pick("blame"), '{"repo_path":"lib"}')).toEqual(["lib"]);
});

test("the steps hear how the model has put the prompt in English", async () => {
  const task = { text: JSON.stringify({ means: "Add 2 and 3.", needs: "only read the user's data" }) };
  const box = sandbox([ADDING, finish("5", true)], { task }).serve();
  await box.run([...GUIDED, "Addiere 2 und 3"]);
  expect(box.ollama.requests[0].messages.at(-1).content).toMatch(/Addiere 2 und 3\s+In other words: Add 2 and 3/);
});

test("four checks that each give the same are all made, and an empty list is an answer", async () => {
  const checks = [..."abcd"].map((item) => step(call("in_stock", { item })));
  const box = sandbox([...checks, finish("All are.", true)], { task: "read" }).serve([
    readOnly("in_stock", { inputSchema: takes("item"), text: "yes" }),
  ]);
  expect([(await box.run([...GUIDED, "a, b, c, d?"])).code, box.serverCalls().length]).toEqual([0, 4]);
  const none = sandbox([pick("list_tickets"), finish("None.", true)], { task: "read" }).serve([
    readOnly("list_tickets", { text: "[]" }),
  ]);
  expect(await none.run([...GUIDED, "Any open tickets?"])).toMatchObject({ code: 0, stdout: "None.\n" });
});

test("a model that would finish after its change has failed is told so, once", async () => {
  const inserting = (id) => step(call("insert_row", { id }));
  const box = sandbox([inserting("1"), pick("get_rows"), finish("Done."), finish("It cannot be done.")], {
    task: "change",
  });
  box.serve([tool("insert_row", { inputSchema: takes("id"), throws: "taken" }), readOnly("get_rows")]);
  expect(await box.run([...YES, "add one"])).toMatchObject({ code: 7, stdout: "It cannot be done.\n" });
  expect(box.ollama.texts[3]).toContain("Your insert_row failed");
});

test("a file that was just written is moved only if the model insists", async () => {
  const [writing, moving] = [
    step(write("new.txt", "x")),
    step(call("move_file", { source: "new.txt", destination: "b" })),
  ];
  const isMoved = async (...replies) => {
    const box = onFiles([writing, ...replies, finish("Done.")]);
    await box.run([...YES, "save x"]);
    return box.exists("b");
  };
  expect([await isMoved(moving), await isMoved(moving, moving)]).toEqual([false, true]);
});

test("what was looked up after a change is not lost behind a bare word", async () => {
  const box = onFiles([step(write("new.txt", "x")), step(read("notes/b.md")), finish("Done."), "It is 77."]);
  expect((await box.run([...YES, "save x, and tell me the code"])).stdout).toBe("It is 77.\n");
});

test("a guided call meets the same gates", async () => {
  const box = sandbox([ADDING, FINISH, "no"]).serve([RISKY_ADD]);
  expect([(await box.run([...GUIDED, "add 2 and 3"])).code, box.serverCalls()]).toEqual([6, []]);
});

test("the tool mode follows from the model's size, its servers and the flags, run after run", async () => {
  const box = sandbox([({ format }) => (format ? FINISH : "ok")], {
    models: { ...models, large: { weights: 8e9 } },
  }).serve([readOnly("read_file", { inputSchema: takes("path") })]);
  const isGuided = async (...flags) => {
    box.ollama.requests.length = 0;
    await box.run([...flags, "hi"]);
    return !box.ollama.requests[0].tools;
  };
  expect([
    await isGuided(),
    await isGuided("-m", "large"),
    await isGuided("--tool-mode", "native"),
    await isGuided(),
  ]).toEqual([true, false, false, true]);
  box.serve([ADD]);
  expect(await isGuided()).toBe(false);
  box.serve([ADD], "", { without: ["second-try"] });
  expect(await isGuided()).toBe(true);
});

test("a plugin can have a run go on in guided steps", async () => {
  const plugin = `{ name: "p", onAnswer: (_, ctx) => void (ctx.toolMode === "guided" || ctx.guide()) }`;
  const box = sandbox(["I cannot.", pick("look_up"), FINISH, "found"]).serve([readOnly("look_up")], plugin);
  expect((await box.json(["find it"])).result).toMatchObject({ text: "found", calls: { ok: 1 } });
});

test("a model that makes its own calls keeps its words beside one, where its template allows", async () => {
  const models = { tiny: { template: "{{ range .Messages }}{{ .Content }}{{ .ToolCalls }}{{ end }}" } };
  const box = sandbox([{ text: "Adding.", ...calls(call("add", { a: 2, b: 3 })) }, "5"], { models }).serve();
  await box.run(["add 2 and 3"]);
  expect([box.ollama.requests.length, box.ollama.requests[1].messages[1].content]).toEqual([2, "Adding."]);
});

test("a small model that can answer by itself is shown no tool and no file", async () => {
  const box = onFiles(["Paris", answered(true)], { models, task: "general" });
  expect(await box.run(["Capital of France?"])).toMatchObject({ code: 0, stdout: "Paris\n" });
  expect(box.ollama.texts.join()).not.toMatch(/read_text_file|list\.txt/);
});

test("one that then finds that it needs the user's data gets the tools after all", async () => {
  const box = onFiles(["Das weiß ich nicht.", answered(false), step(read("notes/b.md")), found("77")], {
    models,
    task: "general",
  });
  expect(await box.run(["Wie lautet mein Code?"])).toMatchObject({ code: 0, stdout: "77\n" });
});

test("a change that was taken for a question is made if the model insists", async () => {
  const sorting = step(write("list.txt", "rice\neggs\n"));
  const box = onFiles([NOT_FOUND, sorting, sorting, "```\nrice\neggs\n```", finish("Sorted.")], { task: "read" });
  const { code } = await box.run([...YES, "Open list.txt and sort it"]);
  expect([code, box.read("list.txt")]).toEqual([0, "rice\neggs\n"]);
  expect(box.ollama.texts[2]).toContain("only if the task says to");
});

test.each(["read", "change"])("for a %s, every step offers every tool, and the way to finish", async (task) => {
  const box = sandbox([pick("list_users"), pick("get_user"), FINISH, FINISH, "I cannot."], { task });
  await box
    .serve([readOnly("list_users"), readOnly("get_user"), tool("delete_account")])
    .run([...YES, "Cancel my flight"]);
  expect([0, 1, 2].map((index) => choices(box, index))).toEqual(
    Array(3).fill(["list_users", "get_user", "delete_account", "finish"]),
  );
  expect(box.serverCalls()).toHaveLength(2);
});

test("each of several changes is made", async () => {
  const renames = ["a", "b"].flatMap((name) =>
    step(call("move_file", { source: `notes/${name}.md`, destination: `${name}.txt` })),
  );
  const box = onFiles([...renames, FINISH, "Renamed."], { task: "change" });
  const { result } = await box.json([...YES, "Rename a.md to a.txt, b.md to b.txt"]);
  expect([result.exitCode, result.changes.length, box.exists("b.txt")]).toEqual([0, 2, true]);
});

test.each([
  [{}, 7],
  [{ without: ["unfinished"] }, 0],
])("with %j, a job that the model took for a change, and in which it made none, is exit %i", async (config, code) => {
  const mayFinish = (format) => JSON.stringify(format).includes('"finish"');
  const reply = ({ format }) => (!format ? "Done." : mayFinish(format) ? FINISH : step(read("list.txt")));
  const box = onFiles([reply], { task: "change" }, config);
  expect(await box.run([...YES, "tidy up"])).toMatchObject({ code, stdout: "Done.\n" });
});

test("a question that the files answer is one request, with no tool in view", async () => {
  const box = onFiles([found("77")], { task: "read" });
  expect(await box.run([...YES, "what is the code?"])).toMatchObject({ code: 0, stdout: "77\n" });
  expect(box.ollama.texts).toEqual([expect.not.stringContaining("read_text_file")]);
});

test("a question goes on until the results hold the answer", async () => {
  const replies = [
    NOT_FOUND,
    finish("Unknown.", false),
    step(read("notes/b.md")),
    finish("It is not unknown: 77", true),
  ];
  const box = onFiles(replies, { task: "read" });
  expect(await box.run([...YES, "the code? see list.txt"])).toMatchObject({
    code: 0,
    stdout: "It is not unknown: 77\n",
  });
  expect(box.ollama.texts[2]).toContain("not found it yet");
});

test("a question whose steps end with no answer is exit 7", async () => {
  const none = finish("Keine Ahnung.", false);
  const box = onFiles(
    [NOT_FOUND, none, step(read("list.txt")), none, step(read("list.txt")), NOT_FOUND, "Keine Ahnung."],
    { task: "read" },
  );
  const { result } = await box.json([...YES, "Was kostet Tee laut list.txt?"]);
  expect(result).toMatchObject({ exitCode: 7, text: "Keine Ahnung.", notices: ["not_found"] });
});

test.each([{ throws: "no such column" }, { text: "Database error: no such column" }, { text: "[]" }])(
  "after %j the model is not let make the same call",
  async (ending) => {
    const [a, b] = ["SELECT a", "SELECT b"].map((sql) => ({ sql }));
    const box = sandbox([step(call("query", a)), step(call("query", a)), JSON.stringify(b), FINISH, "none"]);
    await box.serve([tool("query", { inputSchema: takes("sql"), ...ending })]).run([...YES, "look it up"]);
    expect([choices(box, 1), choices(box, 3), box.serverCalls()]).toEqual([
      ["query", "finish"],
      ["query", "finish"],
      [a, b],
    ]);
  },
);

test("an order that went through is not placed again after other calls", async () => {
  const order = step(call("place_order", { item: "tea" }));
  const box = sandbox([order, pick("get_orders"), order, "Bought."]);
  await box
    .serve([tool("place_order", { inputSchema: takes("item") }), readOnly("get_orders")])
    .run([...YES, "buy tea"]);
  expect(box.serverCalls()).toEqual([{ item: "tea" }, {}]);
});

test("a status is asked for again for as long as it changes", async () => {
  const callsTo = async (more) => {
    const box = sandbox([...Array(4).fill(pick("get_status")), FINISH, "ok"]).serve([readOnly("get_status", more)]);
    return (await box.json([...YES, "my build's status"])).all("tool_call").length;
  };
  expect([await callsTo({ counts: 1 }), await callsTo({ text: "passed" })]).toEqual([4, 2]);
});

test.each([
  [
    "an edit that takes the first back",
    [edit("list.txt", "rice", "milk"), edit("list.txt", "milk", "rice")],
    "eggs\nmilk\n",
  ],
  [
    "a write that takes it back",
    [read("list.txt"), write("list.txt", "eggs\nmilk"), "```\neggs\nmilk\n```", write("list.txt", "eggs\nrice")],
    "eggs\nmilk\n",
  ],
  ["another edit", [edit("list.txt", "rice", "milk"), edit("list.txt", "milk", "milk\ntea")], "eggs\nmilk\ntea\n"],
])("a second change that is %s leaves the file as it should", async (_name, made, left) => {
  const box = onFiles([...made.map((one) => (one.function ? step(one) : one)), FINISH, "Done."]);
  await box.run([...YES, "swap rice for milk"]);
  expect(box.read("list.txt")).toBe(left);
});

test("a read's idle filter is left out", async () => {
  const box = sandbox([step(call("list_orders", { order: "desc", tag: "" })), FINISH, "ok"]);
  await box
    .serve([tool("list_orders", { inputSchema: { ...takes("order", "tag"), required: ["order"] } })])
    .run([...YES, "my orders"]);
  expect(box.serverCalls()).toEqual([{ order: "desc" }]);
});

test("where the model only mangles the tool's name, the task says what the arguments are for", async () => {
  const box = sandbox([pick("post_note", "postnote , tool="), '{"channel":"C42"}', FINISH, "Posted."]);
  await box.serve([tool("post_note", { inputSchema: takes("channel") })]).run([...YES, "a note for C42 please"]);
  expect(box.ollama.requests[1].messages.at(-1).content).toEndWith("to do this: a note for C42 please");
});

test("a few dozen tools are all offered, and of more, the best get a line and the next their names", async () => {
  const systemWith = async (length) => {
    const box = sandbox([FINISH, "ok"]).serve(
      Array.from({ length }, (_, at) => readOnly(`t${at}`, { description: `Topic${at}` })),
    );
    await box.run([...GUIDED, "topic119"]);
    return box.ollama.requests[0].messages[0].content;
  };
  expect((await systemWith(36)).match(/^t\d+\(\): /gm)).toHaveLength(36);
  const system = await systemWith(120);
  expect([system.match(/^t\d+\(\): /gm).length, /^More tools: (.*)/m.exec(system)[1].split(" ").length]).toEqual([
    16, 64,
  ]);
  expect(system).toContain("t119(): Topic119");
});

test("an answer in a format follows guided steps", async () => {
  const box = sandbox([ADDING, FINISH, "It is 5.", '"odd"']).serve();
  expect(await box.run([...GUIDED, "--choice", "odd,even", "2 and 3"])).toMatchObject({ code: 0, stdout: "odd\n" });
});

test("a guided run replays", async () => {
  const box = onFiles([found("Eggs.")], { task: "read" });
  await box.run([...GUIDED, "--record", "../run.jsonl", "What is first in list.txt?"]);
  box.write("list.txt", "word ".repeat(1000));
  expect(await box.run(["replay", "../run.jsonl", "--check"])).toMatchObject({ code: 0, stdout: "Eggs.\n" });
});

test("what a plugin keeps from the model is in none of the host's own questions", async () => {
  const hiding = `{ name: "hide", beforeModel: ({ messages }) => ({ messages: messages.map((one) => ({ ...one, text: one.text.replaceAll("5120", "X") })) }) }`;
  const box = onFiles(["Yes.", answered(true)], { models, task: "attached" }, {}, hiding);
  expect((await box.run(["is 5120 even?"], { input: "5120" })).stdout).toBe("Yes.\n");
  expect(JSON.stringify([box.ollama.questions, box.ollama.requests])).not.toContain("5120");
});

test("a prompt with a file name keeps its tools, though the model takes it for a general one", async () => {
  const box = onFiles([step(write("out.txt", "hello")), FINISH, "Done."], { models, task: "general" });
  expect([(await box.run(["--yes", "hello into out.txt"])).code, box.read("out.txt")]).toEqual([0, "hello"]);
});

test.each([
  ["worries.txt", "worries.txt"],
  ["worryes.txt", "worryes.txt"],
])("a new name that is misspelled is sent back once, and the model's next is %s", async (second, made) => {
  const move = (destination) => step(call("move_file", { source: "list.txt", destination }));
  const box = onFiles([move("worryes.txt"), move(second), finish("Done.")], { task: "change" });
  const { code } = await box.run(["--tool-mode", "guided", "--yes", "list.txt should be called worries.txt"]);
  expect([code, box.exists(made), box.ollama.texts[1]]).toEqual([0, true, expect.stringContaining("says worries.txt")]);
});

test("a prompt that seems general is shown the file whose stem it has", async () => {
  const box = onFiles([finish("1240")], { task: "general" });
  box.write("manuals/kiln.txt", "Glaze firing: 1240 degrees.");
  const { stdout } = await box.run(["--tool-mode", "guided", "how hot must a kiln be?"]);
  expect([stdout, box.ollama.texts[0]]).toEqual(["1240\n", expect.stringContaining("Glaze firing")]);
});

test("a prompt about what is piped in is answered from that, and a batch is asked about once", async () => {
  const box = onFiles([({ format }) => (format ? answered(true) : "It is short.")], { models, task: "attached" });
  expect((await box.run(["summarize"], { input: "A short text" })).stdout).toBe("It is short.\n");
  expect((await box.run(["--each", "summarize"], { input: "a\nb\n" })).stdout).toBe("It is short.\n".repeat(2));
  expect([box.ollama.questions.length, box.ollama.texts.join()]).toEqual([2, expect.not.stringContaining("list.txt")]);
});

test("the order that --code adds is no piped text", async () => {
  const box = onFiles([({ format }) => (format ? answered(true) : "```\nls\n```")], { models, task: "general" });
  expect((await box.run(["--code", "a hello world in sh"])).stdout).toBe("ls\n");
  expect(box.ollama.questions[0].messages[0].content).not.toContain("attaches");
});

test("a question that the model takes for general knowledge still reaches a calculator", async () => {
  const box = sandbox([ADDING, finish("5")], { models, task: "general" }).serve();
  expect([(await box.run([...GUIDED, "what is 2 + 3?"])).stdout, box.serverCalls()]).toEqual(["5\n", [{ a: 2, b: 3 }]]);
});

test.each([
  ["Search the notes by a query", [{ query: "Ada" }]],
  ["Run a SELECT query", []],
])(
  "beside a tool to %j, a question that the model takes for general knowledge makes the calls %j",
  async (description, made) => {
    const isStep = ({ format }) => !!format?.anyOf;
    const first = (body) => (isStep(body) ? step(call("look", { query: "Ada" })) : "In London.");
    const box = sandbox([first, (body) => (isStep(body) ? finish("In Tromso.") : answered(true))], {
      models,
      task: "general",
    });
    await box
      .serve([readOnly("look", { description, inputSchema: takes("query") })])
      .run([...GUIDED, "where does Ada live?"]);
    expect(box.serverCalls()).toEqual(made);
  },
);
