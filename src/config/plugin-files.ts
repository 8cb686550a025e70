import { dirname } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import type { Plugin } from "../core/plugin.ts";
import { resolvePath } from "../system/folders.ts";
import { importDefault } from "./import-module.ts";
import { pluginFault } from "./plugins.ts";

/** Those that are off by default, and need no options. */
const NAMED: Record<string, () => Promise<Plugin>> = {
  calculator: async () => (await import("../../plugins/tools/calculator.ts")).calculator(),
  shell: async () => (await import("../../plugins/tools/shell.ts")).shell(),
};

/** The name of a built-in plugin stays as it is. */
export const pluginPath = (folder: string, entry: string): string =>
  Object.hasOwn(NAMED, entry) ? entry : resolvePath(folder, entry);

/** A built-in plugin, or a file that exports a plugin or a function that makes one. */
export async function loadPlugin(path: string): Promise<Plugin> {
  if (Object.hasOwn(NAMED, path)) return NAMED[path]?.() as Promise<Plugin>;
  const exported = await importDefault(path);
  const advice = `It was called with no options. To give it some, import it in agent.config.ts and call it there: plugins: [myPlugin({ … })]`;
  const plugin = await Promise.try(() => (typeof exported === "function" ? exported() : exported)).catch((error) => {
    throw new AgentError("config", `${path}: its function failed: ${messageOf(error)}\n${advice}`);
  });
  const fault = pluginFault(plugin);
  if (fault) throw new AgentError("config", `${path}: ${fault}`);
  return plugin;
}

/** The plugin files that a JSON or YAML config names. */
export function pluginPaths(data: unknown, path: string): string[] {
  const listed = isObject(data) ? (data.plugins ?? []) : [];
  if (Array.isArray(listed) && listed.every((entry) => typeof entry === "string")) {
    return listed.map((entry) => pluginPath(dirname(path), entry));
  }
  throw new AgentError("config", `${path}: plugins: in JSON and YAML this is a list of paths.`);
}
