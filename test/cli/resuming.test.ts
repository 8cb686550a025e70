import { expect, test } from "bun:test";
import { lstatSync, rmSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { OutFile } from "../../src/agent/batch/out-file.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { EDITS } from "../support/edits.ts";
import { call, calls } from "../support/ollama.ts";
import { parseLines, sandbox, tool } from "../support/sandbox.ts";

const recordOf = ({ messages }) => /<input.*>\n(.*)/.exec(messages.find(({ role }) => role === "user").content)[1];
const failsOnBad = (request) => (recordOf(request) === "bad" ? { status: 500, error: "boom" } : "ok");
const saves = (request) =>
  request.messages.at(-1).role === "tool" || recordOf(request) === "bad"
    ? failsOnBad(request)
    : calls(call("save", { id: recordOf(request) }));
const batch = (box, input, ...flags) => box.run(["--each", "--yes", "--out", "out.jsonl", ...flags, "go"], { input });
const statuses = (box) => parseLines(box.read("out.jsonl")).map(({ status }) => status);

test.each(Object.keys(EDITS))("nothing is written twice after this edit of --out: %s", async (edit) => {
  const box = sandbox([saves]).serve([tool("save")]);
  await batch(box, "a\nb\n");
  box.write("out.jsonl", EDITS[edit](box.read("out.jsonl")));
  expect((await batch(box, "a\nb\nc\n")).code).toBe(0);
  expect([box.serverCalls().map(({ id }) => id), statuses(box)]).toEqual([
    ["a", "b", "c"],
    ["ok", "ok", "ok"],
  ]);
});

test("a link stays a link", async () => {
  const box = sandbox([saves]).serve([tool("save")]);
  symlinkSync(box.write("real.jsonl", ""), box.path("out.jsonl"));
  await batch(box, "a\nb\n");
  expect([lstatSync(box.path("out.jsonl")).isSymbolicLink(), parseLines(box.read("real.jsonl")).length]).toEqual([
    true,
    2,
  ]);
});

test.each([
  ["a\nbad\nc\n", "a\nb\nc\n", 3],
  ["a\nbad\n", "a\n", 1],
])("a failed record of %j may be mended to %j", async (before, after, count) => {
  const box = sandbox([failsOnBad]);
  await batch(box, before);
  expect([(await batch(box, after)).code, statuses(box)]).toEqual([0, Array(count).fill("ok")]);
});

test("a record that moves up into a failed one's place does not write again", async () => {
  const box = sandbox([saves]).serve([tool("save")]);
  await batch(box, "bad\nb\n");
  expect([(await batch(box, "b\n")).code, box.serverCalls().length]).toEqual([2, 1]);
});

test("a file that was too large runs once --max-input is raised", async () => {
  const box = sandbox();
  box.write("big.txt", "x".repeat(100));
  expect((await batch(box, "big.txt\n", "--input", "files", "--max-input", "50")).code).toBe(1);
  expect((await batch(box, "big.txt\n", "--input", "files")).code).toBe(0);
});

test("whatever the order, the kill and the edit, the last whole line of each record counts", async () => {
  const box = sandbox();
  const path = box.path("out.jsonl");
  const known = (now) => ({ now, async *earlier() {} });
  const ends = fc.array(
    fc.record({
      line: fc.integer({ min: 1, max: 5 }),
      isOk: fc.boolean(),
      wrote: fc.boolean(),
      text: fc.string({ unit: "binary" }),
    }),
  );
  const property = fc.asyncProperty(
    ends,
    fc.nat(),
    fc.constantFrom(...Object.values(EDITS)),
    async (all, cut, edit) => {
      rmSync(path, { force: true });
      const first = await OutFile.open(path, known("job"));
      for (const { line, isOk, wrote, text } of all)
        first.append({ type: "result", status: isOk ? "ok" : "error", line, text }, line, wrote);
      const written = box.read("out.jsonl");
      first.close();
      const left = written.slice(0, cut % (written.length + 1));
      box.write("out.jsonl", edit(left));

      const whole = all.slice(0, left.split("\n").length - (written[left.length] === "\n" ? 0 : 1));
      const second = await OutFile.open(path, known("job"));
      const lasts = [1, 2, 3, 4, 5].flatMap((line) => whole.findLast((end) => end.line === line) ?? []);
      for (const { line, isOk, wrote } of lasts)
        expect(await second.earlier(line, known(line))).toMatchObject({ isOk, wrote });
      second.close();
      expect(parseLines(box.read("out.jsonl")).map(({ text }) => text)).toEqual(lasts.map(({ text }) => text));
    },
  );
  await fc.assert(property, SEEDED);
});
