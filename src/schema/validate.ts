import type { OutputUnit, Schema, SchemaDraft, Validator } from "@cfworker/json-schema";
import { type JsonObject, roundJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { describeSchema } from "./lower.ts";
import { type NormalSchema, normalize } from "./normalize.ts";

const MAX_FAULTS = 6;
/** Keywords that only say that something inside them failed. */
const WRAPPERS = new Set(["properties", "items", "prefixItems", "$ref", "allOf", "anyOf", "additionalProperties"]);

const validators = new WeakMap<JsonObject, Validator>();

function draftOf({ $schema }: JsonObject): SchemaDraft {
  if (String($schema).includes("draft-04")) return "4";
  return /draft-0[67]/.test(String($schema)) ? "7" : "2020-12";
}

function createValidator(schema: JsonObject): Validator {
  // Loaded only by a run that has something to check.
  const library: typeof import("@cfworker/json-schema") = require("@cfworker/json-schema");
  // It writes into its schema.
  return new library.Validator(roundJson(schema) as Schema, draftOf(schema), false);
}

function expectation(normal: NormalSchema): string {
  const options = normal.enum && `one of ${normal.enum.map((option) => JSON.stringify(option)).join(", ")}`;
  const fields = normal.properties && ` with ${Object.keys(normal.properties).join(", ")}`;
  const kind = options ?? normal.anyOf?.map(expectation).join(" or ") ?? normal.types.join(" or ") + (fields ?? "");
  return shorten([kind, describeSchema(normal)].filter(Boolean).join(": "), 300);
}

/** Names the field, what is wrong with it, and what would be right. */
function describe(
  { instanceLocation, keyword, error }: OutputUnit,
  root: NormalSchema,
  whole: unknown,
): [string, string] {
  const path = instanceLocation.split("/").slice(1).map(decodeURIComponent);
  if (keyword === "required") path.push(/"(.*)"/s.exec(error)?.[1] ?? "");
  const at = (keys: string[]): NormalSchema | undefined =>
    keys.reduce<NormalSchema | undefined>(
      (normal, key) => normal?.items ?? normal?.properties?.[key] ?? normal?.others,
      root,
    );
  const normal = at(path);
  const field = path.join(".") || "The value";
  const value = path.reduce((node, key) => (node as JsonObject | undefined)?.[key], whole);
  const expected = normal?.keywords && expectation(normal) ? ` Expected ${expectation(normal)}` : "";
  if (keyword === "required") return [field, `${field} is missing.${expected}`];
  if (keyword === "false" && !normal) {
    return [field, `${field} is unknown. Known: ${Object.keys(at(path.slice(0, -1))?.properties ?? {}).join(", ")}`];
  }
  const isPlain = expected && ["type", "enum", "const", "false"].includes(keyword);
  return [
    field,
    `${field} cannot be ${shorten(JSON.stringify(value) ?? "", 80)}.${isPlain ? "" : ` ${error}`}${expected}`,
  ];
}

/** What is wrong with a value, one line a field. Throws if the schema itself is broken. */
export function findFaults(schema: JsonObject, value: unknown): string[] {
  const validator = validators.get(schema) ?? createValidator(schema);
  validators.set(schema, validator);
  const { errors } = validator.validate(roundJson(value));
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
  const described = (causes.length > 0 ? causes : errors)
    .slice(0, 100)
    .map((unit) => describe(unit, normalize(schema), value));
  const firstByField = [...Map.groupBy(described, ([field]) => field).values()].flatMap(([first]) => first?.[1] ?? []);
  return firstByField.slice(0, MAX_FAULTS);
}
