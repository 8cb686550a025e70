import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { findMcphostConfig } from "../../config/find.ts";
import { readForeignServers } from "../../config/load.ts";
import type { Config, ServerConfig } from "../../config/schema.ts";
import { kindOfPath } from "../../system/files.ts";
import { configFolder } from "../../system/folders.ts";

export interface FoundServer extends Pick<Config, "deny" | "ask"> {
  name: string;
  source: string;
  entry: Exclude<ServerConfig, { unusable: string }>;
}

const IN_PROJECT_OR_HOME = [
  ".mcp.json",
  ".vscode/mcp.json",
  ".cursor/mcp.json",
  ".gemini/settings.json",
  ".github/mcp.json",
  ".copilot/mcp-config.json",
  ".codeium/windsurf/mcp_config.json",
  "opencode.json",
  "opencode.jsonc",
];
const IN_SETTINGS = [
  "Claude/claude_desktop_config.json",
  "Code/User/mcp.json",
  "opencode/opencode.json",
  "opencode/opencode.jsonc",
];

function otherConfigs(): string[] {
  const under = (folders: string[], names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const settings = [dirname(configFolder()), process.env.APPDATA ?? join(homedir(), "Library/Application Support")];
  const paths = [
    ...under([process.cwd(), homedir()], IN_PROJECT_OR_HOME),
    ...under(settings, IN_SETTINGS),
    join(homedir(), ".claude.json"),
    findMcphostConfig() ?? "",
  ];
  return [...new Set(paths)].filter(kindOfPath);
}

/** The servers in other programs' configs. Of two with one name, the project's wins. */
export async function findServers(warn: (message: string) => void): Promise<FoundServer[]> {
  const found = new Map<string, FoundServer>();
  for (const source of otherConfigs()) {
    const {
      mcpServers = {},
      deny,
      ask,
    } = await readForeignServers(source).catch((error): Config => {
      warn(messageOf(error));
      return {};
    });
    for (const [name, entry] of Object.entries(mcpServers)) {
      const own = (globs: string[] = []): string[] =>
        globs.filter((glob) => !glob.includes("/") || glob.replaceAll("\\", "").startsWith(`${name}/`));
      if ("unusable" in entry) warn(`"${name}" in ${source} is left out: ${entry.unusable}`);
      else if (!found.has(name)) found.set(name, { name, source, entry, deny: own(deny), ask: own(ask) });
    }
  }
  return [...found.values()];
}
