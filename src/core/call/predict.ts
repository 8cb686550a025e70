import type { Plugin, Verdict } from "../plugin.ts";
import type { Runtime, Settings } from "../run-context.ts";
import { runsUnasked, type Tool } from "../tools.ts";

/** A project's `yes` does not lift a rule of the user's. */
export const isCoveredByYes = ({ yes, projectPlugins }: Settings, askers: Plugin[]): boolean =>
  yes === "user" || (yes === "project" && askers.every((plugin) => projectPlugins.has(plugin)));

/** What the plugins' rules, `yes` and the tool's own hints say of any call of it. */
export function predictApproval({ plugins, settings }: Runtime, tool: Tool): Verdict {
  const saying = (verdict: Verdict): Plugin[] => plugins.filter((plugin) => plugin.predictApproval?.(tool) === verdict);
  if (saying("deny").length > 0) return "deny";
  const askers = saying("ask");
  if (isCoveredByYes(settings, askers)) return "allow";
  return askers.length === 0 && (saying("allow").length > 0 || runsUnasked(tool)) ? "allow" : "ask";
}

/** Whether a plugin's own code takes part in approvals, so that nothing can be predicted for sure. */
export const hasOwnApprover = ({ plugins }: Runtime): boolean =>
  plugins.some((plugin) => !plugin.predictApproval && (plugin.approveToolCall || plugin.confirmToolCall));
