import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readRecords } from "../../src/input/records.ts";
import { SizeLimit } from "../../src/input/text.ts";
import { mail, mbox } from "../support/documents.ts";
import { parseLines, sandbox, until } from "../support/sandbox.ts";

const byWord = ({ messages }) => ({ text: messages.at(-1).content.includes("bill") ? "Yes" : "no", reason: "length" });
const FILTER = ["--filter", "is about money"];

test.each([
  ["lines", [], "a bill\r\nhello\r\n\r\n bill \xe9", "a bill\r\n bill \xe9", "hello\r\n\r\n"],
  ["NULs", ["-0"], "a\nbill\0b\0", "a\nbill\0", "b\0"],
  ["JSON", ["--input", "jsonl"], '{ "a":"bill" }\n{"a":1.0}\n', '{ "a":"bill" }\n', '{"a":1.0}\n'],
  [
    "a table",
    ["--input", "csv"],
    '\xef\xbb\xbfid;text\r\n1;"a\r\nbill"\r\n2;"b"\r\n',
    '\xef\xbb\xbfid;text\r\n1;"a\r\nbill"\r\n',
    '\xef\xbb\xbfid;text\r\n2;"b"\r\n',
  ],
  ["UTF-16", [], "\xff\xfea\0\n\0b\0i\0l\0l\0\n\0", "\xff\xfeb\0i\0l\0l\0\n\0", "\xff\xfea\0\n\0"],
  ["an mbox", [], mbox(mail("a", "b"), mail("a", "bill")), mbox(mail("a", "bill")), mbox(mail("a", "b"))],
])("--filter prints %s byte for byte, and --invert the rest", async (_kind, flags, input, fitting, others) => {
  const box = sandbox([byWord]);
  box.write("in", Buffer.from(input, "latin1"));
  const { code } = await box.shell(
    `f() { "$AGENT" --filter "is about money" ${flags.join(" ")} "$@" < in; }; f > yes && f -v > no`,
  );
  const bytesOf = async (name) => Buffer.from(await Bun.file(box.path(name)).bytes()).toString("latin1");
  expect([code, await bytesOf("yes"), await bytesOf("no")]).toEqual([0, fitting, others]);
});

test("the raw records of any text add up to it, however its bytes are cut", async () => {
  const rows = fc.array(fc.tuple(fc.constantFrom("1,é", '2,"a\nb"', "", "3,c"), fc.constantFrom("\n", "\r\n")), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(
      rows,
      fc.constantFrom("lines", "csv"),
      fc.constantFrom("utf8", "utf16le"),
      fc.integer({ min: 1, max: 9 }),
      async (all, kind, encoding, size) => {
        const bytes = Buffer.from(`\ufeffid,text\n1,a\n${all.flat().join("")}4,d`, encoding);
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const pieces = [];
        const format = {
          kind,
          separator: "\n",
          limit: new SizeLimit(),
          wanted: [],
          onOpening: (opening) => pieces.push(opening),
        };
        for await (const { raw, row, input } of readRecords(chunks, format)) {
          expect(Buffer.from(raw).toString(encoding)).toContain(row ? (row.cells[0] ?? "") : input);
          pieces.push(raw);
        }
        expect(Buffer.concat(pieces)).toEqual(bytes);
      },
    ),
    { seed: 27 },
  );
});

test("--filter streams, asks for one token, asks about equal records once, and exits 8 where none fits", async () => {
  const box = sandbox([byWord]);
  const running = box.start(FILTER, { stdin: "pipe" });
  running.child.stdin.write("bill\nhi\nbill\n");
  await until(() => running.stdout === "bill\nbill\n");
  expect(box.ollama.requests.map(({ options }) => options.num_predict)).toEqual([1, 1]);
  expect(await box.run(FILTER, { input: "hi\n" })).toEqual({ code: 8, stdout: "", stderr: "" });
});

test("a model that opens with another word is held to yes or no, and a record that fails is in neither half", async () => {
  const box = sandbox([{ text: "The", reason: "length" }, '"yes"']);
  expect(await box.run([...FILTER, "--input", "jsonl"], { input: '{"a":1}\nbroken\n' })).toMatchObject({
    code: 1,
    stdout: '{"a":1}\n',
  });
  expect(box.ollama.requests[1].format).toEqual({ enum: ["yes", "no"] });
});

test("--filter resumes from --out, and prints all its matches again", async () => {
  const box = sandbox([byWord]);
  await box.run([...FILTER, "--out", "o"], { input: "bill\nhi\n" });
  const { stdout } = await box.run([...FILTER, "--out", "o", "-j", "2"], { input: "bill\nhi\nbill 2\n" });
  expect([stdout, box.ollama.requests.length]).toEqual(["bill\nbill 2\n", 3]);
});

test("equal records are each asked about where a temperature is to vary the answers", async () => {
  const box = sandbox();
  await box.run(["--each", "-j", "3", "hi"], { input: "a\na\na\n" });
  await box.run(["--each", "--temperature", "1", "hi"], { input: "a\na\na\n" });
  expect(box.ollama.requests.length).toBe(4);
});

const sorting =
  (proposals) =>
  ({ format, messages }) =>
    !format
      ? messages.at(-1).content.includes("Merge")
        ? proposals.shift().join("\n- ")
        : messages.at(-1).content.slice(9, 13)
      : JSON.stringify(/bill|late/.exec(messages.at(-1).content.split("<input>")[1])?.[0] ?? "other");
const COMMENTS = "hm\nlate again\nmy bill\nso late\nhm\nhm\n";

test("--group prints counts that code made, with an example of each and other last", async () => {
  const { stdout } = await sandbox([sorting([["bill", "late", "Other", "unused"]])]).run(["--group", "what about?"], {
    input: COMMENTS,
  });
  expect(stdout).toBe("2\tlate\tlate again\n1\tbill\tmy bill\n3\tother\thm\n");
});

test("--group gives each record with its group, and resumes with the same groups", async () => {
  const box = sandbox([sorting([["bill", "late"], ["wrong"]])]);
  const flags = ["--group", "what about?", "--out", "o", "--output", "jsonl"];
  await box.run(flags, { input: "my bill\nhm\n" });
  const { stdout } = await box.run(flags, { input: "my bill\nhm\nso late\n" });
  expect([parseLines(stdout), box.ollama.requests.length]).toEqual([
    [
      { line: "my bill", group: "bill" },
      { line: "hm", group: "other" },
      { line: "so late", group: "late" },
    ],
    6,
  ]);
});
