import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject, objectIn } from "../../base/json.ts";
import { configFolder, resolvePath } from "../../system/folders.ts";
import { type Dialect, readSettings, textsIn } from "./dialect.ts";
import { lastRuleGlobs, plainName, type Rule } from "./rules.ts";
import { readServers } from "./servers.ts";
import { type Expand, fileValue } from "./variables.ts";

const variables =
  (folder: string): Expand =>
  (text) =>
    text.replace(/\{(env|file):([^{}]+)\}/g, (_whole, kind: string, name: string) =>
      kind === "env" ? (process.env[name] ?? "") : fileValue(resolvePath(folder, name)),
    );

/** A rule may depend on a call's resource, which for an MCP tool is always `*`. Any other restriction gets a question. */
function actionOf(rule: unknown): string | undefined {
  if (!isObject(rule)) return rule === false ? "deny" : rule === true ? "allow" : String(rule);
  const cases = Object.entries(rule);
  const last = cases.findLastIndex(([resource]) => /^\*+$/.test(resource));
  const action = cases[last]?.[1] as string | undefined;
  return action !== "deny" && cases.slice(last + 1).some(([, other]) => other !== "allow") ? "ask" : action;
}

/** A file's rules in the order in which the last one wins. Those of `build`, its default agent, come last. */
function rulesIn({ tools, permission, permissions, agent, default_agent: chosen = "build" }: JsonObject): Rule[] {
  const listed = (Array.isArray(permissions) ? permissions : []).map(objectIn);
  const entries = [
    ...Object.entries(objectIn(tools)),
    ...Object.entries(typeof permission === "string" ? { "*": permission } : objectIn(permission)),
    ...listed.map(({ action, resource = "*", effect }) => [String(action), { [String(resource)]: effect }] as const),
  ];
  const own = entries.flatMap(([pattern, rule]) => {
    const action = actionOf(rule);
    return action ? { pattern, action } : [];
  });
  return agent ? [...own, ...rulesIn(objectIn(objectIn(agent)[String(chosen)]))] : own;
}

export const opencode: Dialect = {
  name: "opencode",
  recognises: ({ mcp, $schema }, path) =>
    basename(path).startsWith("opencode.json") ||
    String($schema).includes("opencode") ||
    Object.values(isObject(mcp) ? mcp : {}).some(
      (server) => isObject(server) && /^(local|remote)$/.test(String(server.type)),
    ),
  folderOf: () => process.cwd(),
  async read(data, reading) {
    const users = ["json", "jsonc"].map((type) => join(dirname(configFolder()), `opencode/opencode.${type}`));
    const rules = [...(await readSettings(users.filter((path) => path !== reading.path))), data].flatMap(rulesIn);
    const globs = (action: string, name: string): string[] => lastRuleGlobs(rules, action, name, `${plainName(name)}_`);
    // Its `timeout` is for listing the tools, and far shorter than a first `npx` takes.
    function adapt(
      { command, environment, timeout: _timeout, ...entry }: JsonObject,
      name: string,
    ): JsonObject | undefined {
      const [program, ...args] = textsIn(command) ?? [];
      // Such an entry only switches on a server of another file.
      if (!program && !entry.url && entry.enabled) return undefined;
      return {
        ...entry,
        ...(program && { command: program, args }),
        env: environment,
        excludeTools: globs("deny", name),
      };
    }
    const { servers } = objectIn(data.mcp);
    const mcpServers = readServers(
      isObject(servers) && !servers.type ? servers : data.mcp,
      { expand: variables(dirname(reading.path)), folder: process.cwd(), adapt },
      reading,
    );
    return { mcpServers, ask: Object.keys(mcpServers).flatMap((name) => globs("ask", name)) };
  },
};
