import { AgentError } from "./errors.ts";
import { runHook } from "./hooks.ts";
import { deepFreeze, isObject } from "./json.ts";
import type { Denial, Plugin } from "./plugin.ts";
import type { Task } from "./task.ts";
import { runsUnasked, type ToolCall } from "./tools.ts";

type Verdict = "allow" | "ask" | Denial;

function asVerdict(returned: unknown): Verdict | undefined {
  if (returned === undefined || returned === null) return undefined;
  if (returned === "allow" || returned === "ask") return returned;
  if (isObject(returned) && typeof returned.deny === "string") return { deny: returned.deny };
  throw new Error(`it returned ${JSON.stringify(returned)}, not "allow", "ask" or { deny: "reason" }`);
}

/** Decides whether a call may run. Gives the denial if it may not. */
export async function seekApproval(outer: Task, final: ToolCall): Promise<Denial | undefined> {
  let foundNobody = false;
  const task: Task = { ...outer, onUnanswered: () => (foundNobody = true) };
  const call = Object.freeze({ ...final, arguments: deepFreeze(structuredClone(final.arguments)) });
  const consult = (plugin: Plugin, hook: "approveToolCall" | "confirmToolCall"): Promise<Verdict | undefined> =>
    runHook(task, plugin, hook, async (ctx) => asVerdict(await plugin[hook]?.(call, ctx)));

  const verdicts = new Set<Verdict | undefined>();
  for (const plugin of task.plugins) {
    const verdict = await consult(plugin, "approveToolCall");
    if (isObject(verdict)) return foundNobody ? nobodyToAsk(task, call) : verdict;
    verdicts.add(verdict);
  }
  const needsPerson = verdicts.has("ask") || !(verdicts.has("allow") || runsUnasked(call.annotations));
  if (!needsPerson || task.settings.yes) return undefined;

  for (const plugin of task.plugins) {
    const verdict = await consult(plugin, "confirmToolCall");
    if (verdict === "allow") return undefined;
    if (isObject(verdict)) return verdict;
  }
  return nobodyToAsk(task, call);
}

function nobodyToAsk({ run }: Task, { server, tool }: ToolCall): Denial {
  const name = `${server}/${tool}`;
  const advice = `To run it unasked, add --allow ${name}, or --yes for every call.`;
  run.fail(new AgentError("needs_approval", `${name} needs approval, and there is no terminal to ask on. ${advice}`));
  return { deny: "It needs a person's approval, and nobody is there to give it." };
}
