// The config that `agent mcp add` and `agent mcp remove` change.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../../../plugins/lib/disk/replace-file.ts";
import { AgentError } from "../../base/errors.ts";
import { ConfigText } from "../../config/edit-file.ts";
import { findProjectConfig, findUserConfig } from "../../config/find.ts";
import { examineTrust } from "../../config/trust.ts";
import { kindOfPath, readText, systemReason } from "../../system/files.ts";
import { configFolder, resolvePath } from "../../system/folders.ts";
import type { CommandLine } from "../command-line.ts";

/** It need not exist yet. */
export function targetOf(line: CommandLine): string {
  const named = line.text("config");
  if (named && line.has("project")) throw new AgentError("usage", "Give --config or --project, not both.");
  if (named) return resolvePath(process.cwd(), named);
  if (line.has("project")) return findProjectConfig(process.cwd()) ?? join(process.cwd(), "agent.config.yaml");
  return findUserConfig() ?? join(configFolder(), "config.yaml");
}

export const readTarget = async (path: string): Promise<ConfigText> =>
  ConfigText.of(path, kindOfPath(path) ? await readText(path, "config") : "");

/** A project's config stays trusted if it was. Adding a server to a stranger's file does not make that trusted. */
export async function writeTarget({ path, text }: ConfigText, isProjects: boolean): Promise<void> {
  const exists = !!kindOfPath(path);
  const staysTrusted = isProjects && (!exists || (await examineTrust(path)).status === "trusted");
  try {
    mkdirSync(dirname(path), { recursive: true });
    // An entry may hold a key.
    if (exists) replaceFile(path, text);
    else writeFileSync(path, text, { mode: isProjects ? 0o666 : 0o600 });
  } catch (error) {
    throw new AgentError("config", `Cannot write ${path}: ${systemReason(error)}.`);
  }
  if (staysTrusted) (await examineTrust(path)).grant();
}
