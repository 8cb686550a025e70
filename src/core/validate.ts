import { type OutputUnit, type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import type { JsonObject } from "./json.ts";

const validators = new WeakMap<JsonObject, Validator>();

function draftOf({ $schema }: JsonObject): SchemaDraft {
  if (String($schema).includes("draft-04")) return "4";
  return /draft-0[67]/.test(String($schema)) ? "7" : "2020-12";
}

/** Keywords that only say that something inside them failed. */
const WRAPPERS = new Set(["properties", "items", "prefixItems", "$ref", "allOf", "false"]);

function describe({ instanceLocation, error }: OutputUnit): string {
  const field = decodeURI(instanceLocation.slice(2)).replaceAll("/", ".");
  return field ? `${field}: ${error}` : error;
}

/** What is wrong with a value, one line a fault. Throws if the schema itself is broken. */
export function findFaults(schema: JsonObject, value: unknown): string[] {
  // The validator writes into its schema.
  const validator = validators.get(schema) ?? new Validator(structuredClone(schema) as Schema, draftOf(schema), false);
  validators.set(schema, validator);
  const { errors } = validator.validate(value);
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
  return (causes.length > 0 ? causes : errors).map(describe);
}
