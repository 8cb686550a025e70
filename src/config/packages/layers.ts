import { dirname } from "node:path";
import type { Plugin } from "../../core/plugin.ts";
import type { Layer } from "../merge.ts";
import { loadPackage, NeedsOptions } from "../plugin-uses.ts";
import { installedPackage, type ListedPackage, listedIn } from "./record.ts";

/** What an installed package runs as where no config names it. One that needs options is off until a config does. */
export async function defaultPlugin(listed: ListedPackage): Promise<Plugin | undefined> {
  const found = installedPackage(listed);
  if (!found.entry) return undefined;
  return loadPackage(found, undefined, { source: listed.record, folder: dirname(listed.record) }, true).catch(
    (error) => (error instanceof NeedsOptions ? undefined : Promise.reject(error)),
  );
}

export async function layerOfRecord(record: string): Promise<Layer> {
  const listed = listedIn(record);
  const plugins = await Promise.all(listed.map(defaultPlugin));
  const config = { plugins: plugins.filter((plugin) => plugin !== undefined) };
  return { source: record, isProjects: listed[0]?.isProjects, config };
}
