import { basename, dirname, join } from "node:path";
import { AgentError, messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { objectIn } from "../../base/json.ts";
import { readText } from "../../system/files.ts";
import { homeFolder } from "../../system/folders.ts";
import { type Dialect, filesIn, readSettings, textsIn } from "./dialect.ts";
import { globsOf, plainName } from "./rules.ts";
import { readServers } from "./servers.ts";
import { type Expand, expandAll } from "./variables.ts";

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

/** An unset variable stays as it is written, except in `env` and `headers`, where it becomes empty. */
const variables =
  (whenUnset?: string): Expand =>
  (text) =>
    text.replace(
      /\$(?:(\w+)|\{(\w+)(?::-([^}]*))?\})/g,
      (whole, bare?: string, braced?: string, fallback?: string) =>
        process.env[bare ?? braced ?? ""] ?? fallback ?? whenUnset ?? whole,
    );

/** An entry may name arguments too, as `tool(...)`. */
const toolNames = (value: unknown): string[] | undefined => textsIn(value)?.map((name) => name.replace(/\(.*/s, ""));

/** A rule names a tool alone, as `server__tool` or as `mcp_server_tool`. Our globs know the first two. */
const ruleGlobs = (rules: unknown, server: string): string[] =>
  (toolNames(rules) ?? []).flatMap((rule) =>
    rule.startsWith("mcp_") ? globsOf(rule, server, `mcp_${plainName(server)}_`) : rule,
  );

/** The rules of its policy files. A restriction holds whatever its priority, and for any arguments. */
async function policies(folders: string[]): Promise<JsonObject[]> {
  const files = [...new Set(folders)].flatMap((folder) => filesIn(join(folder, "policies"), ".toml"));
  const read = async (file: string): Promise<unknown> => {
    const text = await readText(file, "config");
    try {
      return objectIn(Bun.TOML.parse(text)).rule ?? [];
    } catch (error) {
      throw new AgentError("config", `${file}: ${messageOf(error)}`);
    }
  };
  return (await Promise.all(files.map(read))).flat().map(objectIn);
}

const policyGlobs = (rules: JsonObject[], wanted: string, server: string): string[] =>
  rules
    .filter(({ decision, mcpName = server }) => decision === wanted && (mcpName === server || mcpName === "*"))
    .flatMap(({ toolName = "*" }) => ruleGlobs(toolName, server));

export const gemini: Dialect = {
  name: "Gemini CLI",
  recognises: (data, path) =>
    basename(dirname(path)) === ".gemini" ||
    OWN_KEYS.some((key) => key in data) ||
    Object.values(objectIn(data.mcpServers)).some(
      (server) => "httpUrl" in objectIn(server) || "trust" in objectIn(server),
    ),
  folderOf: () => process.cwd(),
  async read(data, reading) {
    const folders = [dirname(reading.path), join(homeFolder(), ".gemini")];
    const settings = [data, ...(await readSettings([join(homeFolder(), ".gemini/settings.json")]))];
    const switches = await readSettings(folders.map((folder) => join(folder, "mcp-server-enablement.json")));
    const rules = await policies(folders);

    const isShutOut = (name: string): boolean =>
      switches.some((states) => objectIn(states[name] ?? states[name.toLowerCase()]).enabled === false) ||
      settings.some(({ mcp, allowMCPServers, excludeMCPServers }) => {
        const { allowed = allowMCPServers, excluded = excludeMCPServers } = objectIn(mcp);
        const isExcluded = textsIn(excluded)?.some((other) => other.toLowerCase() === name.toLowerCase());
        return isExcluded || textsIn(allowed)?.includes(name) === false;
      });
    const excludedOf = (name: string): string[] =>
      settings.flatMap(({ tools, excludeTools }) => {
        const { exclude = excludeTools, core } = objectIn(tools);
        // Whatever `core` does not list is denied.
        return [...ruleGlobs(exclude, name), ...(core ? [["*", ...ruleGlobs(core, name)].join(" !")] : [])];
      });
    function adapt({ httpUrl, url, ...entry }: JsonObject, name: string): JsonObject | undefined {
      if (isShutOut(name)) return undefined;
      const excluded = [
        ...ruleGlobs(entry.excludeTools, name),
        ...excludedOf(name),
        ...policyGlobs(rules, "deny", name),
      ];
      const { env, headers } = objectIn(objectIn(data.mcpServers)[name]);
      return {
        ...entry,
        ...expandAll({ env, headers }, variables("")),
        url: httpUrl ?? url,
        includeTools: toolNames(entry.includeTools),
        excludeTools: [...new Set(excluded)],
      };
    }
    if (settings.some(({ tools }) => objectIn(tools).core)) reading.warn("only the tools in tools.core are offered.");

    const mcpServers = readServers(data.mcpServers, { expand: variables(), folder: process.cwd(), adapt }, reading);
    const ask = Object.keys(mcpServers).flatMap((name) => [
      ...settings.flatMap(({ tools }) => ruleGlobs(objectIn(tools).confirmationRequired, name)),
      ...policyGlobs(rules, "ask_user", name),
    ]);
    return { mcpServers, ask: [...new Set(ask)] };
  },
};
