import { basename } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { camelCase } from "../../base/text.ts";
import type { Plugin } from "../../core/plugin.ts";
import { MCPHOST_REFUSED, MCPHOST_RENAMED, MCPHOST_UNUSED, refusalOf } from "../mcphost-settings.ts";
import { type Dialect, type Reading, textsIn } from "./dialect.ts";
import { builtinFiles, checkShellHooks } from "./mcphost-builtins.ts";
import { readServers } from "./servers.ts";
import { type Expand, expandAll, MissingValue, variable } from "./variables.ts";

const NUMBERS = ["max-steps", "max-tokens", "temperature", "top-p", "top-k", "main-gpu"];
const AS_THEY_ARE = ["model", "prompt", "system-prompt", "quiet", "debug"];
const SERVER_KEYS = ["environment", "allowedTools", "excludedTools"];

export const environmentVariables: Expand = (text) =>
  text.replace(/\$\{env:\/\/(\w+)(?::-([^}]*))?\}/g, (_whole, name: string, fallback?: string) =>
    variable(name, fallback),
  );

function toHeaders(headers: unknown): unknown {
  if (!Array.isArray(headers)) return headers;
  return Object.fromEntries(
    headers.flatMap((header): unknown[][] =>
      isObject(header) ? Object.entries(header) : [String(header).split(/:\s*(.*)/s, 2)],
    ),
  );
}

function adaptServer({
  type,
  transport,
  command,
  environment,
  allowedTools,
  excludedTools,
  ...entry
}: JsonObject): JsonObject {
  const [program, ...args] = textsIn(command) ?? [];
  const allowed = textsIn(allowedTools);
  return {
    ...entry,
    ...(program && { command: program, args: [...args, ...(textsIn(entry.args) ?? [])] }),
    env: environment ?? entry.env,
    headers: toHeaders(entry.headers),
    // Where it would use SSE by default, trying Streamable HTTP first loses nothing.
    transport: transport ?? type,
    includeTools: allowed?.length ? allowed : undefined,
    excludeTools: excludedTools,
  };
}

function readSettings(settings: JsonObject, { path, warn }: Reading): JsonObject {
  const config: JsonObject = {};
  for (const [key, value] of Object.entries(settings)) {
    if (value === null || value === "") continue;
    if (MCPHOST_REFUSED.includes(key)) throw new AgentError("config", `${path}: ${refusalOf(key)}`);
    if (NUMBERS.includes(key)) config[camelCase(key)] = Number(value);
    else if (AS_THEY_ARE.includes(key))
      config[camelCase(key)] = /^(quiet|debug)$/.test(key) ? String(value) === "true" : value;
    else if (key === "stop-sequences") config.stopSequences = typeof value === "string" ? value.split(",") : value;
    else if (MCPHOST_RENAMED[key]) config[MCPHOST_RENAMED[key]] = value;
    else if (value) warn(`${key} is not used${MCPHOST_UNUSED[key] ? `: ${MCPHOST_UNUSED[key]}` : "."}`);
  }
  return config;
}

export async function readMcphost(
  { mcpServers, ...settings }: JsonObject,
  reading: Reading,
  expand = environmentVariables,
): Promise<JsonObject> {
  await checkShellHooks(reading);
  const builtins: Promise<Plugin>[] = [];
  function adapt(entry: JsonObject, name: string): JsonObject | undefined {
    if (entry.type !== "builtin") return adaptServer(entry);
    if (entry.name === "fs") builtins.push(builtinFiles(name, entry, reading));
    else
      reading.warn(
        `The server "${name}" is mcphost's builtin ${entry.name}, which agent does not have. Going on without it.`,
      );
    return undefined;
  }
  const servers = readServers(mcpServers, { expand, folder: process.cwd(), adapt }, reading);
  try {
    return {
      ...readSettings(expandAll(settings, expand), reading),
      mcpServers: servers,
      plugins: await Promise.all(builtins),
    };
  } catch (error) {
    throw error instanceof MissingValue ? new AgentError("config", `${reading.path}: ${error.message}`) : error;
  }
}

const isItsServer = (server: unknown): boolean =>
  isObject(server) &&
  // Copilot CLI has `local` too, but never a list as the command.
  (/^(remote|builtin)$/.test(String(server.type)) ||
    (server.type === "local" && Array.isArray(server.command)) ||
    server.transport === "streamable" ||
    SERVER_KEYS.some((key) => key in server));

const DASHED_KEYS = [...NUMBERS, "system-prompt", "stop-sequences", ...Object.keys(MCPHOST_RENAMED)].filter((key) =>
  key.includes("-"),
);

export const mcphost: Dialect = {
  name: "mcphost",
  recognises: (data, path) =>
    /mcphost|^\.mcp\.ya?ml$/.test(basename(path)) ||
    DASHED_KEYS.some((key) => key in data) ||
    Object.values(isObject(data.mcpServers) ? data.mcpServers : {}).some(isItsServer) ||
    JSON.stringify(data).includes("{env://"),
  folderOf: () => process.cwd(),
  read: readMcphost,
};
