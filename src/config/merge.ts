import { createDefu } from "defu";
import { type JsonObject, mapValues } from "../base/json.ts";
import type { ServerProfile } from "../core/apply-profiles.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Profile } from "../core/profile.ts";
import { isSameServer } from "../system/address.ts";
import { LAYERING, type Layering, SERVER_LAYERING } from "./guards.ts";
import { HOOKS, membersOf, pluginOrigins } from "./plugins.ts";
import type { Config } from "./schema.ts";

export interface Layer {
  source: string;
  config: Config;
  /** A project's config, a named one or a script, as opposed to the user's flags, environment and own config. */
  isProjects?: boolean;
  /** What the file says that is not done. */
  warnings?: string[];
}

/** What a run must know of who said what. */
export interface Origins {
  isYesProjects: boolean;
  projectPlugins: Plugin[];
  /** Those of `ask` that the user has not written too. */
  projectAsk: string[];
  /** The user's lists of tools that a project has replaced. A tool must be in these too. */
  toolLimits: { server?: string; globs: string[] }[];
  /** The servers that the user has defined, each with the user's profile, and whether a project has replaced its entry. */
  userServers: Map<string, { profile?: Profile | false; isReplaced: boolean }>;
}

export type MergedConfig = Config & { origins?: Origins };

const keysThat = (layering: Layering, table: Record<string, Layering> = LAYERING): string[] =>
  Object.keys(table).filter((key) => table[key] === layering);

const overlay = createDefu((lower: Record<PropertyKey, unknown>, key, value, parent) => {
  if (!parent && key === "mcpServers") return false;
  const adds = !parent && LAYERING[key as keyof Config] === "adds" && lower[key] !== undefined;
  lower[key] = adds ? [...new Set([lower[key], value].flat())] : value;
  return true;
});

/** `schema` and `choice` are two forms of one setting. */
export const withoutShape = (config: Config, { schema, choice }: Config): Config =>
  schema || choice ? { ...config, schema: undefined, choice: undefined } : config;

/** A project's layer without what would loosen the user's. What it leaves out becomes a warning. */
function restrain(layer: Layer, users: Config): Config {
  const config: Config & JsonObject = { ...layer.config };
  const overrule = (key: string, value: unknown): void => {
    warn(layer, `its ${key} would loosen your own config's, which holds.`);
    config[key] = value;
  };
  for (const key of keysThat("sticks")) if ((users as JsonObject)[key] && config[key] === false) overrule(key, true);
  for (const key of keysThat("approves")) if ((users as JsonObject)[key] === false && config[key]) overrule(key, false);

  const isShutOut = (name: string): boolean =>
    !!users.mcpServers?.[name] && users.server?.includes(name) === false && !config.mcpServers?.[name];
  const chosen = config.server?.filter((name) => !isShutOut(name));
  if (chosen?.length !== config.server?.length) overrule("server", chosen);

  for (const [name, server] of Object.entries(config.mcpServers ?? {})) {
    const [theirs, own] = [server, users.mcpServers?.[name]] as unknown as Record<string, string[] | undefined>[];
    for (const key of keysThat("adds", SERVER_LAYERING).filter((key) => own?.[key])) {
      const both = [...(own?.[key] ?? []), ...(theirs?.[key] ?? [])];
      config.mcpServers = { ...config.mcpServers, [name]: { ...server, [key]: both } };
    }
  }
  return config;
}

function warn(layer: Layer, message: string): void {
  layer.warnings = [...new Set([...(layer.warnings ?? []), `${layer.source}: ${message}`])];
}

/** A file's key was given for that file's host. If the user's file names none, it serves any host that the user names. */
function keyFor(layers: Layer[]): string | undefined {
  const giver = layers.find(({ config }) => config.apiKey);
  const namer = layers.find(({ config }) => config.host);
  if (!giver || giver.source === "flags" || giver.source === "environment") return giver?.config.apiKey;
  const { apiKey, host } = giver.config;
  const meant =
    host ?? layers.find((layer) => layer.config.host && (giver.isProjects || !layer.isProjects))?.config.host;
  if (isSameServer(meant, namer?.config.host)) return apiKey;
  warn(giver, `its apiKey is not sent, since the host is another than it was given for. AGENT_API_KEY is sent to any.`);
  return undefined;
}

/** A file's `api` describes that file's host, and no other. */
function apiFor(layers: Layer[]): Config["api"] {
  const { api, host } = layers.find(({ config }) => config.api)?.config ?? {};
  return !host || isSameServer(host, layers.find(({ config }) => config.host)?.config.host) ? api : undefined;
}

