import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { ExactNumber } from "../../src/base/json.ts";
import { coerceArguments } from "../../src/schema/coerce.ts";
import { findFaults } from "../../src/schema/validate.ts";
import { SEEDED, typedValue, wildSchema } from "../support/arbitrary.ts";

const coerced = (schema, x) => coerceArguments({ x }, { properties: { x: schema } }).x;
const [integer, string] = [{ type: "integer" }, { type: "string" }];

test.each([
  [integer, "2", 2],
  [integer, "007", "007"],
  [integer, "2.5", "2.5"],
  [integer, "12345678901234567890", new ExactNumber("12345678901234567890")],
  [integer, [4], 4],
  [integer, null, undefined],
  [string, "007", "007"],
  [string, 12, "12"],
  [string, 3.1, 3.1],
  [{ type: "boolean" }, "True", true],
  [{ type: "boolean" }, "yes", "yes"],
  [{ type: "object", properties: { n: integer } }, '{"n":"1"}', { n: 1 }],
  [{ type: "array", items: integer }, "3", [3]],
  [{ type: "array", items: string }, "['a', 'b']", "['a', 'b']"],
  [{ anyOf: [integer, { type: "null" }] }, "5", 5],
  [{ type: ["string", "integer"] }, "5", "5"],
  [{ enum: ["New York", "Oslo"] }, "new_york", "New York"],
])("for %j, %j becomes %j", (schema, given, expected) => {
  expect(coerced(schema, given)).toEqual(expected);
});

test("a key that is off in case, and a wrapper around the arguments, are mended", () => {
  const schema = { properties: { maxCount: integer } };
  expect(coerceArguments({ max_count: "3", other: 1 }, schema)).toEqual({ maxCount: 3, other: 1 });
  expect(coerceArguments({ arguments: '{"maxCount":3}' }, schema)).toEqual({ maxCount: 3 });
});

test("a fault names the field and what would be right", () => {
  const properties = {
    n: { ...integer, maximum: 5 },
    unit: { enum: ["c", "f"] },
    at: { properties: { day: integer }, required: ["day"] },
  };
  expect(findFaults({ properties, additionalProperties: false }, { n: 9, unit: "k", at: {}, extra: 1 })).toEqual([
    expect.stringMatching(/^n cannot be 9\..*at most 5/),
    'unit cannot be "k". Expected one of "c", "f"',
    "at.day is missing. Expected integer",
    "extra is unknown. Known: n, unit, at",
  ]);
});

test("a valid value is never changed, and comes back whole from its JSON text", () => {
  const property = fc.property(typedValue, ({ schema, value }) => {
    expect(coerced(schema, value)).toEqual(value);
    if (schema.type !== "string") expect(coerced(schema, JSON.stringify(value))).toEqual(value);
  });
  fc.assert(property, SEEDED);
});

test("coercion copes with any schema, and leaves its input alone", () => {
  const args = fc.dictionary(fc.constantFrom("a", "b", "A"), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.property(wildSchema, args, (schema, given) => {
    const before = JSON.stringify(given);
    expect(coerceArguments(given, schema)).toBeObject();
    expect(JSON.stringify(given)).toBe(before);
  });
  fc.assert(property, SEEDED);
});

test.each(["null", "None", "", null])("%p for an optional list, number or choice is left out", (nothing) => {
  const properties = {
    tags: { type: "array", items: { type: "string" } },
    n: { type: "integer" },
    kind: { enum: ["a"] },
  };
  expect(coerceArguments({ tags: nothing, n: nothing, kind: nothing }, { properties })).toEqual({});
});

test("None stays where it is a value, and never becomes a list of one", () => {
  const properties = {
    note: { type: "string" },
    kinds: { type: "array", items: { enum: ["None"] } },
    tags: { type: "array" },
  };
  const given = { note: "None", kinds: "None", tags: "None" };
  expect(coerceArguments(given, { properties, required: ["tags"] })).toEqual({ ...given, kinds: ["None"] });
});

test("a wrapper with a label beside it is unwrapped, unless the tool has such an argument", () => {
  const schema = { type: "object", properties: { url: { type: "string" }, label: { type: "string" } } };
  expect(coerceArguments({ arguments: { url: "a" }, title: "fetch" }, schema)).toEqual({ url: "a" });
  expect(coerceArguments({ arguments: { url: "a" }, label: "x" }, schema)).toEqual({
    arguments: { url: "a" },
    label: "x",
  });
});
