import type { Plugin, Verdict } from "../plugin.ts";
import type { Runtime, Settings } from "../run-context.ts";
import { type Listing, runsUnasked, type Tool } from "../tools.ts";

/** A project's `yes` does not lift a rule of the user's. */
export const isCoveredByYes = ({ yes, projectPlugins }: Settings, askers: Plugin[]): boolean =>
  yes === "user" || (yes === "project" && askers.every((plugin) => projectPlugins.has(plugin)));

/** The tool as its server lists it, if an approval of it can last. A plugin's code may change unseen, so its tools have none. */
export function listingOf(
  { toolbox, approvals }: Runtime,
  { server, tool }: Pick<Tool, "server" | "tool">,
): Listing | undefined {
  const found = approvals && toolbox.find(`${server}/${tool}`);
  const provider = found && toolbox.providerOf(found);
  return provider && "source" in provider
    ? { server: provider.source.info, definition: provider.definition }
    : undefined;
}

export function hasLastingApproval(runtime: Runtime, tool: Pick<Tool, "server" | "tool">): boolean {
  const listing = listingOf(runtime, tool);
  return !!listing && !!runtime.approvals?.has(listing);
}

/** What the plugins' rules, `yes` and the tool's own hints say of any call of it. */
export function predictApproval(runtime: Runtime, tool: Tool): Verdict {
  const { plugins, settings } = runtime;
  const saying = (verdict: Verdict): Plugin[] => plugins.filter((plugin) => plugin.predictApproval?.(tool) === verdict);
  if (saying("deny").length > 0) return "deny";
  const askers = saying("ask");
  if (isCoveredByYes(settings, askers)) return "allow";
  const isAllowed = saying("allow").length > 0 || runsUnasked(tool) || hasLastingApproval(runtime, tool);
  return askers.length === 0 && isAllowed ? "allow" : "ask";
}

const GATES = ["beforeToolCall", "approveToolCall", "afterApproval", "wrapToolCall"] as const;

/** Whether the plugin has a hook that can keep a call from its tool. */
export const mayGate = (plugin: Plugin): boolean => GATES.some((hook) => plugin[hook]);

/** Whether a plugin's own code takes part in approvals, so that nothing can be predicted for sure. */
export const hasOwnApprover = ({ plugins }: Runtime): boolean =>
  plugins.some((plugin) => !plugin.predictApproval && (plugin.approveToolCall || plugin.confirmToolCall));
