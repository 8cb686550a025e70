import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject, mapValues } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import { own } from "../dialects/index.ts";
import { toLayer } from "../load.ts";
import type { Layer } from "../merge.ts";
import type { Script } from "./script.ts";

/** What a script works on lies where it is run. What it is made of, such as a schema or a plugin, lies beside it. */
function inWorkingFolder({ dir, audit, mcpServers, ...others }: JsonObject): JsonObject {
  const here = (paths: unknown): unknown =>
    Array.isArray(paths) ? paths.map(here) : typeof paths === "string" ? resolvePath(process.cwd(), paths) : paths;
  const started = (server: unknown): unknown =>
    isObject(server) && "command" in server ? { ...server, cwd: here(server.cwd ?? ".") } : server;
  return {
    ...others,
    dir: here(dir),
    audit: here(audit),
    mcpServers: isObject(mcpServers) ? mapValues(mcpServers, started) : mcpServers,
  };
}

function unsentFiles({ isSkill, path, prompt }: Script): string[] {
  const folder = dirname(path);
  const words = new Set(isSkill ? prompt.match(/\w[\w./-]*\.\w+/g) : []);
  const named = [...words].filter((word) => word !== basename(path) && kindOfPath(join(folder, word)) === "file");
  const advice = `To let it read them, add --dir ${folder}`;
  return named.length > 0
    ? [`The skill refers to files that the model is not sent: ${named.join(", ")}. ${advice}`]
    : [];
}

/** This loads its plugins, so it must be trusted by now. */
export async function layerOf(script: Script): Promise<Layer> {
  const { path, settings, prompt } = script;
  const layer = await toLayer(path, dirname(path), (reading) =>
    own.read({ ...inWorkingFolder(settings), prompt }, reading),
  );
  return { ...layer, warnings: [...(layer.warnings ?? []), ...unsentFiles(script)], isProjects: true };
}
