import { ruleOf, type Verdict } from "../../plugins/confirm.ts";
import type { Plugin } from "../core/plugin.ts";
import { runsUnasked, type Tool } from "../core/tools.ts";

/** What the `confirm` rules among some plugins, and the tool's own hints, say of any call of it. */
export function foreseeVerdict(plugins: Plugin[], tool: Tool): Verdict {
  const verdicts = plugins.map((plugin) => ruleOf(plugin, tool));
  const strictest = (["deny", "ask", "allow"] as const).find((verdict) => verdicts.includes(verdict));
  return strictest ?? (runsUnasked(tool.annotations) ? "allow" : "ask");
}
