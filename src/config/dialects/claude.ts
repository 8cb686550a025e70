import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject } from "../../core/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { readDataFile } from "../data-file.ts";
import { type Dialect, textsIn } from "./dialect.ts";
import { readServers } from "./servers.ts";
import { bracedVariables } from "./variables.ts";

const DESKTOP_KEYS = ["globalShortcut", "preferences", "isUsingBuiltInNodeForMcp"];

export const claudeDesktop: Dialect = {
  name: "Claude Desktop",
  recognises: (data, path) =>
    basename(path) === "claude_desktop_config.json" || DESKTOP_KEYS.some((key) => key in data),
  folderOf: () => process.cwd(),
  read: (data, reading) => ({
    mcpServers: readServers(
      data.mcpServers,
      { expand: bracedVariables(process.cwd()), folder: process.cwd() },
      reading,
    ),
  }),
};

/** `mcp__server` and `mcp__server__tool` as globs. Its other rules are about its own tools. */
const toGlobs = (rules: unknown): string[] =>
  (textsIn(rules) ?? []).flatMap((rule) => {
    const [, server, tool = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(rule) ?? [];
    return server ? `${server}/${tool}` : [];
  });

async function projectSettings(folder: string): Promise<JsonObject[]> {
  const files = ["settings.json", "settings.local.json"]
    .map((name) => join(folder, ".claude", name))
    .filter(kindOfPath);
  return (await Promise.all(files.map(readDataFile))).filter(isObject);
}

export const claudeCode: Dialect = {
  name: "Claude Code",
  recognises: (_data, path) => [".mcp.json", ".claude.json"].includes(basename(path)),
  folderOf: dirname,
  async read(data, reading) {
    const folder = dirname(reading.path);
    const settings = [data, ...(await projectSettings(folder))];
    const disabled = settings.flatMap((file) => textsIn(file.disabledMcpjsonServers) ?? []);
    const rules = (kind: string): string[] =>
      settings.flatMap(({ permissions }) => toGlobs(isObject(permissions) ? permissions[kind] : []));
    const adapt = (entry: JsonObject, name: string): JsonObject | undefined =>
      disabled.includes(name) ? undefined : entry;
    const mcpServers = readServers(data.mcpServers, { expand: bracedVariables(folder), folder, adapt }, reading);
    return { mcpServers, deny: rules("deny"), ask: rules("ask") };
  },
};
