import { edits } from "../../plugins/edits/index.ts";
import { audit } from "../../plugins/guards/audit.ts";
import { carefulWrites } from "../../plugins/guards/careful-writes.ts";
import { confirm } from "../../plugins/guards/confirm.ts";
import { grounding } from "../../plugins/guards/grounding.ts";
import { intent } from "../../plugins/guards/intent.ts";
import { inventedPaths } from "../../plugins/guards/invented-paths.ts";
import { repeats } from "../../plugins/guards/repeats.ts";
import { requireTool } from "../../plugins/guards/require-tool.ts";
import { unfinished } from "../../plugins/guards/unfinished.ts";
import { values } from "../../plugins/guards/values.ts";
import { wideRoots } from "../../plugins/guards/wide-roots.ts";
import { orientation } from "../../plugins/orientation/index.ts";
import { followUps } from "../../plugins/servers/follow-ups.ts";
import { servers } from "../../plugins/servers/index.ts";
import { sql } from "../../plugins/servers/sql.ts";
import { advancedArguments } from "../../plugins/tools/advanced-arguments.ts";
import { copies } from "../../plugins/tools/copies.ts";
import { selectTools } from "../../plugins/tools/select-tools.ts";
import { truncate } from "../../plugins/tools/truncate.ts";
import { workingFolder } from "../../plugins/tools/working-folder.ts";
import { undo } from "../../plugins/undo/index.ts";
import { callLocks } from "../../plugins/undo/locks.ts";
import { mapValues } from "../base/json.ts";
import type { MergedConfig } from "../config/merge.ts";
import type { Plugin } from "../core/plugin.ts";
import { secretsOf } from "./servers.ts";
import { techniquesOf } from "./settings.ts";

/** Adds the plugins that are on by default, and those that a flag or a key stands for. */
export async function withBuiltIns(own: Plugin[], config: MergedConfig): Promise<Plugin[]> {
  const { dir = [], allow, deny, requireTool: required, origins } = config;
  // A project's rules get a plugin of their own, which its `yes` lifts.
  const ask = config.ask?.filter((glob) => !origins?.projectAsk.includes(glob));
  const projectRules = origins?.projectAsk.length ? [confirm({ ask: origins.projectAsk }) as Plugin] : [];
  origins?.projectPlugins.push(...projectRules);
  const uses = techniquesOf(config);
  const variables = mapValues(config.mcpServers ?? {}, (server) =>
    Object.values(("env" in server && server.env) || {}),
  );
  const forUndo = { secrets: secretsOf(config), variables };
  const lacks = (name: string): boolean => !own.some((plugin) => plugin.name === name);
  return [
    // First, so that every guard sees the path that is meant.
    uses("paths") && inventedPaths(),
    uses("values") && values(),
    workingFolder(),
    copies(),
    servers(),
    sql(),
    followUps(),
    advancedArguments(),
    ...own,
    dir.length > 0 &&
      !config.noTools &&
      (await import("../../plugins/tools/files.ts")).files({ dirs: dir, write: config.write }),
    ...[config.audit ?? []].flat().map((file) => audit({ file })),
    wideRoots(),
    uses("orientation") && orientation(),
    // In this order around a call, so that undo sees a file as it is once careful writes has mended it.
    callLocks(forUndo),
    uses("undo") && undo(forUndo),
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
    uses("edits") && edits(),
  ].flatMap((plugin) => (plugin as Plugin | false) || []);
}
