import { ruleOf, type Verdict } from "../../plugins/confirm.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Parts } from "../core/task.ts";
import { runsUnasked, type Tool } from "../core/tools.ts";

/** What the `confirm` rules, `yes` and the tool's own hints say of any call of it. */
export function foreseeVerdict({ plugins, settings }: Parts, tool: Tool): Verdict {
  const saying = (verdict: Verdict): Plugin[] => plugins.filter((plugin) => ruleOf(plugin, tool) === verdict);
  if (saying("deny").length > 0) return "deny";
  const askers = saying("ask");
  const isUsersRule = askers.some((plugin) => !settings.projectPlugins.has(plugin));
  if (settings.yes === "user" || (settings.yes === "project" && !isUsersRule)) return "allow";
  return askers.length === 0 && (saying("allow").length > 0 || runsUnasked(tool.annotations)) ? "allow" : "ask";
}

/** Whether a plugin's own code takes part in approvals, so that nothing can be foreseen for sure. */
export const hasOwnApprover = ({ plugins }: Parts): boolean =>
  plugins.some(
    ({ name, approveToolCall, confirmToolCall }) =>
      name !== "confirm" && name !== "audit" && (approveToolCall || confirmToolCall),
  );
