// What the records of the calls so far say of the next one.
import { scalarsIn } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { CallRecord } from "../../core/call/record.ts";
import type { Tool } from "../../core/tools.ts";
import type { Progress } from "./transcript.ts";

export type NextCall = Pick<CallRecord, "server" | "tool" | "arguments">;

export const hasFailedOrFoundNothing = (call?: CallRecord): boolean =>
  !!call && (call.status === "error" || call.isEmpty);

export const hasChanged = ({ calls }: Progress): boolean => calls.some(({ change }) => change?.isCertain);

export const hasTried = ({ calls }: Progress): boolean =>
  calls.some(({ change, likelyEffect }) => change || likelyEffect !== "read");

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

/** Whether the model looked something up after its change, and then says no word of what it saw. */
export function leavesOutLastLook(answer: string, progress: Progress): boolean {
  const last = progress.calls.at(-1);
  if (!hasChanged(progress) || last?.likelyEffect !== "read" || hasFailedOrFoundNothing(last)) return false;
  return new Set(wordsOf(answer)).isDisjointFrom(new Set(wordsOf(last.text)));
}
