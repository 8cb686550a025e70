// surface.json lists what programs may rely on. What is taken from it needs an upgrade step in CHANGELOG.md.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json";
import configSchema from "../../schemas/config.json";
import eventSchema from "../../schemas/event.json";
import serveSchema from "../../schemas/serve.json";
import { EXIT_CODES } from "../../src/base/errors.ts";
import { COMMAND_WORDS } from "../../src/cli/command-line.ts";
import { FLAGS } from "../../src/cli/flags.ts";
import { ENTRIES } from "../../src/cli/init/types.ts";
import { SHIPPED } from "../../src/config/scripts/shipped.ts";
import { ROOT } from "../support/sandbox.ts";
import promised from "./surface.json";

const read = (pattern) =>
  [...new Bun.Glob(pattern).scanSync(ROOT)].map((path) => readFileSync(join(ROOT, path), "utf8")).join("\n");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const declarations = read("types/*.d.ts");

/** Each key as a path, and each value of a closed list as `path=value`. */
function keysOf(schema, path = "") {
  const { properties = {}, additionalProperties: others, items, anyOf = [], enum: values = [] } = schema;
  const below = (key, child) => keysOf(child, path ? `${path}.${key}` : key);
  return [
    ...(path ? [path] : []),
    ...values.map((value) => `${path}=${value}`),
    ...Object.entries(properties).flatMap(([key, child]) => below(key, child)),
    ...(others?.anyOf ? below("*", others) : []),
    ...[items ?? [], anyOf].flat().flatMap((child) => keysOf(child, path)),
  ];
}

function exportsOf(entry) {
  const [body] = captures(
    declarations,
    new RegExp(`^declare module "pipe-agent/internal/${ENTRIES[entry]}" \\{$(.*?)^\\}\\n(?=declare|$(?!\\n))`, "gms"),
  );
  const listed = captures(body, /^export (?:type )?\{(.+)\}/gm).flatMap((names) =>
    names
      .replaceAll(/type |\w+ as /g, "")
      .split(",")
      .filter((name) => name.trim()),
  );
  return [...listed, ...captures(body, /^export (?:const|function|type|interface) (\w+)/gm)].map(
    (name) => `${entry} ${name.trim()}`,
  );
}

const membersOf = (type) =>
  captures(declarations, new RegExp(`^export interface ${type}\\b.*?\\{$(.*?)^\\}`, "gms"))
    .flatMap((body) => captures(body, /^ {4}(?:readonly )?(\w+)/gm))
    .map((member) => `${type}.${member}`);

const entries = Object.keys(manifest.exports)
  .filter((path) => !path.includes("*"))
  .map((path) => join(manifest.name, path));
const exported = entries.flatMap(exportsOf);
const surface = {
  exports: exported,
  members: [...exported.map((name) => name.split(" ")[1]), "ToolDefinition"].flatMap(membersOf),
  commands: COMMAND_WORDS,
  flags: Object.entries(FLAGS).map(([name, { alias }]) => (alias ? `-${alias}, --${name}` : `--${name}`)),
  config: keysOf(configSchema),
  events: eventSchema.oneOf.flatMap((event) => keysOf(event, event.properties.type.const)),
  serve: [...serveSchema.$defs.in.anyOf, ...serveSchema.$defs.out.anyOf.slice(eventSchema.oneOf.length)].flatMap(
    (line) => keysOf(line, line.properties.type.const),
  ),
  scripts: Object.keys(SHIPPED),
  errors: Object.entries(EXIT_CODES).map(([code, exit]) => `${code} ${exit}`),
};

test.each(Object.keys(surface))("the %s are those that are promised", (kind) => {
  expect([...new Set(surface[kind])].sort()).toEqual(promised[kind]);
});

test("the manual names every flag, config key and error code", () => {
  const manual = read("docs/*.md");
  const names = [
    ...Object.keys(FLAGS).map((name) => `--${name}`),
    ...Object.keys(configSchema.properties).map((key) => `\`${key}\``),
    ...Object.keys(EXIT_CODES).map((code) => `\`${code}\``),
  ];
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});
