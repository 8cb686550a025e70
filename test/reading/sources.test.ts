import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { supportingSpans } from "../../plugins/readers/sources/match.ts";
import { shownOf, textOf } from "../../plugins/readers/sources/shown.ts";
import { docx, mail, paragraph, pdf, xlsx } from "../support/documents.ts";
import { onFiles, read } from "../support/files.ts";
import { call, calls, found } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

const LEASE = "The flat has two rooms.\nThe rent is 1,240.00 a month. Pets are welcome.\nAsk Ms Roth for the keys.\n";

async function quotesFor(answer, question, text = LEASE) {
  const stretches = await shownOf([{ name: "a", text }], [text], new AbortController().signal);
  return supportingSpans(answer, question, stretches).map(textOf);
}

test.each([
  ["According to the text, it is 1240 per month.", "rent?", ["The rent is 1,240.00 a month."]],
  ["Yes, pets are welcome.", "may I have pets?", ["Pets are welcome."]],
  ["It has two rooms. Roth has the keys.", "sum it up", ["The flat has two rooms.", "Ask Ms Roth for the keys."]],
  ["The rent is 1,420 a month.", "what is the rent a month?", []],
  ["Ask Ms Hale for the keys.", "who has the keys?", []],
  ["The rent is cheap.", "how is the rent?", []],
  ["Yes.", "are pets welcome?", []],
])("%j, to %j, is borne out by %j", async (answer, question, quotes) => {
  expect(await quotesFor(answer, question)).toEqual(quotes);
});

test("a quote is in the input word for word, and is short", async () => {
  const words = fc.array(fc.constantFrom("rent", "Roth.", "740", "1,5", "\n", "租金。", "😀", "é", "x".repeat(90)), {
    maxLength: 60,
  });
  const text = words.map((all) => all.join(" "));
  await fc.assert(
    fc.asyncProperty(text, text, async (input, answer) => {
      for (const quote of await quotesFor(answer, "rent?", input))
        expect([input.includes(quote), quote.length <= 200, quote.isWellFormed()]).toEqual([true, true, true]);
    }),
    { seed: 26 },
  );
});

const SAID = "The rent is 740.";

test.each([
  [`Hello.\n\n${SAID}\n`, { line: 3, quote: SAID }, ", line 3"],
  [pdf("Hello.", SAID), { page: 2, quote: SAID }, ", page 2"],
  [docx(paragraph(SAID)), { quote: SAID }, ""],
  [xlsx({ Notes: [["Hello"]], Costs: [["rent", 740]] }), { sheet: "Costs", quote: "rent,740" }, ", sheet Costs"],
  [
    `1\n00:00:01,000 --> 00:00:02,000\nHello.\n\n2\n01:02:03,000 --> 01:02:04,000\n${SAID}\n`,
    { time: "1:02:03", quote: SAID },
    ", at 1:02:03",
  ],
  [
    mail("Hi", "Hello.", { "a.pdf": pdf(SAID) }),
    { file: "f, attachment a.pdf", page: 1, quote: SAID },
    ", attachment a.pdf, page 1",
  ],
])("a source has its file and its place, on stderr and in the result", async (content, source, place) => {
  const box = sandbox(["It is 740."]);
  box.write("f", content);
  const { result, stderr } = await box.json(["-f", "f", "how much is the rent?"]);
  expect([result.sources, stderr]).toEqual([
    [{ file: "f", ...source }],
    expect.stringContaining(`[source] f${place}: "${source.quote}"`),
  ]);
});

test("stdout stays the answer, and stderr says where no passage bears it out", async () => {
  expect(await sandbox(["It is 999."]).run(["rent?"], { input: LEASE })).toEqual({
    code: 0,
    stdout: "It is 999.\n",
    stderr: "[source] No passage that the model read has the answer's words.\n",
  });
});

test("what the model was not shown is no source", async () => {
  const filler = "Nothing of note stands in this paragraph of the text.\n".repeat(600);
  const input = `${filler}\nThe deposit is 900.\n`;
  const cut = await sandbox(["It is 900."]).json(["--num-ctx", "2048", "--overflow", "head", "deposit?"], { input });
  const searched = await sandbox([found("900")]).json(["--overflow", "search", "deposit?"], { input });
  const hiding = sandbox(["It is 900."]).configure(
    {},
    `{ name: "hide", beforeModel: ({ messages }) => ({ messages: messages.map((m) => ({ ...m, text: m.text.replace("900", "x") })) }) }`,
  );
  const hidden = await hiding.json(["deposit?"], { input: "Hello there.\nThe deposit is 900.\n" });
  expect([cut, searched, hidden].map(({ result }) => result.sources)).toEqual([
    [],
    [{ file: "stdin", line: 602, quote: "The deposit is 900." }],
    [],
  ]);
});

test("a file that a server or --dir has read is a source", async () => {
  const served = await onFiles([calls(read("notes/b.md")), "It is 77."]).json(["what is the code?"]);
  const box = sandbox([calls(call("search_files", { text: "rent" })), "It is 740."]);
  box.write("in/lease.pdf", pdf("Hello.", SAID));
  const searched = await box.json(["--dir", "in", "rent?"]);
  expect([served, searched].map(({ result }) => result.sources)).toEqual([
    [{ file: "notes/b.md", line: 1, quote: "the code is 77" }],
    [{ file: "lease.pdf", page: 2, quote: SAID }],
  ]);
});

test("an answer from a tool's result has that tool for its source", async () => {
  const page = readOnly("page", { text: "We open at 9:30.\nOn Saturdays we close at 13:45." });
  const box = sandbox([calls(call("page")), "They close at 13:45."]).serve([page]);
  const { stderr } = await box.run(["when do they close on Saturdays?"]);
  expect(stderr).toContain('[source] math/page: "On Saturdays we close at 13:45."');
});

test("of two copies of a file, the one that the prompt names is the source", async () => {
  const read = (path) => call("read_file", { path });
  const box = sandbox([calls(read("guide/notes.txt"), read("notes.txt")), "It costs 40 euros."]);
  for (const name of ["guide/notes.txt", "notes.txt"]) box.write(name, "The seal costs 40 euros.\n");
  const { result } = await box.json(["--dir", ".", "what does the seal cost, by notes.txt?"]);
  expect(result.sources.map(({ file }) => file)).toEqual(["notes.txt"]);
});

test("a clause is quoted with its number", async () => {
  const input = "1. The rent is 900 euros.\n2. Dogs are allowed.\n";
  const { result } = await sandbox(["Clause 2 says that dogs are allowed."]).json(["which clause is on pets?"], {
    input,
  });
  expect(result.sources.map(({ quote }) => quote)).toEqual(["2. Dogs are allowed."]);
});
