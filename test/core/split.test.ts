import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { splitText, tailOf } from "../../src/core/split.ts";
import { TokenMeter } from "../../src/core/tokens.ts";
import { SEEDED } from "../support/arbitrary.ts";

const meter = new TokenMeter();
const piece = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("\n", "\n\n", "word ", "😀😀😀", "中文。", "x".repeat(200)),
);
const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(""));

test("the parts joined are the input, and each is whole text within its budget", () => {
  const property = fc.property(text, fc.integer({ min: 4, max: 100 }), (input, budget) => {
    const parts = splitText(input, budget, meter);
    expect(parts.join("")).toBe(input);
    for (const part of parts) {
      expect(part !== "" && part.isWellFormed()).toBe(true);
      expect(meter.text(part)).toBeLessThanOrEqual(budget);
    }
    expect(input).toEndWith(tailOf(input, budget, meter));
  });
  fc.assert(property, SEEDED);
});

test("a paragraph's end is preferred to a line's", () => {
  expect(splitText("a b c d e\n\nf\ng h i j k l", 10, meter)[0]).toBe("a b c d e\n\n");
});

test("the estimate follows what Ollama counted", () => {
  const learner = new TokenMeter();
  const messages = [{ role: "user", text: "中文".repeat(500) }];
  learner.learn(messages, [], 2500);
  expect(learner.request(messages, [])).toBeWithin(2499, 2502);
});
