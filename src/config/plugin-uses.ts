// Turns `{ use, options }` into a plugin.
import { isAbsolute, join } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { suggestion } from "../base/text.ts";
import type { Plugin } from "../core/plugin.ts";
import { kindOfPath } from "../system/files.ts";
import { resolvePath } from "../system/folders.ts";
import { isCode } from "./data-file.ts";
import { findUserConfig } from "./find.ts";
import { importDefault } from "./import-module.ts";
import { type Package, readPackage } from "./packages/package.ts";
import { installedPackage, listedPackages } from "./packages/record.ts";
import type { Place } from "./paths.ts";
import { isUse, membersOf, type PluginUse, pluginFault, pluginOrigins, useFault } from "./plugins.ts";

/** Each with its export of `pipe-agent/plugins`. */
export const BUILT_IN = {
  audit: "audit",
  calculator: "calculator",
  "command-hook": "commandHook",
  confirm: "confirm",
  files: "files",
  "select-tools": "selectTools",
  shell: "shell",
  truncate: "truncate",
} as const;

const TO_INSTALL = /\.(tgz|tar\.gz)$|^(git[+@]|github:|[a-z]+:\/\/)/;

/** The plugin's function has a parameter, and fails without it. */
export class NeedsOptions extends AgentError {}

const isBuiltIn = (use: string): use is keyof typeof BUILT_IN => Object.hasOwn(BUILT_IN, use);
const looksLikePath = (use: string): boolean => isAbsolute(use) || isCode(use) || /^[.~]|^[^@].*[\\/]/.test(use);

/** The `plugins` of a JSON or YAML config. */
export function usesIn(data: unknown, path: string): PluginUse[] {
  const listed = isObject(data) ? (data.plugins ?? []) : [];
  if (!Array.isArray(listed)) throw new AgentError("config", `${path}: plugins: expected a list.`);
  return listed.map((entry, at) => {
    const use = typeof entry === "string" ? { use: entry } : entry;
    const fault = isUse(use) ? useFault(use) : "in JSON and YAML a plugin is a name, a path, or { use, options }.";
    if (fault) throw new AgentError("config", `${path}: plugins.${at}: ${fault}`);
    return use;
  });
}

/** The files whose code an entry may run, for trust. An installed package is pinned, and has none. */
export function filesOf({ use, options }: PluginUse, folder: string): string[] {
  if (use === "command-hook") {
    const words = [options?.before, options?.after].flat().filter((word) => typeof word === "string");
    return words.map((word) => resolvePath(folder, word)).filter((path) => path.startsWith(folder));
  }
  const path = resolvePath(folder, use);
  if (isBuiltIn(use)) return [];
  return kindOfPath(path) === "folder" ? [join(path, "package.json"), readPackage(path).entry ?? []].flat() : [path];
}

/** `exported` is a plugin, or a function that makes one. */
async function make(exported: unknown, options: JsonObject | undefined, label: string): Promise<Plugin> {
  if (options && typeof exported !== "function") throw new AgentError("config", `${label} takes no options.`);
  const plugin = await Promise.try(() => (typeof exported === "function" ? exported(options) : exported)).catch(
    (error) => {
      if (options) throw new AgentError("config", `${label} refuses its options: ${messageOf(error)}`);
      const advice = "It was given no options. In a config, name it as { use: NAME, options: { … } }.";
      const Failure = (exported as () => void).length > 0 ? NeedsOptions : AgentError;
      throw new Failure("config", `${label}: its function failed: ${messageOf(error)}\n${advice}`);
    },
  );
  // Only profiles need the schemas, which are slow to load.
  if (!pluginFault(plugin) && !plugin.profiles) return plugin;
  const { pluginFaults } = await import("./check.ts");
  const faults = pluginFaults(plugin, []).map(({ path, message }) =>
    [label, path.join("."), message].filter(Boolean).join(": "),
  );
  if (faults.length > 0) throw new AgentError("config", faults.join("\n"));
  return plugin;
}

export async function loadPackage(
  { name, entry, adds }: Package,
  options: JsonObject | undefined,
  { source, folder }: Place,
  isDefault?: boolean,
): Promise<Plugin> {
  const label = `${source}: the plugin "${name}"`;
  if (!entry) throw new AgentError("config", `${label} has no code to load. Its scripts run with agent script.`);
  // A copy, so that the user's instance is never taken for a project's.
  const plugin = { ...(await make(await importDefault(entry), options, label)) };
  const undeclared = adds ? membersOf(plugin).filter((member) => !adds.includes(member)) : [];
  if (undeclared.length > 0)
    throw new AgentError(
      "config",
      `${label} has ${undeclared.join(", ")}, which agent.adds in its package.json lacks.`,
    );
  pluginOrigins.set(plugin, { folder, package: name, isDefault });
  return plugin;
}

export async function loadUse({ use, options: given }: PluginUse, place: Place): Promise<Plugin> {
  const { source, folder, mayUse } = place;
  const options = given ?? undefined;
  if (isBuiltIn(use)) {
    if (use === "calculator" && Object.keys(options ?? {}).length > 0)
      throw new AgentError("config", `${source}: the plugin "${use}" takes no options.`);
    return make((await import("../../plugins/index.ts"))[BUILT_IN[use]], options, `${source}: the plugin "${use}"`);
  }
  if (TO_INSTALL.test(use))
    throw new AgentError(
      "config",
      `${source}: a run downloads and unpacks nothing. First run: agent plugins add ${use}`,
    );
  const all = mayUse ? listedPackages() : [];
  // A project's package must not stand in for the one that the user's own config names.
  const listed = all.find(({ name, isProjects }) => name === use && !(isProjects && source === findUserConfig()));
  if (listed) return loadPackage(installedPackage(listed), options, place);
  const path = resolvePath(folder, use);
  if (mayUse === "paths" && kindOfPath(path) === "folder") return loadPackage(readPackage(path), options, place);
  if (mayUse === "paths" && looksLikePath(use)) return make(await importDefault(path), options, path);
  if (looksLikePath(use))
    throw new AgentError("config", `${source}: "${use}" is a path. In TypeScript, import the plugin.`);
  const nearest = suggestion(use, [...Object.keys(BUILT_IN), ...all.map(({ name }) => name)]);
  const advice = mayUse ? `To install a package: agent plugins add ${use}` : "A program imports any other itself.";
  throw new AgentError(
    "config",
    `${source}: there is no ${mayUse ? "" : "built-in "}plugin "${use}".${nearest} ${advice}`,
  );
}
