import { dirname } from "node:path";
import { isObject, type JsonObject, mapValues } from "../../base/json.ts";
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

/** This loads its plugins, so it must be trusted by now. */
export async function layerOf({ path, settings, prompt }: Script): Promise<Layer> {
  const layer = await toLayer(path, dirname(path), (reading) =>
    own.read({ ...inWorkingFolder(settings), prompt }, reading),
  );
  return { ...layer, isProjects: true };
}
