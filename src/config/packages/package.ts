// What a package's folder holds, read without running any of it.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { AgentError, messageOf } from "../../base/errors.ts";
import { type JsonObject, objectIn } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";

export interface Package {
  name: string;
  folder: string;
  /** Its package.json. */
  manifest: JsonObject;
  /** The file that exports its plugin. A package of scripts has none. */
  entry?: string;
  /** The hooks and lists that it says its plugin has. It is held to that. */
  adds?: string[];
}

export function readManifest(folder: string): JsonObject {
  const path = join(folder, "package.json");
  try {
    return kindOfPath(path) ? objectIn(Bun.JSONC.parse(readFileSync(path, "utf8"))) : {};
  } catch (error) {
    throw new AgentError("config", `${path}: ${messageOf(error)}`);
  }
}

function entryOf(folder: string, { name, main, exports }: JsonObject): string | undefined {
  try {
    // Only a package's own name is resolved through its `exports`.
    return Bun.resolveSync(exports ? String(name) : `${folder}/`, folder);
  } catch {
    if (!main && !exports) return undefined;
    const reason = "No build script is run, so a package must hold the files that it names.";
    throw new AgentError("config", `${join(folder, "package.json")} names an entry file that is not there. ${reason}`);
  }
}

export function readPackage(folder: string): Package {
  const manifest = readManifest(folder);
  const { adds } = objectIn(manifest.agent);
  return {
    name: String(manifest.name ?? basename(folder)),
    folder,
    manifest,
    entry: entryOf(folder, manifest),
    adds: adds === undefined ? undefined : [adds].flat().map(String),
  };
}
