import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isObject, type JsonObject } from "../../core/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import { type Dialect, textsIn } from "./dialect.ts";
import { readServers } from "./servers.ts";
import { type Expand, MissingValue } from "./variables.ts";

function variables(folder: string): Expand {
  return (text) =>
    text.replace(/\{(env|file):([^{}]+)\}/g, (_whole, kind: string, name: string) => {
      if (kind === "env") return process.env[name] ?? "";
      const path = resolvePath(folder, name);
      if (kindOfPath(path) !== "file") throw new MissingValue(`it needs the file ${path}, which is missing.`);
      return readFileSync(path, "utf8").trim();
    });
}

/** Its rules name a server's tool as `server_tool`. Gives those that can mean one of this server's, as our globs. */
function globsFor(server: string, table: unknown, value: unknown): string[] {
  const rules = Object.entries(isObject(table) ? table : { "*": table }).filter(([, rule]) => rule === value);
  return rules.flatMap(([glob]) => {
    if (glob.startsWith(`${server}_`)) return `${server}/${glob.slice(server.length + 1)}`;
    if (glob.startsWith("*")) return [`${server}/${glob}`, `${server}/${glob.replace(/^\*_/, "")}`];
    return glob.endsWith("*") && server.startsWith(glob.slice(0, -1)) ? `${server}/*` : [];
  });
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
  read({ mcp, tools, permission }, reading) {
    // Its `timeout` is for listing the tools, and far shorter than a first `npx` takes.
    function adapt({ command, environment, timeout: _timeout, ...entry }: JsonObject, name: string): JsonObject {
      const [program, ...args] = textsIn(command) ?? [];
      const excludeTools = [...globsFor(name, tools, false), ...globsFor(name, permission, "deny")];
      return { ...entry, ...(program && { command: program, args }), env: environment, excludeTools };
    }
    const mcpServers = readServers(
      mcp,
      { expand: variables(dirname(reading.path)), folder: process.cwd(), adapt },
      reading,
    );
    return {
      mcpServers,
      ask: [...new Set(Object.keys(mcpServers).flatMap((name) => globsFor(name, permission, "ask")))],
    };
  },
};
