import { AgentError } from "../../base/errors.ts";
import { copyJson, deepFreeze, isObject } from "../../base/json.ts";
import { runHook } from "../hooks.ts";
import type { Concern, Denial, Plugin } from "../plugin.ts";
import type { RunContext } from "../run-context.ts";
import { runsUnasked, type ToolCall } from "../tools.ts";

type Verdict = "allow" | "ask" | Concern | Denial;

function asVerdict(returned: unknown): Verdict | undefined {
  if (returned === undefined || returned === null) return undefined;
  if (returned === "allow" || returned === "ask") return returned;
  if (isObject(returned) && typeof returned.deny === "string") return { deny: returned.deny };
  if (isObject(returned) && typeof returned.ask === "string") return { ask: returned.ask };
  throw new Error(`it returned ${JSON.stringify(returned)}, not "allow", "ask", { ask: "why" } or { deny: "why" }`);
}

const isDenial = (verdict: Verdict | undefined): verdict is Denial => isObject(verdict) && "deny" in verdict;

/** Decides whether a call may run. Gives the denial if it may not. */
export async function approve(outer: RunContext, final: ToolCall): Promise<Denial | undefined> {
  let foundNobody = false;
  const context: RunContext = { ...outer, onUnanswered: () => (foundNobody = true) };
  const { yes, projectPlugins } = context.settings;
  let call: ToolCall = Object.freeze({ ...final, arguments: deepFreeze(copyJson(final.arguments)) });
  const consult = (plugin: Plugin, hook: "approveToolCall" | "confirmToolCall"): Promise<Verdict | undefined> =>
    runHook(context, plugin, hook, async (ctx) => asVerdict(await plugin[hook]?.(call, ctx)));

  let isAllowed = runsUnasked(call.annotations);
  let concern: string | undefined;
  const askers: Plugin[] = [];
  for (const plugin of context.plugins) {
    const verdict = await consult(plugin, "approveToolCall");
    if (isDenial(verdict)) return foundNobody ? nobodyToAsk(context, call) : verdict;
    if (verdict === "allow") isAllowed = true;
    else if (verdict) askers.push(plugin);
    if (isObject(verdict)) concern ??= verdict.ask;
  }
  const isUsersRule = askers.some((plugin) => !projectPlugins.has(plugin));
  const isWaived = yes === "user" || (yes === "project" && !isUsersRule) || (isAllowed && askers.length === 0);
  if (isWaived && concern === undefined) return undefined;

  if (concern !== undefined) call = Object.freeze({ ...call, concern });
  // A project's plugin cannot answer in the user's place.
  for (const plugin of context.plugins.filter((plugin) => !(isUsersRule && projectPlugins.has(plugin)))) {
    const verdict = await consult(plugin, "confirmToolCall");
    if (verdict === "allow") return undefined;
    if (isDenial(verdict)) return verdict;
  }
  return nobodyToAsk(context, call, askers.length > 0);
}

function nobodyToAsk({ run }: RunContext, { server, tool, concern }: ToolCall, isByRule = false): Denial {
  const name = `${server}/${tool}`;
  const advice =
    concern ??
    (isByRule
      ? "A rule asks about it. Only --yes, or `yes` in your own config, lifts that."
      : `To run it unasked, add --allow ${name}, or --yes for every call.`);
  const { whyNobody = "there is no terminal to ask on" } = run.options;
  run.fail(new AgentError("needs_approval", `${name} needs approval, and ${whyNobody}. ${advice}`));
  return { deny: "It needs a person's approval, and nobody is there to give it." };
}
