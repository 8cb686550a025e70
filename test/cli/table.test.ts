import { expect, test } from "bun:test";
import { parseLines, sandbox } from "../support/sandbox.ts";

const CSV = ["--each", "--input", "csv", "--output", "csv"];
const SCHEMA = JSON.stringify({ type: "object", properties: { kind: { type: "string" }, n: { type: "number" } } });
const sent = (box, index = 0) => box.ollama.requests.at(index).messages.at(-1).content;
const FAILS = { status: 400, error: "no" };

test.each([
  ['id;Text\r\n1;"a;b"\r\n', 'id;Text;answer\n1;"a;b";ok\n'],
  ["\ufeffid\tText\n1\ta\n", "id\tText\tanswer\n1\ta\tok\n"],
  ["sep=|\nid|Text\n1|=A1\n", "sep=|\nid|Text|answer\n1|=A1|ok\n"],
  ["id,Answer\n1,x\n,\n2,y\n", "id,Answer,answer_answer\n1,x,ok\n,,\n2,y,ok\n"],
  ["id,Text\n", "id,Text,answer\n"],
])("a table keeps its header, separator and cells: %j", async (input, stdout) => {
  expect(await sandbox().run([...CSV, "label"], { input })).toMatchObject({ code: 0, stdout });
});

test("no answer becomes a formula, and a number stays one", async () => {
  const box = sandbox(["=SUM(A1)", "@x", "-5", "-2+3", "+cmd", "a;=b", "two\nlines"]);
  const { stdout } = await box.run(["--each", "--output", "csv", "say"], { input: "1\n2\n3\n4\n5\n6\n7\n" });
  expect(stdout).toBe(`line,answer\n1,'=SUM(A1)\n2,'@x\n3,-5\n4,'-2+3\n5,'+cmd\n6,"a;=b"\n7,"two\nlines"\n`);
});

test("a schema gives the columns, and a failed row stays with empty ones", async () => {
  const box = sandbox([FAILS, '{"n":-1}', '{"kind":"bug","n":2}']);
  const outcome = await box.run([...CSV, "--schema", SCHEMA, "label"], { input: "id,t\n1,a\n2,b\n3,c,stray\n4,d\n" });
  expect(outcome).toMatchObject({ code: 1, stdout: "id,t,kind,n\n1,a,,\n2,b,,-1\n3,c,,,stray\n4,d,bug,2\n" });
});

test("JSON lines keep every digit, and say why a record failed; as CSV, a later field is reported", async () => {
  const input = '{"id":12345678901234567890}\n\n{"id":2,"more":1}\n';
  const args = ["--each", "--input", "jsonl", "say", "--output"];
  const { stdout } = await sandbox(["ok", FAILS]).run([...args, "jsonl"], { input });
  expect(stdout).toStartWith('{"id":12345678901234567890,"answer":"ok"}\n{"id":2,"more":1,"error":"');
  expect(await sandbox().run([...args, "csv", "-q"], { input })).toMatchObject({
    stdout: "id,answer\n12345678901234567890,ok\n2,ok\n",
    stderr: expect.stringContaining("its field more is left out"),
  });
});

test("a resumed batch and a replay print the whole table", async () => {
  const box = sandbox(["x", FAILS, "y"]);
  const input = "id;t\n1;a\n2;b\n";
  await box.run([...CSV, "--out", "o.jsonl", "say"], { input });
  expect((await box.run([...CSV, "--out", "o.jsonl", "say"], { input })).stdout).toBe("id;t;answer\n1;a;x\n2;b;y\n");
  expect(box.ollama.requests).toHaveLength(3);
  const { stdout } = await box.run([...CSV, "--record", "r.jsonl", "say"], { input });
  expect(await box.run(["replay", "r.jsonl", "--check"])).toMatchObject({ code: 0, stdout });
});

test("--output needs --each, and excludes --json", async () => {
  for (const args of [
    ["--output", "csv"],
    [...CSV, "--json"],
  ])
    expect((await sandbox().run([...args, "hi"])).code).toBe(2);
});

const MANY = ["card", "loan", "tax"]
  .flatMap((label) =>
    Array.from({ length: 12 }, (_, n) => JSON.stringify({ text: `about ${label}s number${n}`, label })),
  )
  .join("\n");

test("of many examples the near ones follow a shared start, and a record's own label is not shown", async () => {
  const box = sandbox(['"loan"']);
  box.write("e.jsonl", MANY);
  const input = '{"text":"my loans","label":"SECRET"}\n{"text":"cards number7","label":"SECRET"}\n';
  const args = ["--each", "--input", "jsonl", "--examples", "e.jsonl", "--record", "r.jsonl", "Label it"];
  expect(await box.run(args, { input })).toMatchObject({
    code: 0,
    stdout: "loan\nloan\n",
    stderr: expect.stringContaining("3 labels"),
  });
  const shared = sent(box).slice(0, sent(box).indexOf('Answer: "tax"'));
  expect([sent(box, 1).startsWith(shared), box.ollama.requests[0].format.enum]).toEqual([
    true,
    ["card", "loan", "tax"],
  ]);
  expect(sent(box, 1)).toEndWith('Input: about cards number7\nAnswer: "card"\n\nInput: cards number7\nAnswer:');
  expect(sent(box)).not.toMatch(/SECRET|taxs number5/);
  expect((await box.run(["replay", "r.jsonl", "--check"])).code).toBe(0);
});

