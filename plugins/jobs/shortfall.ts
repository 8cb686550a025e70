import type { Context } from "#plugin-api";
import { filesIn } from "./intent.ts";
import { intent, isSmall, type Job, namedIn, openOrders, succeeded } from "./job.ts";
import { changes, lists, looks } from "./tool-kinds.ts";

export interface Shortfall {
  reason: string;
  /** A call went wrong, as opposed to one that was not made. */
  isFailure?: boolean;
  isGuess?: boolean;
}

/** Why the calls show that the job was not done, if they do. A guess is worth another try, but fails no run. */
export function shortfall(job: Job, text: string, ctx: Context): Shortfall | undefined {
  const { calls, prompt } = job;
  // Whoever refused a call knows that it was not made.
  if (calls.some(({ status }) => status === "denied")) return undefined;
  const last = calls.at(-1);
  const hasGathered = succeeded(job).some((call) => !lists(call));
  const [open] = openOrders(job, ctx);
  const hasChanged = succeeded(job).some((call) => !looks(call));
  if (open && !hasChanged) return { reason: "A change was asked for, and no call that makes one succeeded." };
  // One call may have made two changes. A guided step seldom does.
  if (open && ctx.toolMode === "guided") return { reason: `No call did this: ${open}.` };
  if (open && isSmall(ctx)) return { reason: `No call did this: ${open}.`, isGuess: true };
  const mayBeAbsent = /\b(exists?|(is|are) there)\b/i.test(prompt);
  const mayBeNo = mayBeAbsent || /^\s*(is|are|was|were|do|does|did|has|have)\b/i.test(prompt);
  // A call that hangs on a condition may rightly be dropped.
  const isExcused = job.gaveUp?.code === "not_found" ? mayBeNo : /\b(if|unless|only when|should)\b/i.test(prompt);
  if (job.gaveUp && !isExcused) return { reason: job.gaveUp.message, isFailure: true };
  const failures = calls.filter(({ call }) => call.tool === last?.call.tool);
  // A read that fails once may have been an afterthought. One that was tried again was needed.
  const wasNeeded = failures.length > 1 && failures.every(({ status }) => status === "error");
  if (last?.status === "error" && (!hasGathered || wasNeeded || changes(last.call)) && !mayBeAbsent)
    return {
      reason: `The call of ${last.call.tool} failed, and no other took its place.`,
      isFailure: true,
      isGuess: !wasNeeded && !intent(job) && filesIn(prompt).length === 0,
    };
  if (hasGathered || /\b(tools?|functions?|exists?|is there)\b|^\s*how (do|can|would|should|to)\b/i.test(prompt))
    return undefined;
  const described = ctx.tools.find(
    ({ name }) => /[_.-]|[a-z][A-Z]/.test(name) && text.includes(name) && !calls.some(({ call }) => call.tool === name),
  );
  if (described && !job.hasMaterial) return { reason: `The model spoke of ${described.name}, and did not call it.` };
  const [unread] = job.hasMaterial ? [] : namedIn(job);
  // A table or a folder may be named by chance, or be known well enough from the orientation.
  return unread
    ? { reason: `The prompt names ${unread}, and no call read it.`, isGuess: filesIn(unread).length === 0 }
    : undefined;
}
