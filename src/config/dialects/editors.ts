import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject, objectIn } from "../../base/json.ts";
import { type Dialect, readSettings, serversIn, textsIn } from "./dialect.ts";
import { globsOf } from "./rules.ts";
import { readServers } from "./servers.ts";
import { bracedVariables } from "./variables.ts";

/** The folder around `.vscode` or `.cursor`. A file that belongs to no project serves the working folder. */
function workspaceOf(path: string): string {
  const around = dirname(dirname(path));
  return /^\.(vscode|cursor)$/.test(basename(dirname(path))) && around !== homedir() ? around : process.cwd();
}

const vscodeServers = ({ servers, mcp }: JsonObject): unknown => servers ?? (isObject(mcp) ? mcp.servers : undefined);

export const vscode: Dialect = {
  name: "VS Code",
  recognises: (data) => isObject(vscodeServers(data)) && !("mcpServers" in data),
  folderOf: workspaceOf,
  read(data, reading) {
    const folder = workspaceOf(reading.path);
    return { mcpServers: readServers(vscodeServers(data), { expand: bracedVariables(folder), folder }, reading) };
  },
};

function fromCursorAuth({ auth, ...entry }: JsonObject): JsonObject {
  if (!isObject(auth)) return entry;
  return { ...entry, oauth: { clientId: auth.CLIENT_ID, clientSecret: auth.CLIENT_SECRET, scopes: auth.scopes } };
}

/** Its command line has rules of the form `Mcp(server:tool)`. */
async function cursorDenials(workspace: string, servers: string[]): Promise<string[]> {
  const files = await readSettings([join(workspace, ".cursor/cli.json"), join(homedir(), ".cursor/cli-config.json")]);
  return files
    .flatMap(({ permissions }) => textsIn(objectIn(permissions).deny) ?? [])
    .flatMap((rule) => /^Mcp\((.+)\)$/i.exec(rule)?.[1] ?? [])
    .flatMap((rule) => servers.flatMap((name) => globsOf(rule.includes(":") ? rule : `${rule}:*`, name, `${name}:`)));
}

/** It also serves for the many programs whose file is an `mcp.json` or `mcp_config.json` of the same form. */
export const cursor: Dialect = {
  name: "Cursor",
  recognises: (data, path) =>
    /(^|_)mcp(_\w+)?\.json$/.test(basename(path)) && Object.keys(data).every((key) => /^mcpServers$|^\$/.test(key)),
  folderOf: workspaceOf,
  async read(data, reading) {
    const folder = workspaceOf(reading.path);
    const rules = { expand: bracedVariables(folder), folder, adapt: fromCursorAuth };
    const mcpServers = readServers(data.mcpServers, rules, reading);
    return { mcpServers, deny: await cursorDenials(folder, Object.keys(mcpServers)) };
  },
};

const hasServerWith = ({ mcpServers }: JsonObject, key: string): boolean =>
  Object.values(objectIn(mcpServers)).some((server) => key in objectIn(server));

export const windsurf: Dialect = {
  name: "Windsurf",
  recognises: (data, path) => /[\\/]\.codeium[\\/]/.test(path) || hasServerWith(data, "serverUrl"),
  folderOf: () => process.cwd(),
  read(data, reading) {
    const folder = process.cwd();
    const adapt = ({ serverUrl, url = serverUrl, ...entry }: JsonObject): JsonObject => ({ ...entry, url });
    return { mcpServers: readServers(data.mcpServers, { expand: bracedVariables(folder), folder, adapt }, reading) };
  },
};

/** Its servers' `tools` are read for every program, since it shares `.mcp.json` with Claude Code. */
export const copilot: Dialect = {
  name: "Copilot CLI",
  recognises: (data, path) =>
    /(^|[\\/])(mcp-config|\.github[\\/]mcp)\.json$/.test(path) ||
    (hasServerWith(data, "tools") && basename(path) !== ".mcp.json"),
  folderOf: () => process.cwd(),
  async read(data, reading) {
    const folder = process.cwd();
    const settings = await readSettings([
      join(process.env.COPILOT_HOME || join(homedir(), ".copilot"), "settings.json"),
      ...["settings.json", "settings.local.json"].map((name) => join(folder, ".github/copilot", name)),
    ]);
    const adapt = (entry: JsonObject, name: string): JsonObject | undefined =>
      settings.some(({ disabledMcpServers }) => textsIn(disabledMcpServers)?.includes(name)) ? undefined : entry;
    return { mcpServers: readServers(serversIn(data), { expand: bracedVariables(folder), folder, adapt }, reading) };
  },
};
