import { audit } from "../../plugins/audit.ts";
import { confirm } from "../../plugins/confirm.ts";
import { inventedPaths } from "../../plugins/invented-paths.ts";
import { selectTools } from "../../plugins/select-tools.ts";
import { truncate } from "../../plugins/truncate.ts";
import { wideRoots } from "../../plugins/wide-roots.ts";
import type { Config } from "../config/schema.ts";
import type { Plugin } from "../core/plugin.ts";
import { techniquesOf } from "./settings.ts";

const RANKS = { pre: 0, normal: 1, post: 2 };

/** The config's plugins and the built-in ones, in the order that their hooks run. */
export async function listPlugins(config: Config): Promise<Plugin[]> {
  const plugins: Plugin[] = [...new Set(config.plugins)];
  // First, so that every guard sees the path that is meant.
  if (techniquesOf(config)("paths")) plugins.unshift(inventedPaths());
  if (config.dir?.length && !config.noTools) {
    plugins.push((await import("../../plugins/files.ts")).files({ dirs: config.dir }));
  }
  if (config.audit) plugins.push(audit({ file: config.audit }));
  plugins.push(wideRoots(), confirm({ allow: config.allow, ask: config.ask, deny: config.deny }));
  const lacks = (name: string): boolean => !plugins.some((plugin) => plugin.name === name);
  if (lacks("select-tools") && techniquesOf(config)("selection")) {
    plugins.push(selectTools({ always: config.requireTool ? [config.requireTool] : [] }));
  }
  if (lacks("truncate")) plugins.push(truncate());
  // Truncation comes last of all, so that a redactor sees the whole result.
  const rank = ({ name, order }: Plugin): number => (name === "truncate" ? Infinity : RANKS[order ?? "normal"]);
  return plugins.sort((a, b) => rank(a) - rank(b) || 0);
}
