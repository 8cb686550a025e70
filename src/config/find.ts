import { dirname, join } from "node:path";
import { AgentError } from "../base/errors.ts";
import { kindOfPath } from "../system/files.ts";
import { configFolder, homeFolder } from "../system/folders.ts";

const EXTENSIONS = ["ts", "js", "json", "yaml", "yml"];

function configIn(folder: string, stem: string): string | undefined {
  const found = EXTENSIONS.map((extension) => join(folder, `${stem}.${extension}`)).filter(kindOfPath);
  if (found.length > 1) throw new AgentError("config", `There are two configs, ${found.join(" and ")}. Keep one.`);
  return found[0];
}

/** From the folder up to its git root. Outside a repository, the folder alone. */
export function projectFolders(start: string): string[] {
  const folders: string[] = [];
  for (let folder = start; !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (kindOfPath(join(folder, ".git"))) return folders;
  }
  return [start];
}

export function findProjectConfig(start: string): string | undefined {
  for (const folder of projectFolders(start)) {
    const path = configIn(folder, "agent.config");
    if (path) return path;
  }
  return undefined;
}

export const findUserConfig = (): string | undefined => configIn(configFolder(), "config");

export function findMcphostConfig(): string | undefined {
  const names = [".mcphost", ".mcp"].flatMap((stem) =>
    ["yml", "yaml", "json"].map((extension) => `${stem}.${extension}`),
  );
  return names.map((name) => join(homeFolder(), name)).find(kindOfPath);
}

export const PROJECT_RECORD = "agent.plugins.json";
export const userRecord = (): string => join(configFolder(), "plugins.json");

export const findProjectRecord = (start: string): string | undefined =>
  projectFolders(start)
    .map((folder) => join(folder, PROJECT_RECORD))
    .find(kindOfPath);

/** The files that list installed packages, the project's first. */
export const findRecords = (): string[] =>
  [findProjectRecord(process.cwd()) ?? [], userRecord()].flat().filter(kindOfPath);
