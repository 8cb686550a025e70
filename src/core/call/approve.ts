import { AgentError } from "../../base/errors.ts";
import { asPatch } from "../../base/fields.ts";
import { isObject } from "../../base/json.ts";
import type { Concern, Denial, Plugin } from "../plugin.ts";
import type { RunContext } from "../run-context.ts";
import { runsUnasked, type ToolCall } from "../tools.ts";
import { hasLastingApproval, isCoveredByYes, listingOf } from "./predict.ts";
import { asStop, frozen, intervene, runGate, STOP_FIELDS, type Stop, type StopPatch } from "./prepare.ts";

type Verdict = "allow" | "allow-by-name" | "allow-forever" | "ask" | Concern | Denial;

function asVerdict(returned: unknown): Verdict | undefined {
  if (returned === undefined || returned === null) return undefined;
  if (returned === "allow" || returned === "allow-by-name" || returned === "allow-forever" || returned === "ask")
    return returned;
  if (isObject(returned) && typeof returned.deny === "string") return { deny: returned.deny };
  if (isObject(returned) && typeof returned.ask === "string")
    return { ask: returned.ask, unlessAllowedByName: returned.unlessAllowedByName === true };
  throw new Error(`it returned ${JSON.stringify(returned)}, not "allow", "ask", { ask: "why" } or { deny: "why" }`);
}

const isDenial = (verdict: Verdict | undefined): verdict is Denial => isObject(verdict) && "deny" in verdict;

/** Decides whether a call may run. Gives the reason if it may not. */
export async function approve(outer: RunContext, final: ToolCall): Promise<Stop | undefined> {
  let asked: "nobody" | "person" | undefined;
  const context: RunContext = { ...outer, onAsked: (whom) => (asked = whom) };
  const { projectPlugins } = context.settings;
  let call = frozen(final);
  const consult = (plugin: Plugin, hook: "approveToolCall" | "confirmToolCall"): Promise<Verdict | undefined> =>
    runGate(context, plugin, hook, async (ctx) => asVerdict(await plugin[hook]?.(call, ctx)));

  const verdicts = new Map<Plugin, Exclude<Verdict, Denial>>();
  for (const plugin of context.plugins) {
    const verdict = await consult(plugin, "approveToolCall");
    if (isDenial(verdict))
      return asked === "nobody" ? nobodyToAsk(context, call) : { ...verdict, held: asked ? "refused" : "forbidden" };
    if (verdict) verdicts.set(plugin, verdict);
  }
  const isNamed = [...verdicts.values()].includes("allow-by-name");
  const isAllowed =
    isNamed || [...verdicts.values()].includes("allow") || runsUnasked(call) || hasLastingApproval(context, call);
  const objections = [...verdicts].filter(
    ([, verdict]) => verdict === "ask" || (isObject(verdict) && !(isNamed && verdict.unlessAllowedByName)),
  );
  const [concern] = objections.flatMap(([, verdict]) => (isObject(verdict) ? verdict : []));
  const askers = objections.map(([plugin]) => plugin);
  const isUsersRule = askers.some((plugin) => !projectPlugins.has(plugin));
  const isWaived = isCoveredByYes(context.settings, askers) || (isAllowed && objections.length === 0);
  if (isWaived && !concern) return asked && afterApproval(context, call);

  if (context.isOptional) return { deny: "It would need a person's approval.", held: "unapproved" };
  // A lasting approval is an `allow`, which would not lift a rule or a concern.
  const listing = objections.length === 0 ? listingOf(context, call) : undefined;
  call = Object.freeze({ ...call, ...(concern && { concern: concern.ask }), ...(listing && { canLast: true }) });
  // A project's plugin cannot answer in the user's place.
  for (const plugin of context.plugins.filter((plugin) => !(isUsersRule && projectPlugins.has(plugin)))) {
    const verdict = await consult(plugin, "confirmToolCall");
    if (verdict === "allow-forever" && listing) context.approvals?.add(listing);
    if (verdict === "allow" || verdict === "allow-forever") return afterApproval(context, call);
    if (isDenial(verdict)) return { ...verdict, held: "refused" };
  }
  for (const plugin of askers) intervene(context, plugin, "denied");
  return nobodyToAsk(context, call, objections.length > 0, concern);
}

async function afterApproval(context: RunContext, call: ToolCall): Promise<Stop | undefined> {
  for (const plugin of context.plugins) {
    const stop = await runGate(context, plugin, "afterApproval", async (ctx) =>
      asStop(asPatch<StopPatch>(await plugin.afterApproval?.(call, ctx), STOP_FIELDS)),
    );
    if (stop) return stop;
  }
  return undefined;
}

function nobodyToAsk({ run }: RunContext, { server, tool }: ToolCall, isByRule = false, concern?: Concern): Stop {
  const name = `${server}/${tool}`;
  const byName = concern?.unlessAllowedByName ? ` --yes does not cover that, but --allow ${name} does.` : "";
  const advice = concern
    ? concern.ask + byName
    : isByRule
      ? "A rule asks about it. Only --yes, or `yes` in your own config, lifts that."
      : `To run it unasked, add --allow ${name}, or --yes for every call.`;
  const { whyNobody = "there is no terminal to ask on" } = run.options;
  run.fail(new AgentError("needs_approval", `${name} needs approval, and ${whyNobody}. ${advice}`));
  return { deny: "It needs a person's approval, and nobody is there to give it.", held: "unapproved" };
}
