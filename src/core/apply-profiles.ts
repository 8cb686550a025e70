// Chooses the profiles of a server, and works out what they make of its tools.
import { isObject, type JsonObject, objectIn } from "../base/json.ts";
import { normalizeArguments } from "../schema/normalize.ts";
import type { PluginProfile, ToolFacts, ToolProfile } from "./profile.ts";
import { traitsOf } from "./tool-traits.ts";
import { matchesTool, type ServerInfo, type Tool, type ToolDefinition } from "./tools.ts";

/** That of a server's entry has no `match`, and holds for every tool. */
export type ServerProfile = Omit<PluginProfile, "match"> & Partial<Pick<PluginProfile, "match">>;

function hasSignature({ name, inputSchema }: ToolDefinition, signature: string): boolean {
  if (!signature.startsWith(`${name}(`)) return false;
  const listed: string[] = signature.slice(name.length).match(/[^\s(),]+/g) ?? [];
  const { properties = {}, required } = normalizeArguments(inputSchema);
  const own = [...required, ...Object.keys(properties).flatMap((key) => (required.includes(key) ? [] : `${key}?`))];
  return (
    listed.every((key) => key === "..." || own.includes(key)) &&
    own.every((key) => listed.includes(key) || (key.endsWith("?") && listed.includes("...")))
  );
}

const knows = ({ match }: ServerProfile, definition: ToolDefinition): boolean =>
  match?.tools.some((signature) => hasSignature(definition, signature)) ?? true;

/** Those of the plugins' profiles that match, and then the entry's own. A later one wins. */
export function profilesOf(
  { ownName, profile }: Pick<ServerInfo, "ownName" | "profile">,
  tools: ToolDefinition[],
  candidates: PluginProfile[],
): ServerProfile[] {
  if (profile === false) return [];
  const matching = candidates.filter(
    (one) => (one.match.server ?? ownName) === ownName && tools.some((tool) => knows(one, tool)),
  );
  return profile ? [...matching, { ...profile, name: "config" }] : matching;
}

function withoutArguments(inputSchema: JsonObject, keys: string[]): JsonObject {
  const properties = Object.entries(objectIn(inputSchema.properties)).filter(([key]) => !keys.includes(key));
  const required = [inputSchema.required ?? []].flat().filter((key) => !keys.includes(String(key)));
  return { ...inputSchema, properties: Object.fromEntries(properties), required };
}

type Profiled = Omit<Tool, "name" | "server" | "tool">;

/** A tool as its server's profiles describe it. */
export function profiled(definition: ToolDefinition, server: string, all: ServerProfile[]): Profiled {
  const { inputSchema, annotations = {} } = definition;
  const isAmong = (globs: string[] = []): boolean =>
    globs.some((glob) => matchesTool(glob, { server, tool: definition.name }));
  const profiles = all.filter((profile) => knows(profile, definition));
  const parts = profiles.flatMap(({ failure, empty, tools = {} }): ToolProfile[] => [
    { ...(failure && { failure }), ...(empty && { empty }) },
    ...Object.entries(tools).flatMap(([glob, part]) => (isAmong([glob]) ? part : [])),
  ]);
  const { description = definition.description, examples = [], ...said }: ToolProfile = Object.assign({}, ...parts);
  // Under a glob, an argument is fixed only for the tools that take it.
  const fixed = parts
    .flatMap((part) => Object.entries(part.fixed ?? {}))
    .filter(([key]) => !isObject(inputSchema.properties) || key in inputSchema.properties);

  const destroys = profiles.some(({ destructive }) => isAmong(destructive));
  const readers = destroys ? [] : profiles.filter(({ readOnly }) => isAmong(readOnly));
  const isVouchedFor = readers.some(({ match }) => !match || match.server);
  const hints = destroys
    ? { ...annotations, readOnlyHint: false, destructiveHint: true }
    : isVouchedFor
      ? // With no hint on the open world, only a call with an address is asked about.
        {
          ...annotations,
          readOnlyHint: true,
          destructiveHint: false,
          openWorldHint: annotations.openWorldHint && undefined,
        }
      : annotations;

  const main = all.findLast(({ main }) => main)?.main;
  const profile: ToolFacts = {
    names: [...new Set(profiles.map(({ name }) => name))],
    isSecondary: main && !isAmong(main),
    fixed: fixed.length > 0 ? Object.fromEntries(fixed) : undefined,
    advanced: said.advanced,
    failure: said.failure,
    empty: said.empty,
    followedBy: said.followedBy,
  };
  const roles = Object.assign({}, ...parts.map(({ roles }) => roles));
  return {
    description: [description, ...examples.map((args) => `Example: ${JSON.stringify(args)}`)].join("\n"),
    inputSchema: profile.fixed ? withoutArguments(inputSchema, Object.keys(profile.fixed)) : inputSchema,
    annotations: hints,
    ...traitsOf({ ...definition, annotations: hints }, { isRead: readers.length > 0, roles }),
    ...(all.length > 0 && { profile }),
  };
}
