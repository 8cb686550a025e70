import { listPlugins } from "../../agent/plugin-list.ts";
import type { Layer } from "../../config/merge.ts";
import { installedPackage, listedPackages } from "../../config/packages/record.ts";
import { HOOKS, membersOf, pluginOrigins } from "../../config/plugins.ts";
import { packageScripts } from "../../config/scripts/find.ts";
import type { Plugin } from "../../core/plugin.ts";
import type { CommandLine } from "../command-line.ts";
import { print } from "../render/listings.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

/** A plugin, or a package that has none in use. */
interface Entry {
  name: string;
  /** The file or flag that brings it, or "built in". */
  origin: string;
  package?: string;
  isOff?: boolean;
  /** The names of its hooks, tools, scripts and so on. */
  has: Record<string, string[]>;
}

function entryOf(plugin: Plugin, layers: Layer[]): Entry {
  const { hooks, lists = [] } = Object.groupBy(membersOf(plugin), (key) => (HOOKS.includes(key) ? "hooks" : "lists"));
  const named = lists.map((key) => [key, (plugin[key as "tools"] ?? []).map(({ name }) => name)]);
  return {
    name: plugin.name,
    origin: layers.find(({ config }) => config.plugins?.includes(plugin))?.source ?? "built in",
    package: pluginOrigins.get(plugin)?.package,
    has: { ...(hooks && { hooks }), ...Object.fromEntries(named) },
  };
}

/** `agent plugins list`: those of a run with these flags, in the order that their hooks run. */
export async function list(_words: string[], line: CommandLine, shell: Shell): Promise<number> {
  const { config, layers } = await readConfig(line, shell);
  const entries = (await listPlugins(config)).map((plugin) => entryOf(plugin, layers));
  for (const listed of line.has("no-config") ? [] : listedPackages()) {
    const { name, version, record } = listed;
    const found = installedPackage(listed);
    const scripts = (await packageScripts(found)).map(({ name }) => name);
    const own = entries.filter((entry) => entry.package === name);
    if (own.length === 0) own.push({ name, origin: record, isOff: !!found.entry, has: {} });
    for (const entry of own) {
      entry.package = `${name} ${version}`;
      if (scripts.length > 0) entry.has.scripts = scripts;
      if (!entries.includes(entry)) entries.push(entry);
    }
  }
  const blocks = entries.map(({ name, origin, package: from, isOff, has }) => [
    `${name}  (${[from, origin, isOff && "off until a config gives it options"].filter(Boolean).join(", ")})`,
    ...Object.entries(has).map(([kind, names]) => `  ${kind}: ${names.join(", ")}`),
  ]);
  const items = entries.map(({ has, ...entry }) => ({ ...entry, ...has }));
  print(shell, line, items, blocks.flat().join("\n"), "There are no plugins.");
  return 0;
}