function originsOf(layers: Layer[]): Origins {
  const projects = layers.filter(({ isProjects }) => isProjects).map(({ config }) => config);
  const users = layers.filter(({ isProjects }) => !isProjects).map(({ config }) => config);
  const isTakenByProject = (read: (config: Config) => unknown): boolean =>
    layers.find(({ config }) => read(config) !== undefined)?.isProjects === true;
  const limitsOf = ({ tools, mcpServers = {} }: Config): Origins["toolLimits"] => [
    ...(tools && isTakenByProject((config) => config.tools) ? [{ globs: tools }] : []),
    ...Object.entries(mcpServers).flatMap(([server, entry]) =>
      "includeTools" in entry && entry.includeTools && isTakenByProject((config) => config.mcpServers?.[server])
        ? { server, globs: entry.includeTools }
        : [],
    ),
  ];
  return {
    isYesProjects: !users.some(({ yes }) => yes),
    projectPlugins: projects.flatMap(({ plugins = [] }) => plugins),
    projectAsk: projects.flatMap(({ ask = [] }) => ask).filter((glob) => !users.some(({ ask }) => ask?.includes(glob))),
    toolLimits: users.flatMap(limitsOf),
    userServers: new Map(
      users.toReversed().flatMap(({ mcpServers = {} }) =>
        Object.entries(mcpServers).map(([name, entry]) => [
          name,
          {
            profile: "profile" in entry ? entry.profile : undefined,
            isReplaced: isTakenByProject((config) => config.mcpServers?.[name]),
          },
        ]),
      ),
    ),
  };
}

/** Naming an installed package replaces its default instance. A project cannot so replace a guard of the user's. */
function isReplaced(plugin: Plugin, layers: Layer[]): boolean {
  const origin = pluginOrigins.get(plugin);
  if (!origin?.isDefault) return false;
  const isUsers = !layers.find(({ config }) => config.plugins?.includes(plugin))?.isProjects;
  return layers.some(({ config, isProjects }) =>
    config.plugins?.some((other) => {
      const { package: name, isDefault } = pluginOrigins.get(other) ?? {};
      const wins = isProjects && isUsers ? !isGuard(plugin) : !isDefault;
      return other !== plugin && name === origin.package && wins;
    }),
  );
}

/** One that has hooks may hide or forbid something. */
const isGuard = (plugin: Plugin): boolean =>
  membersOf(plugin).some((member) => HOOKS.includes(member) && !/^(setup|teardown|state)$/.test(member));

/** Each layer wins over those after it, as far as `LAYERING` lets it. The layers gain a warning for what does not win. */
export function mergeLayers(layers: Layer[]): MergedConfig {
  const lowest = layers.at(-1);
  const merged = layers.reduceRight<Config>((lower, layer) => {
    const config = layer.isProjects && lowest && !lowest.isProjects ? restrain(layer, lowest.config) : layer.config;
    return overlay(config, withoutShape(lower, config));
  }, {});
  const origins = layers.some(({ isProjects }) => isProjects) ? originsOf(layers) : undefined;
  const isSorting = (merged.filter || merged.group) && { each: true, noTools: true };
  const plugins = merged.plugins?.filter((plugin) => !isReplaced(plugin, layers));
  return { ...merged, ...isSorting, plugins, api: apiFor(layers), apiKey: keyFor(layers), origins };
}

/** On a server of the user's, a project's profile lifts neither the guards of the user's profile nor `readOnly`. */
export function restrainProfiles(
  { origins, readOnly }: MergedConfig,
  server: string,
  profiles: ServerProfile[],
): ServerProfile[] {
  const users = origins?.userServers.get(server);
  if (!origins || !users) return profiles;
  const isProjects = (profile: ServerProfile): boolean =>
    profile.match
      ? origins.projectPlugins.some(({ profiles }) => profiles?.some((one) => one === profile))
      : users.isReplaced;
  const restrained = profiles.map((profile) =>
    readOnly && isProjects(profile) ? { ...profile, readOnly: [] } : profile,
  );
  if (!users.isReplaced || !users.profile) return restrained;
  const { destructive, tools = {} } = users.profile;
  return [
    ...restrained,
    { name: "config", destructive, tools: mapValues(tools, ({ fixed, roles }) => ({ fixed, roles })) },
  ];
}
