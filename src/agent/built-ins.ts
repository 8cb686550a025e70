import { advancedArguments } from "../../plugins/advanced-arguments.ts";
import { audit } from "../../plugins/audit.ts";
import { carefulWrites } from "../../plugins/careful-writes.ts";
import { confirm } from "../../plugins/confirm.ts";
import { copies } from "../../plugins/copies.ts";
import { followUps } from "../../plugins/follow-ups.ts";
import { grounding } from "../../plugins/grounding.ts";
import { intent } from "../../plugins/intent.ts";
import { inventedPaths } from "../../plugins/invented-paths.ts";
import { orientation } from "../../plugins/orientation.ts";
import { repeats } from "../../plugins/repeats.ts";
import { requireTool } from "../../plugins/require-tool.ts";
import { selectTools } from "../../plugins/select-tools.ts";
import { servers } from "../../plugins/servers.ts";
import { truncate } from "../../plugins/truncate.ts";
import { unfinished } from "../../plugins/unfinished.ts";
import { values } from "../../plugins/values.ts";
import { wideRoots } from "../../plugins/wide-roots.ts";
import { workingFolder } from "../../plugins/working-folder.ts";
import type { MergedConfig } from "../config/merge.ts";
import type { Plugin } from "../core/plugin.ts";
import { callLocks } from "./call-locks.ts";
import { techniquesOf } from "./settings.ts";
import { undoKeeper } from "./undo/keeper.ts";

/** Adds the plugins that are on by default, and those that a flag or a key stands for. */
export async function withBuiltIns(own: Plugin[], config: MergedConfig): Promise<Plugin[]> {
  const { dir = [], allow, deny, requireTool: required, origins } = config;
  // A project's rules get a plugin of their own, which its `yes` lifts.
  const ask = config.ask?.filter((glob) => !origins?.projectAsk.includes(glob));
  const projectRules = origins?.projectAsk.length ? [confirm({ ask: origins.projectAsk }) as Plugin] : [];
  origins?.projectPlugins.push(...projectRules);
  const uses = techniquesOf(config);
  const lacks = (name: string): boolean => !own.some((plugin) => plugin.name === name);
  return [
    // First, so that every guard sees the path that is meant.
    uses("paths") && inventedPaths(),
    uses("values") && values(),
    workingFolder(),
    copies(),
    servers(),
    followUps(),
    advancedArguments(),
    ...own,
    dir.length > 0 &&
      !config.noTools &&
      (await import("../../plugins/files.ts")).files({ dirs: dir, write: config.write }),
    ...[config.audit ?? []].flat().map((file) => audit({ file })),
    wideRoots(),
    uses("orientation") && orientation(),
    // In this order around a call, so that undo sees a file as it is once careful writes has mended it.
    callLocks(config),
    uses("undo") && undoKeeper(config),
    uses("careful-writes") && carefulWrites({ canUndo: uses("undo") }),
    confirm({ allow, ask, deny }),
    ...projectRules,
    lacks("select-tools") && uses("selection") && selectTools({ always: required ? [required] : [] }),
    required && requireTool(required),
    uses("grounding") && grounding(),
    uses("unfinished") && unfinished(),
    lacks("truncate") && truncate(),
    uses("repeats") && repeats(),
    uses("intent") && intent(),
  ].flatMap((plugin) => (plugin as Plugin | false) || []);
}
