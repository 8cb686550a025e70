import { expect, test } from "bun:test";
import { parseArgs } from "node:util";
import * as fc from "fast-check";
import { tokenize } from "../../src/cli/tokenize.ts";
import { SEEDED } from "../support/arbitrary.ts";

const options = {
  model: { type: "string", short: "m" },
  file: { type: "string", short: "f" },
  yes: { type: "boolean", short: "y" },
  quiet: { type: "boolean", short: "q" },
};
const grammar = {
  takesValue: (name) => options[name]?.type === "string",
  nameOf: (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter,
};
const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((list) => list.join(""));
const argument = fc.oneof(
  joined("a", " ", "=", "é"),
  joined("m", "f", "y", "q", "x", "=").map((letters) => `-${letters}`),
  fc
    .tuple(fc.constantFrom("", "model", "file", "yes", "other"), fc.constantFrom("", "=", "=a", "=-y", "=a=b"))
    .filter(([name, value]) => name || !value)
    .map(([name, value]) => `--${name}${value}`),
);

test("arguments are split as parseArgs splits them", () => {
  fc.assert(
    fc.property(fc.array(argument, { maxLength: 6 }), (args) => {
      const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
      const expected = tokens.map(({ index, inlineValue, ...token }) => ({
        ...token,
        index: token.kind === "positional" ? index : undefined,
        inlineValue: inlineValue || undefined,
      }));
      expect(tokenize(args, grammar)).toEqual(expected);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
