import { audit } from "../../plugins/audit.ts";
import { confirm } from "../../plugins/confirm.ts";
import { inventedPaths } from "../../plugins/invented-paths.ts";
import { selectTools } from "../../plugins/select-tools.ts";
import { truncate } from "../../plugins/truncate.ts";
import { wideRoots } from "../../plugins/wide-roots.ts";
import type { Config } from "../config/schema.ts";
import type { Plugin } from "../core/plugin.ts";
import { techniquesOf } from "./settings.ts";

/** Adds the plugins that are on by default, and those that a flag or a key stands for. */
export async function withBuiltIns(own: Plugin[], config: Config): Promise<Plugin[]> {
  const { dir = [], allow, ask, deny, requireTool } = config;
  const uses = techniquesOf(config);
  const lacks = (name: string): boolean => !own.some((plugin) => plugin.name === name);
  return [
    // First, so that every guard sees the path that is meant.
    uses("paths") && inventedPaths(),
    ...own,
    dir.length > 0 && !config.noTools && (await import("../../plugins/files.ts")).files({ dirs: dir }),
    config.audit && audit({ file: config.audit }),
    wideRoots(),
    confirm({ allow, ask, deny }),
    lacks("select-tools") && uses("selection") && selectTools({ always: requireTool ? [requireTool] : [] }),
    lacks("truncate") && truncate(),
  ].flatMap((plugin) => (plugin as Plugin | false) || []);
}
