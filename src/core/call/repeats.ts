// The one check for a call that the model has made before.
import { canonicalJson } from "../../base/json.ts";
import type { WrittenCall } from "../messages.ts";
import type { RunContext } from "../run-context.ts";
import { isPolled } from "../tool-traits.ts";
import { callKey, type Tool } from "../tools.ts";
import type { CallRecord } from "./record.ts";

type Call = Pick<CallRecord, "server" | "tool" | "arguments">;

/** A guard sends such a call back once. If the model insists, it may be meant, and a person or a rule decides. */
const SENT_BACK_ONCE = /^(loss|unread|misspelled|made-up)$/;

/**
 * The model's equal calls in earlier steps, since which nothing has happened that could make this one end otherwise.
 * For a read that is a change, and for a change it is also a look at what it did.
 */
export function repeatsOf(call: Call, calls: readonly CallRecord[]): CallRecord[] {
  const key = callKey(call);
  let repeats: CallRecord[] = [];
  for (const made of calls.filter(({ caller }) => !caller)) {
    const last = repeats.at(-1);
    if (callKey(made) === key) repeats = made.isForgotten && made.effect === "read" ? [] : [...repeats, made];
    else if (last && made.status === "ok") {
      const hasLooked = made.likelyEffect === "read" && last.likelyEffect !== "read" && repeats[0]?.status === "ok";
      const hasChanged = made.likelyEffect !== "read" && (made.step > last.step || last.likelyEffect === "read");
      if (hasLooked || hasChanged) repeats = [];
    }
  }
  return repeats;
}

/** The call as it would be recorded, since a hook may have mended the arguments of an earlier one. */
function asRecorded({ conversation, run }: RunContext, tool: Tool, { arguments: args }: WrittenCall): Call {
  const looseJson = (value: unknown): string => canonicalJson(value).replace(/\\[rn](?=")|\\r|\ufeff/g, "");
  const written = conversation.messages.flatMap((message) => (message.role === "assistant" && message.calls) || []);
  const same = run.calls.findLast((call) => {
    if (call.caller || call.server !== tool.server || call.tool !== tool.tool) return false;
    // A call that failed without some of its arguments has not been tried as it was written.
    const wasTried = call.status === "ok" || Object.keys(call.arguments).length >= Object.keys(args).length;
    const forms = [call.arguments, wasTried ? written.find(({ id }) => id === call.id)?.arguments : undefined];
    return forms.some((form) => form && looseJson(form) === looseJson(args));
  });
  return same ?? { ...tool, arguments: args };
}

/** The earlier call which shows that this one would be made in vain. */
export function precedentOf(context: RunContext, written: WrittenCall): CallRecord | undefined {
  const tool = context.toolbox.find(written.name);
  if (!tool) return undefined;
  const calls = context.run.calls.filter(({ caller }) => !caller);
  const next = asRecorded(context, tool, written);
  const [before, latest] = [undefined, undefined, ...repeatsOf(next, calls)].slice(-2);
  if (isPolled(tool) && latest?.status === "ok" && latest.text !== before?.text) return undefined;
  const made = calls.find((call) => call.change && callKey(call) === callKey(next));
  // A small model makes its change again after it has read the outcome. Only a read that shows something new is a reason to.
  const last = calls.at(-1) as CallRecord;
  const hasMovedOn = (): boolean =>
    last.likelyEffect === "read" && calls.some((call) => callKey(call) === callKey(last) && call.text !== last.text);
  if (made && (tool.roles.statement || tool.roles.places.length > 0 || !hasMovedOn())) return made;
  return !before && SENT_BACK_ONCE.test(latest?.held ?? "") ? undefined : latest;
}
