import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { tailOf } from "../../src/core/context/split.ts";
import { TokenMeter } from "../../src/core/context/tokens.ts";
import { splitIntoParts } from "../../src/reading/pieces.ts";
import { SEEDED } from "../support/arbitrary.ts";

const meter = new TokenMeter();
const split = (attachments, budget) => splitIntoParts(attachments, budget, meter, new AbortController().signal);
const splitText = async (text, budget) => (await split([{ name: "stdin", text }], budget)).map(([piece]) => piece.text);
const piece = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("\n", "\n\n", "word ", "😀😀😀", "中文。", "x".repeat(200)),
);
const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(""));

test("the parts joined are the input, and each is whole text within its budget", async () => {
  const property = fc.asyncProperty(text, fc.integer({ min: 4, max: 100 }), async (input, budget) => {
    const parts = await splitText(input, budget);
    expect(parts.join("")).toBe(input);
    for (const part of parts) {
      expect(part !== "" && part.isWellFormed()).toBe(true);
      expect(meter.text(part)).toBeLessThanOrEqual(budget);
    }
    expect(input).toEndWith(tailOf(input, budget, meter));
  });
  await fc.assert(property, SEEDED);
});

test("several files come back whole under their own names, and no part is over its budget", async () => {
  const property = fc.asyncProperty(
    fc.array(text, { maxLength: 6 }),
    fc.integer({ min: 40, max: 400 }),
    async (texts, budget) => {
      const files = texts.map((text, index) => ({ name: `${index}.txt`, text }));
      const parts = await split(files, budget);
      const piecesOf = ({ name }) => parts.flat().filter((piece) => piece.name === name);
      expect(
        files.map((file) =>
          piecesOf(file)
            .map(({ text }) => text)
            .join(""),
        ),
      ).toEqual(texts);
      for (const part of parts)
        expect(part.reduce((sum, { text }) => sum + meter.text(text), 0)).toBeLessThanOrEqual(budget);
    },
  );
  await fc.assert(property, SEEDED);
});

test("a paragraph's end is preferred to a line's", async () => {
  expect((await splitText("a b c d e\n\nf\ng h i j k l", 10))[0]).toBe("a b c d e\n\n");
});

test("the estimate follows what Ollama counted", () => {
  const learner = new TokenMeter();
  const messages = [{ role: "user", text: "中文".repeat(500) }];
  learner.learn(messages, [], 2500);
  expect(learner.request(messages, [])).toBeWithin(2499, 2502);
});
