import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject } from "../../core/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { readDataFile } from "../data-file.ts";
import { type Dialect, textsIn } from "./dialect.ts";
import { readServers } from "./servers.ts";
import { bracedVariables } from "./variables.ts";

const OWN_KEYS = [
  "theme",
  "selectedAuthType",
  "general",
  "ui",
  "security",
  "mcp",
  "allowMCPServers",
  "excludeMCPServers",
];

const section = (value: unknown): JsonObject => (isObject(value) ? value : {});

async function switchedOff(path: string): Promise<string[]> {
  const file = join(dirname(path), "mcp-server-enablement.json");
  const states = section(kindOfPath(file) && (await readDataFile(file)));
  return Object.keys(states).filter((name) => section(states[name]).enabled === false);
}

export const gemini: Dialect = {
  name: "Gemini CLI",
  recognises: (data, path) =>
    basename(dirname(path)) === ".gemini" ||
    OWN_KEYS.some((key) => key in data) ||
    Object.values(section(data.mcpServers)).some(
      (server) => "httpUrl" in section(server) || "trust" in section(server),
    ),
  folderOf: () => process.cwd(),
  async read(data, reading) {
    const mcp = section(data.mcp);
    const allowed = textsIn(mcp.allowed ?? data.allowMCPServers);
    const excluded = [...(textsIn(mcp.excluded ?? data.excludeMCPServers) ?? []), ...(await switchedOff(reading.path))];
    const excludedTools = textsIn(section(data.tools).exclude ?? data.excludeTools) ?? [];
    function adapt(
      { httpUrl, url = httpUrl, excludeTools, ...entry }: JsonObject,
      name: string,
    ): JsonObject | undefined {
      if (excluded.some((other) => other.toLowerCase() === name.toLowerCase()) || allowed?.includes(name) === false)
        return undefined;
      return { ...entry, url: httpUrl ?? url, excludeTools: [...(textsIn(excludeTools) ?? []), ...excludedTools] };
    }
    const folder = process.cwd();
    return {
      mcpServers: readServers(data.mcpServers, { expand: bracedVariables(folder, true), folder, adapt }, reading),
    };
  },
};
