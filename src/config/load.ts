import { dirname } from "node:path";
import { isObject } from "../base/json.ts";
import { checkConfig } from "./check.ts";
import { isCode, readDataFile } from "./data-file.ts";
import type { Reading } from "./dialects/dialect.ts";
import { findUserConfig } from "./find.ts";
import { importDefault } from "./import-module.ts";
import type { Layer } from "./merge.ts";
import { anchorConfig } from "./paths.ts";
import type { Config } from "./schema.ts";

export async function toLayer(path: string, folder: string, read: (reading: Reading) => unknown): Promise<Layer> {
  const warnings: string[] = [];
  const value = await read({ path, warn: (message) => warnings.push(`${path}: ${message}`) });
  const place = { source: path, folder, mayUse: isCode(path) ? "packages" : "paths" } as const;
  return { source: path, warnings, config: await anchorConfig(checkConfig(value, path), place, warnings) };
}

const saysSomething = (value: unknown): boolean =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : value !== undefined;

/** A config in our own form or, in JSON and YAML, in another program's. */
export async function loadConfigFile(path: string): Promise<Layer> {
  if (isCode(path)) return toLayer(path, dirname(path), () => importDefault(path));
  const data = await readDataFile(path);
  if (!isObject(data)) return toLayer(path, dirname(path), () => data);
  const dialect = (await import("./dialects/index.ts")).dialectOf(data, path);
  const layer = await toLayer(path, dialect.folderOf(path), (reading) => dialect.read(data, reading));
  if (!Object.values(layer.config).some(saysSomething) && path !== findUserConfig())
    layer.warnings?.push(`${path}: read as a config of ${dialect.name}, it gives no server and no setting.`);
  return layer;
}

/** The file in the home folder that mcphost would read, whatever it looks like. */
export async function loadMcphostFile(path: string): Promise<Layer> {
  const [data, { readMcphost }] = await Promise.all([readDataFile(path), import("./dialects/mcphost.ts")]);
  return toLayer(path, process.cwd(), (reading) => (isObject(data) ? readMcphost(data, reading) : data));
}

export async function loadScript(path: string, args: Map<string, string>): Promise<Layer> {
  const { readScript } = await import("./dialects/mcphost-script.ts");
  return toLayer(path, process.cwd(), (reading) => readScript(reading, args));
}

/** Another program's servers and rules. It runs no code, whatever the file holds. */
export async function readForeignServers(path: string): Promise<Config> {
  const [data, { dialectOf, own }] = await Promise.all([readDataFile(path), import("./dialects/index.ts")]);
  if (!isObject(data)) return {};
  const dialect = dialectOf(data, path);
  const read = (reading: Reading): unknown =>
    dialect.read(dialect === own ? { mcpServers: data.mcpServers } : data, reading);
  return (await toLayer(path, dialect.folderOf(path), read)).config;
}
