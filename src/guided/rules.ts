// What the records of the calls so far say of the next one.
import { scalarsIn } from "../base/json.ts";
import { wordsOf } from "../base/text.ts";
import { type CallRecord, repeatsOf } from "../core/call/record.ts";
import { isPolled } from "../core/tool-traits.ts";
import { callKey, type Tool } from "../core/tools.ts";
import type { Progress } from "./transcript.ts";

export type NextCall = Pick<CallRecord, "server" | "tool" | "arguments">;

export const isSetback = (call?: CallRecord): boolean => !!call && (call.status === "error" || call.isEmpty);

export const hasChanged = ({ calls }: Progress): boolean => calls.some(({ change }) => change?.isCertain);

export const hasTried = ({ calls }: Progress): boolean =>
  calls.some(({ change, likelyEffect }) => change || likelyEffect !== "read");

/** An earlier call that shows this one to be in vain. */
export function precedentOf(written: NextCall, tool: Tool, { calls }: Progress): CallRecord | undefined {
  // A guard may have mended the line ends of the earlier one.
  const looseKey = (call: NextCall): string => callKey(call).replace(/\\[rn](?=")|\\r|\ufeff/g, "");
  const next = calls.findLast((call) => looseKey(call) === looseKey(written)) ?? written;
  const [before, latest] = [undefined, undefined, ...repeatsOf(next, calls)].slice(-2);
  if (isPolled(tool) && latest?.status === "ok" && latest.text !== before?.text) return undefined;
  const made = calls.find((call) => call.change && callKey(call) === callKey(next));
  // A small model makes its change again after a look at it. Only a look that shows something new is a reason to.
  const last = calls.at(-1) as CallRecord;
  const hasMovedOn = (): boolean =>
    last.likelyEffect === "read" && calls.some((call) => callKey(call) === callKey(last) && call.text !== last.text);
  if (made && (tool.roles.statement || tool.roles.places.length > 0 || !hasMovedOn())) return made;
  // A write that the model insists on may be meant, and is then for a person or a rule to decide.
  return !before && /^(loss|unread|misspelled)$/.test(latest?.held ?? "") ? undefined : latest;
}

/** Whether the call takes back a change of this run: it reverses that move or edit, or writes back what was read before. */
export function undoes(next: NextCall, { roles }: Tool, { calls }: Progress): boolean {
  const values = scalarsIn(next.arguments);
  return calls.some((call, at) => {
    const place = call.change && call.targets.find((target) => values.includes(target));
    if (!place) return false;
    if (call.tool === next.tool && Bun.deepEquals(scalarsIn(call.arguments).toSorted(), values.toSorted())) return true;
    const content = String(next.arguments[roles.content ?? ""]).trim();
    return calls
      .slice(0, at)
      .some((read) => read.effect === "read" && read.targets.includes(place) && read.text.trim() === content);
  });
}

/** Whether the last two calls have each only repeated an earlier one. */
export const isStalled = ({ calls }: Progress): boolean =>
  calls.length > 2 &&
  calls
    .slice(-2)
    .every(
      (call) =>
        !call.change &&
        !isPolled(call) &&
        calls.find((other) => callKey(other) === callKey(call) && other.text === call.text) !== call,
    );

/** Whether the model looked something up after its change, and then says no word of what it saw. */
export function leavesOutLastLook(answer: string, progress: Progress): boolean {
  const last = progress.calls.at(-1);
  if (!hasChanged(progress) || last?.likelyEffect !== "read" || isSetback(last)) return false;
  return new Set(wordsOf(answer)).isDisjointFrom(new Set(wordsOf(last.text)));
}
