import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject, objectIn } from "../../base/json.ts";
import { homeFolder } from "../../system/folders.ts";
import { type Dialect, filesIn, isServerTable, readSettings, serversIn, textsIn } from "./dialect.ts";
import { globsOf, plainName } from "./rules.ts";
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

const MANAGED_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** The project's settings, the user's and the administrator's. A restriction in any of them holds. */
function settingsFor(project: string): Promise<JsonObject[]> {
  const managed = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";
  return readSettings([
    join(project, ".claude/settings.json"),
    join(project, ".claude/settings.local.json"),
    join(process.env.CLAUDE_CONFIG_DIR || join(homeFolder(), ".claude"), "settings.json"),
    join(managed, "managed-settings.json"),
    ...filesIn(join(managed, "managed-settings.d"), ".json"),
  ]);
}

/** What `.claude.json` keeps for a folder, or else for the nearest one above it. */
function projectEntry({ projects }: JsonObject, folder: string): JsonObject {
  const entry = objectIn(projects)[folder] ?? objectIn(projects)[folder.replaceAll("\\", "/")];
  return entry || dirname(folder) === folder ? objectIn(entry) : projectEntry({ projects }, dirname(folder));
}

/** A rule is `mcp__server`, `mcp__server__tool` or a pattern. One that names arguments holds for the whole tool. */
function ruleGlobs(rule: string, servers: string[]): string[] {
  const pattern = rule.replace(/\(.*\)$/s, "").trim();
  // It may be meant for a server of another config.
  const named = /^mcp__([\w-]+?)(?:__|$)/.exec(pattern)?.[1];
  const isKnown = servers.some((server) => `${pattern}__`.startsWith(`mcp__${plainName(server)}__`));
  return (named && !isKnown ? [named] : servers).flatMap((server) => {
    const prefix = `mcp__${plainName(server)}__`;
    return globsOf(`${pattern}__` === prefix ? `${prefix}*` : pattern, server, prefix);
  });
}

/** Whether an entry of `allowedMcpServers` or `deniedMcpServers` means this server. */
function isMeant(listed: unknown, name: string, { command, args = [], url }: JsonObject): boolean {
  const { serverName, serverCommand, serverUrl } = objectIn(listed);
  const urlPattern = typeof serverUrl === "string" && serverUrl.split("*").map(RegExp.escape).join(".*");
  return (
    serverName === name ||
    Bun.deepEquals(serverCommand, [command, args].flat()) ||
    (!!urlPattern && new RegExp(`^${urlPattern}$`).test(String(url)))
  );
}

function isSwitchedOff(settings: JsonObject, name: string, entry: JsonObject): boolean {
  const { disabledMcpjsonServers, disabledMcpServers, allowedMcpServers, deniedMcpServers } = settings;
  const lists = (list: unknown): boolean => Array.isArray(list) && list.some((listed) => isMeant(listed, name, entry));
  const isDisabled = [disabledMcpjsonServers, disabledMcpServers].some((list) => textsIn(list)?.includes(name));
  return isDisabled || lists(deniedMcpServers) || (Array.isArray(allowedMcpServers) && !lists(allowedMcpServers));
}

/** Whether a shell hook could block one of the server's calls. Its matcher is a regular expression. */
const isHooked = ({ hooks }: JsonObject, server: string): boolean =>
  [objectIn(hooks).PreToolUse ?? []].flat().some((hook) =>
    String(objectIn(hook).matcher ?? "")
      .split("|")
      .some((part) => /^\W*$|^\W*mcp__[.*[(\\]/.test(part) || part.includes(`mcp__${plainName(server)}`)),
  );

export const claudeCode: Dialect = {
  name: "Claude Code",
  recognises: (data, path) =>
    [".mcp.json", ".claude.json"].includes(basename(path)) || isObject(data.projects) || isServerTable(data),
  folderOf: (path) => (basename(path) === ".claude.json" ? process.cwd() : dirname(path)),
  async read(data, reading) {
    const folder = claudeCode.folderOf(reading.path);
    const [users = {}] = await readSettings([join(homeFolder(), ".claude.json")]);
    const local = projectEntry(data, folder);
    const settings = [data, local, projectEntry(users, folder), ...(await settingsFor(folder))];
    const adapt = (entry: JsonObject, name: string): JsonObject | undefined =>
      settings.some((file) => isSwitchedOff(file, name, entry)) ? undefined : entry;
    const table = local.mcpServers ? { ...objectIn(data.mcpServers), ...local.mcpServers } : serversIn(data);
    const mcpServers = readServers(table, { expand: bracedVariables(folder), folder, adapt }, reading);

    const servers = Object.keys(mcpServers);
    const rules = (kind: string): string[] =>
      settings
        .flatMap(({ permissions }) => textsIn(objectIn(permissions)[kind]) ?? [])
        .flatMap((rule) => ruleGlobs(rule, servers));
    const hooked = servers.filter((server) => settings.some((file) => isHooked(file, server)));
    for (const server of hooked)
      reading.warn(`agent runs no PreToolUse hook, so it asks about every call of the server "${server}".`);
    const ask = [...rules("ask"), ...hooked.flatMap((server) => globsOf("*", server, ""))];
    return { mcpServers, deny: [...new Set(rules("deny"))], ask: [...new Set(ask)] };
  },
};
