import * as fc from "fast-check";

export const SEEDED = { seed: 20261225, numRuns: 500 };

export const identifier = fc.stringMatching(/^[a-z][a-z0-9_]{0,6}$/);

/** Schemas as servers really send them: keywords of the wrong type, and references that loop or dangle. */
export const { schema: wildSchema } = fc.letrec((tie) => {
  const junk = fc.jsonValue({ maxDepth: 1 });
  const mostly = (usual) => fc.oneof({ weight: 5, arbitrary: usual }, junk);
  const child = fc.oneof({ maxDepth: 3, depthIdentifier: "schema" }, fc.boolean(), tie("schema"));
  const children = mostly(fc.array(child, { maxLength: 2 }));
  const named = mostly(fc.dictionary(fc.constantFrom("a", "b", "pattern"), child, { maxKeys: 2 }));
  const type = fc.constantFrom("string", "integer", "number", "boolean", "array", "object", "null", "dict");
  const keywords = {
    type: mostly(fc.oneof(type, fc.array(type, { maxLength: 2 }))),
    description: mostly(fc.string()),
    properties: named,
    $defs: named,
    required: mostly(fc.subarray(["a", "b", "c"])),
    items: mostly(child),
    anyOf: children,
    oneOf: children,
    allOf: children,
    $ref: fc.constantFrom("#", "#/$defs/a", "#/properties/a", "#/gone", "other.json"),
    enum: mostly(fc.array(fc.string(), { maxLength: 2 })),
    const: fc.integer(),
    pattern: fc.constant("\\d+"),
    maxItems: mostly(fc.nat(5000)),
    default: junk,
  };
  const keys = fc.subarray(Object.keys(keywords), { maxLength: 4 });
  return { schema: keys.chain((chosen) => fc.record(Object.fromEntries(chosen.map((key) => [key, keywords[key]])))) };
});

/** A sound schema together with a value that passes it. */
export const { typed: typedValue } = fc.letrec((tie) => {
  const leaf = (type, values) => values.map((value) => ({ schema: { type }, value }));
  const pick = (fields, part) => Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, field[part]]));
  return {
    typed: fc.oneof(
      { maxDepth: 3 },
      leaf("string", fc.oneof(fc.string(), fc.constantFrom("007", "12", "true", "null", "[1]", ""))),
      leaf("integer", fc.integer()),
      leaf(
        "number",
        fc.integer().map((number) => number / 8),
      ),
      leaf("boolean", fc.boolean()),
      tie("typed").map(({ schema, value }) => ({ schema: { type: "array", items: schema }, value: [value, value] })),
      fc.dictionary(identifier, tie("typed"), { maxKeys: 3 }).map((fields) => ({
        schema: { type: "object", properties: pick(fields, "schema") },
        value: pick(fields, "value"),
      })),
    ),
  };
});
