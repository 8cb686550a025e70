import { basename } from "node:path";
import { AgentError } from "../base/errors.ts";
import { isObject, type JsonObject, mapValues } from "../base/json.ts";
import type { Plugin } from "../core/plugin.ts";
import { kindOfPath, readText } from "../system/files.ts";
import { expandHome, resolvePath } from "../system/folders.ts";
import { parseJsonWithComments, readDataFile } from "./data-file.ts";
import { isUse, type PluginUse, pluginOrigins } from "./plugins.ts";
import type { Config, ServerConfig, WrittenConfig } from "./schema.ts";

/** Where a config stands. */
export interface Place {
  /** For errors. */
  source: string;
  folder: string;
  /** What `use` may name beside a built-in plugin. A path counts only where trust can see it. */
  mayUse?: "packages" | "paths";
}

/** Makes a layer independent of the working folder: its paths are absolute, and its plugins loaded. */
export async function anchorConfig(config: WrittenConfig, place: Place, warnings: string[] = []): Promise<Config> {
  const { audit, examples } = config;
  const { folder } = place;
  return {
    ...config,
    plugins: config.plugins && (await pluginsOf(config.plugins, place)),
    mcpServers: config.mcpServers && mapValues(config.mcpServers, (server) => anchorServer(server, folder)),
    converters:
      config.converters &&
      mapValues(config.converters, ([command = "", ...words]) => [
        anchorCommand(command, folder),
        ...words.map((word) => anchorFile(word, folder)),
      ]),
    dir: config.dir?.map((dir) => existingFolder(resolvePath(folder, dir))),
    schema: typeof config.schema === "string" ? await readSchema(config.schema, folder) : config.schema,
    examples:
      typeof examples === "string"
        ? await (await import("./row-file.ts")).readRowFile(resolvePath(folder, examples), (message) =>
            warnings.push(message),
          )
        : examples,
    audit: Array.isArray(audit) ? audit.map((file) => resolvePath(folder, file)) : audit && resolvePath(folder, audit),
    systemPrompt: config.systemPrompt && (await textOrFile(config.systemPrompt, folder, "The system prompt")),
  };
}

async function pluginsOf(entries: (Plugin | PluginUse)[], place: Place): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const entry of entries) {
    const plugin = isUse(entry) ? await (await import("./plugin-uses.ts")).loadUse(entry, place) : entry;
    if (!pluginOrigins.has(plugin)) pluginOrigins.set(plugin, { folder: place.folder });
    plugins.push(plugin);
  }
  return plugins;
}

async function readSchema(given: string, folder: string): Promise<JsonObject> {
  const isFile =
    /^[^\s,]*[./\\][^\s,]*$|\.(jsonc?|ya?ml)$/i.test(given) || kindOfPath(resolvePath(folder, given)) === "file";
  if (!isFile && !/^\s*[{[]/.test(given)) return (await import("./short-schema.ts")).shortSchema(given);
  const schema = /^\s*\{/.test(given)
    ? await parseJsonWithComments(given, "--schema")
    : await readDataFile(resolvePath(folder, given));
  if (!isObject(schema)) throw new AgentError("config", `--schema needs a JSON Schema, and ${given} holds no object.`);
  return schema;
}

function existingFolder(path: string): string {
  if (kindOfPath(path) !== "folder") throw new AgentError("config", `--dir needs a folder, and ${path} is none.`);
  return path;
}

const anchorCommand = (command: string, folder: string): string =>
  basename(command) === command ? command : resolvePath(folder, command);

/** Such as the script that follows `python3`. */
const anchorFile = (word: string, folder: string): string =>
  /[./]/.test(word) && kindOfPath(resolvePath(folder, word)) === "file" ? resolvePath(folder, word) : word;

function anchorServer(server: ServerConfig, folder: string): ServerConfig {
  if (!("command" in server)) return server;
  const { command, args, cwd = "." } = server;
  return {
    ...server,
    command: anchorCommand(command, folder),
    args: args?.map(expandHome),
    cwd: resolvePath(folder, cwd),
  };
}

const LOOKS_LIKE_PATH = /^(\.{1,2}|~)\/.*$|^\S*\/\S*\/\S*$|^\S+\.(md|txt|json|prompt)$|^[\w.-]+\/[\w.-]+$/;

async function textOrFile(given: string, folder: string, what: string): Promise<string> {
  const path = resolvePath(folder, given);
  if (kindOfPath(path) === "file") return (await readText(path, "config")).replaceAll("\r\n", "\n").trim();
  if (LOOKS_LIKE_PATH.test(given)) throw new AgentError("config", `${what} looks like a path, but ${path} is no file.`);
  return given;
}
