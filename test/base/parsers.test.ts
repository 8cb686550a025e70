// What `npm run fuzz` has found. At this length, a parser that is quadratic runs into the test's time limit.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { unfounded } from "../../plugins/lib/unfounded.ts";
import { PARSERS, parseOrRefuse, pumped } from "../../scripts/fuzz/parsers.ts";
import { firstBlock } from "../../src/base/code-block.ts";
import { parseCalls } from "../../src/models/written-calls/syntaxes.ts";
import { SEEDED } from "../support/arbitrary.ts";

const long = (...shape) => pumped(shape, 400_000);

test("a long word among a written call's arguments", () => {
  expect(parseCalls(long("[add(a=", "OL_", ")]"))).toBeUndefined();
  expect(parseCalls(long("call:add{a:", "x", "}"))).toBeUndefined();
});

test("front matter whose brackets never close", async () => {
  const { message } = await parseOrRefuse(PARSERS["front matter"], long("---\nchoice: [a, {b: &", "{\n", ""));
  expect(message).toStartWith("script.md");
});

test("a summary of empty lines, or of one number", () => {
  expect(unfounded(long("a", "\n", "b"), "", 12)).toEqual([]);
  expect(unfounded(long("", "1 ", "40"), "", 12)).toEqual(["40"]);
});

test("a line of colons to be summarized", async () => {
  const [{ text }] = await PARSERS.summaries.parse(long("a", ":", ""));
  expect(text).toStartWith("a::");
});

test("a long row of tildes", () => expect(firstBlock(long("", "~", "!"))).toBeUndefined());

test.each(Object.keys(PARSERS))(
  "the parser of %s gives a result or an error of ours for a damaged text",
  async (name) => {
    const { seeds } = PARSERS[name];
    const piece = fc
      .tuple(fc.constantFrom(...seeds), fc.nat(120), fc.nat(120))
      .map(([seed, a, b]) => seed.slice(a, a + b));
    const text = fc.array(fc.oneof(piece, piece, fc.string({ unit: "binary", maxLength: 3 })), { maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(text, async (pieces) =>
        expect(await parseOrRefuse(PARSERS[name], pieces.join(""))).toBeDefined(),
      ),
      { ...SEEDED, numRuns: 200 },
    );
  },
);
