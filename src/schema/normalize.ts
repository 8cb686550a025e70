import { ExactNumber, isObject, type JsonObject, mapValues, objectIn } from "../base/json.ts";

/** A schema with its references inlined and its oddities repaired. It may accept more than the schema does. */
export interface NormalSchema {
  /** Empty when the schema does not say. */
  types: string[];
  description?: string;
  enum?: unknown[];
  anyOf?: NormalSchema[];
  items?: NormalSchema;
  properties?: Record<string, NormalSchema>;
  required: string[];
  /** The schema of properties that are not listed, where the schema gives one. */
  others?: NormalSchema;
  /** The schema's own keywords, for its limits and default. */
  keywords: JsonObject;
}

const MAX_DEPTH = 8;
/** References that fan out can make a small schema huge. */
const MAX_NODES = 1000;
const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const TYPE_ALIASES = new Map(
  Object.entries({ int: "integer", float: "number", str: "string", bool: "boolean", list: "array", dict: "object" }),
);

export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof ExactNumber) return /^-?\d+$/.test(value.digits) ? "integer" : "number";
  return Number.isInteger(value) ? "integer" : typeof value;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function lookUp(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const keys = reference
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce<unknown>((node, key) => (node as JsonObject | undefined)?.[key], root);
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  const properties = (base.properties || over.properties) && {
    ...objectIn(base.properties),
    ...objectIn(over.properties),
  };
  return { ...base, ...over, properties, required: [...listOf(base.required), ...listOf(over.required)] };
}

function declaredTypes(node: JsonObject, values: unknown[] | undefined): string[] {
  const named = [node.type].flat().map((type) => String(type).toLowerCase());
  const types = named.map((type) => TYPE_ALIASES.get(type) ?? type).filter((type) => TYPES.has(type));
  if (types.length > 0) return node.nullable === true ? [...types, "null"] : types;
  if (values) return values.map(typeOfValue);
  return node.properties ? ["object"] : node.items || node.prefixItems ? ["array"] : [];
}

class Normalizer {
  #nodes = 0;

  constructor(private readonly root: JsonObject) {}

  read(schema: unknown, depth: number, outerReferences: string[]): NormalSchema {
    const references = [...outerReferences];
    const node = this.#flatten(schema, references);
    const values = "const" in node ? [node.const] : listOf(node.enum).length > 0 ? listOf(node.enum) : undefined;
    const normal: NormalSchema = {
      types: [...new Set(declaredTypes(node, values))],
      description: typeof node.description === "string" ? node.description : undefined,
      enum: values,
      required: [],
      keywords: node,
    };
    if (depth >= MAX_DEPTH || this.#nodes > MAX_NODES) return normal;

    const child = (schema: unknown): NormalSchema => this.read(schema, depth + 1, references);
    if (isObject(node.properties)) {
      const { properties } = node;
      normal.properties = mapValues(properties, child);
      normal.required = Object.keys(properties).filter(
        (key) => listOf(node.required).includes(key) || objectIn(properties[key]).required === true,
      );
    }
    if (isObject(node.additionalProperties)) normal.others = child(node.additionalProperties);
    const tuple = listOf(node.prefixItems ?? node.items);
    if (tuple.length > 0 || isObject(node.items))
      normal.items = child(tuple.length > 0 ? { anyOf: tuple } : node.items);
    const branches = listOf(node.anyOf ?? node.oneOf);
    return branches.length > 0 ? withBranches(normal, branches.map(child)) : normal;
  }

  /** Folds `$ref` and `allOf` into the node. A reference met again inside itself keeps only its type. */
  #flatten(schema: unknown, references: string[]): JsonObject {
    this.#nodes++;
    const { $ref, allOf, ...own } = objectIn(schema);
    if (this.#nodes > MAX_NODES) return own;
    const parts = listOf(allOf).map((part) => this.#flatten(part, references));
    if (typeof $ref === "string") {
      const target = lookUp(this.root, $ref);
      const isCycle = references.includes($ref);
      references.push($ref);
      parts.unshift(isCycle ? { type: objectIn(target).type ?? "object" } : this.#flatten(target, references));
    }
    return parts.length > 0 ? [...parts, own].reduce(merge) : own;
  }
}

function withBranches(normal: NormalSchema, branches: NormalSchema[]): NormalSchema {
  // Such branches only add conditions to what the node has already said.
  if (normal.properties && branches.every(({ properties }) => !properties)) return normal;
  const types = [...new Set(branches.flatMap((branch) => branch.types))];
  const [first, ...others] = branches.filter((branch) => branch.types.join() !== "null");
  if (!first || types.length === 0) return normal;
  if (normal.properties) return joinObjects(normal, branches);
  const description = normal.description ?? first.description;
  if (others.length === 0) return { ...first, types, description, keywords: { ...first.keywords, ...normal.keywords } };
  if (branches.every((branch) => branch.enum)) {
    return { ...normal, types, enum: branches.flatMap((branch) => branch.enum ?? []) };
  }
  return { ...normal, types: [], anyOf: branches };
}

/** One object with every branch's properties. Required is what all of them require. */
function joinObjects({ anyOf: _anyOf, ...normal }: NormalSchema, branches: NormalSchema[]): NormalSchema {
  const properties = { ...normal.properties };
  for (const [key, property] of branches.flatMap((branch) => Object.entries(branch.properties ?? {}))) {
    const known = Object.hasOwn(properties, key) ? properties[key] : undefined;
    const values = known?.enum && property.enum && [...new Set([...known.enum, ...property.enum])];
    properties[key] = known ? { ...known, enum: values } : property;
  }
  const always = Object.keys(properties).filter((key) => branches.every(({ required }) => required.includes(key)));
  return { ...normal, types: ["object"], properties, required: [...new Set([...normal.required, ...always])] };
}

const normalized = new WeakMap<JsonObject, NormalSchema>();

export function normalize(schema: JsonObject): NormalSchema {
  const normal = normalized.get(schema) ?? new Normalizer(schema).read(schema, 0, ["#"]);
  normalized.set(schema, normal);
  return normal;
}

/** A tool's arguments are one object, whatever its schema's root says. */
export function normalizeArguments(schema: JsonObject): NormalSchema {
  const normal = normalize(schema);
  return normal.anyOf ? joinObjects(normal, normal.anyOf) : { ...normal, types: ["object"], enum: undefined };
}
