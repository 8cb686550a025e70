import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { boundedGrammar, grammarOf } from "../../src/schema/grammar.ts";
import { lowerParameters } from "../../src/schema/lower.ts";
import { normalize } from "../../src/schema/normalize.ts";
import { findFaults } from "../../src/schema/validate.ts";
import { SEEDED, typedValue, wildSchema } from "../support/arbitrary.ts";

const onTheWire = (value) => JSON.parse(JSON.stringify(value));
const lowered = (schema) => onTheWire(lowerParameters(schema));
const grammar = (schema) => onTheWire(boundedGrammar((depth) => grammarOf(normalize(schema), depth)));

function nodesOf(node) {
  const children = [
    ...Object.values(node.properties ?? {}),
    ...(node.anyOf ?? []),
    node.items,
    node.additionalProperties,
  ];
  return [node, ...children.filter((child) => child !== undefined).flatMap(nodesOf)];
}

test("references are inlined, const becomes enum, and limits and defaults move into descriptions", () => {
  const properties = {
    p: { $ref: "#/$defs/P" },
    n: { type: "integer", description: "How many", maximum: 5, default: 2 },
    k: { const: "x" },
    o: { anyOf: [{ type: "string" }, { type: "null" }], default: null, title: "O" },
  };
  const P = { allOf: [{ properties: { x: { type: "number" } } }, { properties: { y: true }, required: ["y"] }] };
  expect(lowered({ type: "object", properties, $defs: { P } }).properties).toEqual({
    p: {
      type: "object",
      properties: { x: { type: "number" }, y: { type: ["string", "number", "boolean", "array", "object"] } },
      required: ["y"],
    },
    n: { type: "integer", description: "How many (at most 5, default: 2)" },
    k: { type: "string", enum: ["x"] },
    o: { type: "string" },
  });
});

test("a root oneOf becomes one object", () => {
  const branch = (kind, key) => ({
    properties: { kind: { const: kind }, [key]: { type: "integer" } },
    required: ["kind", key],
  });
  expect(lowered({ oneOf: [branch("a", "x"), branch("b", "y")] })).toEqual({
    type: "object",
    properties: { kind: { type: "string", enum: ["a", "b"] }, x: { type: "integer" }, y: { type: "integer" } },
    required: ["kind"],
  });
});

test("references that loop or fan out stay small", () => {
  const level = (n) => ({
    properties: Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])),
  });
  const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n, level(n)]));
  const schema = { properties: { self: { $ref: "#" }, wide: { $ref: "#/$defs/0" } }, $defs };
  expect(lowered(schema).properties.self).toEqual({ type: "object" });
  expect(nodesOf(lowered(schema)).length).toBeLessThan(1100);
  expect(JSON.stringify(grammar(schema)).length).toBeLessThanOrEqual(6000);
});

test("any schema lowers to what Ollama keeps and accepts", () => {
  const property = fc.property(wildSchema, (schema) => {
    expect(lowered(schema).type).toBe("object");
    for (const node of nodesOf(lowered(schema))) {
      expect(["type", "description", "enum", "anyOf", "items", "properties", "required"]).toContainValues(
        Object.keys(node),
      );
      expect(node.type ?? node.anyOf).toBeDefined();
      expect(node.description ?? "").toBeString();
      expect(node.enum ?? []).toBeArray();
      for (const key of node.required ?? []) expect(node.properties).toHaveProperty(key);
    }
  });
  fc.assert(property, SEEDED);
});

test("no schema puts a keyword that breaks Ollama into a grammar", () => {
  const safe = [
    "type",
    "enum",
    "anyOf",
    "items",
    "properties",
    "required",
    "additionalProperties",
    "minItems",
    "maxItems",
  ];
  const property = fc.property(wildSchema, (schema) => {
    for (const node of nodesOf(grammar(schema))) {
      expect(safe).toContainValues(Object.keys(node));
      expect(node.type ?? node.anyOf ?? node.enum).toBeDefined();
      expect(node.maxItems ?? 0).toBeLessThanOrEqual(32);
    }
  });
  fc.assert(property, SEEDED);
});

test("what passes a schema passes its lowered form and its grammar", () => {
  const property = fc.property(typedValue, ({ schema, value }) => {
    expect(findFaults(lowered({ properties: { x: schema } }), { x: value })).toEqual([]);
    expect(findFaults(grammar(schema), value)).toEqual([]);
  });
  fc.assert(property, SEEDED);
});
