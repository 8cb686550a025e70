import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { Dialect } from "./dialect.ts";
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

/** It also serves for the many programs whose file is an `mcp.json` or `mcp_config.json` of the same form. */
export const cursor: Dialect = {
  name: "Cursor",
  recognises: (data, path) =>
    /(^|_)mcp(_\w+)?\.json$/.test(basename(path)) && Object.keys(data).every((key) => /^mcpServers$|^\$/.test(key)),
  folderOf: workspaceOf,
  read(data, reading) {
    const folder = workspaceOf(reading.path);
    return {
      mcpServers: readServers(
        data.mcpServers,
        { expand: bracedVariables(folder), folder, adapt: fromCursorAuth },
        reading,
      ),
    };
  },
};
