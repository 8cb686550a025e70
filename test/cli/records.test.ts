import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readRecords } from "../../src/input/records.ts";
import { SizeLimit } from "../../src/input/text.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { sandbox } from "../support/sandbox.ts";

async function* inChunks(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function read(kind, text, { size = 1e6, wanted = [], limit } = {}) {
  const records = readRecords(inChunks(text, size), { kind, separator: "\n", limit: new SizeLimit(limit), wanted });
  return (await Array.fromAsync(records)).map(({ input, fault }) => fault ?? input);
}

test.each([
  ["Name;Price, EUR\nApple;1,50\n", [{ Name: "Apple", "Price, EUR": "1,50" }]],
  ['"a";"b, c, d"\n1;2\n', [{ a: "1", "b, c, d": "2" }]],
  [
    'a,b\n"x, y" ,2\n1, "z"\n',
    [
      { a: "x, y", b: "2" },
      { a: "1", b: "z" },
    ],
  ],
  [
    "a,b\r\r\n1,2\r\r\n3,4\r\r\n",
    [
      { a: "1", b: "2" },
      { a: "3", b: "4" },
    ],
  ],
  [
    "a,b\r1,2\r3,4",
    [
      { a: "1", b: "2" },
      { a: "3", b: "4" },
    ],
  ],
  ['a,b\n5" disk,"""x"" "\n', [{ a: '5" disk', b: '"x"' }]],
  ['a\tb,c\n\t"1,2"\n', [{ a: "", "b,c": "1,2" }]],
  ["a,b|c\n1,2\n", [{ a: "1", "b|c": "2" }]],
  ["sep=;\na,b;c\n1,2;3\n", [{ "a,b": "1,2", c: "3" }]],
  [",,\n\nname\nx;y\n", [{ name: "x;y" }]],
  ["a,b\n", []],
  ["", []],
])("the CSV %j is read as a spreadsheet would, however it arrives", async (text, rows) => {
  for (const size of [1, 3, 1e6]) expect(await read("csv", text, { size })).toEqual(rows);
});

test.each([
  ["a,b;c\n1,2;3\n", /"," or by ";".*sep=;/],
  ['a,b\n1,2\n3,"x\n4,y\n', /quote in line 3 .*never closed/],
  ['a,b\n1,"x\n2,y\n3,"z"\n', /quote in line 2 .*never closed/],
  [`a,b\n"1\n1",2\n3,"${"x\n".repeat(1000)}`, /row in line 4.*unclosed quote.*--max-input/],
])("the CSV %j is refused with its cause", async (text, cause) => {
  await expect(read("csv", text, { limit: 1000 })).rejects.toThrow(cause);
});

test("the prompt's fields settle which delimiter it is", async () => {
  expect(await read("csv", "a,b;c\n1,2;3\n", { wanted: ["c"] })).toEqual([{ "a,b": "1,2", c: "3" }]);
});

test("any table comes back from any way of saving it", async () => {
  const cell = fc
    .array(fc.constantFrom("x", "é", "😀", ",", ";", '"', "\n", " ", "\t"), { maxLength: 6 })
    .map((all) => `<${all.join("")}>`);
  const saved = fc.record({
    rows: fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 5 }),
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n", "\r", "\r\r\n"),
    bom: fc.constantFrom("", "\ufeff"),
    size: fc.integer({ min: 1, max: 40 }),
  });
  const property = fc.asyncProperty(saved, async ({ rows, delimiter, end, bom, size }) => {
    const lines = [["a", "b"], ...rows].map((row) =>
      row.map((text) => `"${text.replaceAll('"', '""')}"`).join(delimiter),
    );
    expect(await read("csv", bom + lines.join(end), { size })).toEqual(rows.map(([a, b]) => ({ a, b })));
  });
  await fc.assert(property, SEEDED);
});

test.each(["a\n\nc\n", "a\r\rc\r", "a\r\n\r\nc", "a\r\r\n\r\r\nc\r\r\n", "\ufeffa\n\n\ufeffc\n"])(
  "%j is three lines, however it arrives",
  async (text) => {
    for (const size of [1, 2, 1e6]) expect(await read("lines", text, { size })).toEqual(["a", "", "c"]);
  },
);

test("a line over the limit is named", async () => {
  await expect(read("lines", `a\n${"x".repeat(99)}\nb`, { limit: 50 })).rejects.toThrow(/^Line 2 .*--max-input/);
});

test.each([
  ['[\n  {"a": 1},\n  {"a": 2}\n]\n', 2],
  ['[{"a":1},{"a":2}]\n', 0],
  ['{"a":1},\n{"a":2}\n', 1],
])("the array %j as JSON lines gets a hint", async (input, code) => {
  const outcome = await sandbox().run(["-q", "--each", "--input", "jsonl", "go"], { input });
  expect(outcome).toMatchObject({ code, stderr: expect.stringContaining("jq -c") });
});

test.each(["lines", "csv", "jsonl", "files"])("a NUL in one record of %s fails it alone", async (kind) => {
  const box = sandbox();
  box.write("1", "text");
  const input = `${kind === "csv" ? "n\n" : ""}1\n1\0\n1\n`;
  const outcome = await box.run(["--each", "--input", kind, "go"], { input });
  expect(outcome).toMatchObject({ code: 1, stdout: "ok\n\nok\n", stderr: expect.stringContaining("Record 2") });
});

test.each([
  ["Details,,Values,\nid,name,price,note\n1,a,2,b\n", "1 line above the table"],
  ["Report,,,\nid,name,price,note\n1,a,2,b\n", "1 line above the table"],
  ["```csv\nid,name\n1,a\n```\n", ""],
  [" id | name\n----+------\n  1 | a\n(1 row)\n", ""],
  ["1,a,2.50\n", "it is read as data"],
])("%j is one record, and what was assumed is said", async (input, notice) => {
  const outcome = await sandbox().run(["-q", "--each", "--input", "csv", "go"], { input });
  expect(outcome).toMatchObject({ code: 0, stdout: "ok\n", stderr: expect.stringContaining(notice) });
});

test("a stray quote in a TSV swallows no record, however it arrives", async () => {
  const items = ["bolt", '"12 pipe', "nut", "rod", '5" nail', "tap"];
  const text = `item\tx\n${items.map((item) => `${item}\t1\n`).join("")}`;
  for (const size of [1, 7, 1e6])
    expect(await read("csv", text, { size })).toEqual(items.map((item) => ({ item, x: "1" })));
});