test("a few examples in a spreadsheet's CSV all come, in a single run too", async () => {
  const box = sandbox(['{"kind":"bug","n":3}']);
  box.write("e.csv", "\ufeffSubject;kind;n\r\nIt crashes;bug;1\r\nHow?;question;2\r\n");
  await box.run(["--examples", "e.csv", "--schema", SCHEMA, "Sort it"], { input: "It hangs\n" });
  expect(sent(box)).toEndWith('Input: How?\nAnswer: {"kind":"question","n":2}\n\nInput: It hangs\nAnswer:');
  await box.run(["--each", "--input", "csv", "--examples", "e.csv", "--schema", SCHEMA, "Sort {{subject}}"], {
    input: "id,subject\n7,It hangs\n",
  });
  expect(sent(box, 1)).toMatch(/^Sort <subject>\n.*Input: It hangs\nAnswer:$/s);
});

test.each([
  ["text,label\nhi,greeting\nx,bug\n", "Example 1 has the answer greeting"],
  ["text,label\nhi,\nx,bug\n", "Example 1 has no answer in label"],
  ["text\nhi\n", "needs an input and an answer"],
  ['{"text":"a","label":"bug"}\n{"text":\n', "e.txt: Record 2: It is not JSON"],
  ["", "It has no rows"],
])("faulty examples stop the run: %j", async (text, message) => {
  const box = sandbox();
  box.write("e.txt", text);
  const outcome = await box.run(["--each", "--examples", "e.txt", "--choice", "bug,question", "label"], {
    input: "a\n",
  });
  expect([outcome.code, outcome.stderr, box.ollama.requests]).toEqual([2, expect.stringContaining(message), []]);
});

test("confidence weighs only the tokens that lead to a choice", async () => {
  const weighed = (token, probability, rivals = {}) => ({
    message: { role: "assistant", content: token },
    logprobs: [
      {
        token,
        logprob: Math.log(probability),
        top_logprobs: Object.entries({ [token]: probability, ...rivals }).map(([token, p]) => ({
          token,
          logprob: Math.log(p),
        })),
      },
    ],
  });
  const chunks = [
    weighed('"', 0.01, { The: 0.9 }),
    weighed("bug", 0.3, { quest: 0.1, b: 0.1, cat: 0.5 }),
    weighed('"', 0.5),
    { done: true },
  ];
  const args = ["--each", "--choice", "bug,question", "--output", "jsonl", "label"];
  expect(parseLines((await sandbox([{ chunks }]).run(args, { input: "a\n" })).stdout)).toEqual([
    { line: "a", answer: "bug", confidence: 0.8 },
  ]);
  expect(parseLines((await sandbox(['"bug"']).run(args, { input: "a\n" })).stdout)).toEqual([
    { line: "a", answer: "bug" },
  ]);
});

test("a title above an empty row and the header gets a warning", async () => {
  const { stderr } = await sandbox().run([...CSV, "label"], { input: "Report,\n,\nid,text\n1,a\n" });
  expect(stderr).toContain("1 line above the table");
});

test.each([
  ["id,subject\n7,It hangs\n", 2, "(id, subject) have only id in common with the examples' (id, text)"],
  ["key,subject\n7,It hangs\n", 2, "have none in common"],
  ["text,date\nIt hangs,May\n", 0, ""],
])("examples of id and text, on the records %j, are exit %i", async (input, code, message) => {
  const box = sandbox(['"bug"']);
  box.write("e.csv", "id,text,label\n1,It crashes,bug\n2,How do I log in?,question\n");
  const outcome = await box.run([...CSV, "--examples", "e.csv", "label"], { input });
  expect([outcome.code, outcome.stderr]).toEqual([code, expect.stringContaining(message)]);
  expect(box.ollama.requests).toHaveLength(code === 0 ? 1 : 0);
});

test("the label before the examples' answers is no part of an answer", async () => {
  const box = sandbox([{ text: ["Answer:", " a wish"] }]);
  box.write("e.csv", "text,label\nIt crashes,a fault\nHow do I log in?,a question\n");
  expect((await box.run(["--examples", "e.csv", "label"], { input: "Add a dark mode" })).stdout).toBe("a wish\n");
});

test.each([
  ["lines", "=1+1\n- bullet\n@bob\n-5\na;=b\n", `line,answer\n'=1+1,ok\n'- bullet,ok\n'@bob,ok\n-5,ok\n"a;=b",ok\n`],
  ["jsonl", '{"=k":"+v"}\n', "'=k,answer\n'+v,ok\n"],
])("a record of %s that becomes a cell is text", async (kind, input, stdout) => {
  expect(await sandbox().run(["--each", "--input", kind, "--output", "csv", "say"], { input })).toMatchObject({
    stdout,
  });
});

test("a CSV's BOM stays, since a spreadsheet needs it to read accents", async () => {
  const box = sandbox();
  box.write("in.csv", "\ufeffid,Text\n1,é\n");
  await box.shell(`"$AGENT" ${CSV.join(" ")} label < in.csv > out.csv`);
  expect(box.read("out.csv")).toBe("\ufeffid,Text,answer\n1,é,ok\n");
});
