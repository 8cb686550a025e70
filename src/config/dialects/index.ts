import { basename, dirname } from "node:path";
import type { JsonObject } from "../../base/json.ts";
import { usesIn } from "../plugin-uses.ts";
import { claudeCode, claudeDesktop } from "./claude.ts";
import type { Dialect } from "./dialect.ts";
import { copilot, cursor, vscode, windsurf } from "./editors.ts";
import { gemini } from "./gemini.ts";
import { mcphost } from "./mcphost.ts";
import { opencode } from "./opencode.ts";
import { readServers } from "./servers.ts";
import { bracedVariables } from "./variables.ts";

/** Our own JSON and YAML. */
export const own: Dialect = {
  name: "agent",
  recognises: (data, path) => basename(path).startsWith("agent.config.") || Array.isArray(data.plugins),
  folderOf: dirname,
  read({ $schema: _schema, mcpServers, ...data }, reading) {
    const folder = dirname(reading.path);
    return {
      // In YAML, a key whose items are all commented out is null.
      ...Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null)),
      mcpServers: readServers(mcpServers, { expand: bracedVariables(folder), folder, isStrict: true }, reading),
      plugins: usesIn(data, reading.path),
    };
  },
};

/** Those with the surest signs come first. */
const DIALECTS = [own, opencode, copilot, windsurf, mcphost, vscode, gemini, claudeDesktop, claudeCode, cursor];

export const dialectOf = (data: JsonObject, path: string): Dialect =>
  DIALECTS.find((dialect) => dialect.recognises(data, path)) ?? own;
