import { expect, test } from "bun:test";
import { calculator } from "../../plugins/index.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox } from "../support/sandbox.ts";

const calculate = (expression) => calculator().tools[0].run({ expression });

test.each([
  ["2 + 3 * 4", "14"],
  ["2 * 3^2", "18"],
  ["2^3^2", "512"],
  ["-(1 - 3) * sqrt(16) / max(1, 2, 4)", "2"],
  ["0.1 + 0.2", "0.3"],
  ["round(pi, 2)", "3.14"],
  ["2^64", "about 1.84467440737096e+19"],
])("%s is %s", (expression, value) => {
  expect(calculate(expression)).toBe(value);
});

test.each(["process.exit(1)", "constructor(1)", "'a' + 1", "1 / 0", "1,000 + 1", "-2^2", "log(8, 2)", ""])(
  "%j is refused",
  (expression) => {
    expect(() => calculate(expression)).toThrow();
  },
);

test("--plugin calculator turns it on", async () => {
  const box = sandbox([calls(call("calculate", { expression: "6 * 7" })), "done"]);
  await box.run(["--plugin", "calculator", "6 times 7"]);
  expect(box.ollama.results()).toEqual(["42"]);
});
