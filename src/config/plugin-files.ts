import { dirname } from "node:path";
import { AgentError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import type { Plugin } from "../core/plugin.ts";
import { resolvePath } from "../system/folders.ts";
import { importDefault } from "./import-module.ts";
import { pluginFault } from "./plugins.ts";

/** A file that exports a plugin, or a function that makes one. */
export async function loadPlugin(path: string): Promise<Plugin> {
  const exported = await importDefault(path);
  const plugin = typeof exported === "function" ? await exported() : exported;
  const fault = pluginFault(plugin);
  if (fault) throw new AgentError("config", `${path}: ${fault}`);
  return plugin;
}

/** The plugin files that a JSON or YAML config names. */
export function pluginPaths(data: unknown, path: string): string[] {
  const listed = isObject(data) ? (data.plugins ?? []) : [];
  if (Array.isArray(listed) && listed.every((entry) => typeof entry === "string")) {
    return listed.map((entry) => resolvePath(dirname(path), entry));
  }
  throw new AgentError("config", `${path}: plugins: in JSON and YAML this is a list of paths.`);
}
