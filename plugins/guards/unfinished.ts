import { type CallRecord, callKey, type Plugin } from "#plugin-api";

const nameOf = (path: string): string => path.replace(/^.*[/\\](?=.)/, "").toLowerCase();

/** Whether another call has done, or been refused, what this one set out to do. */
function isSettledBy(other: CallRecord, failed: CallRecord, isLater: boolean): boolean {
  const isDone = other.status === "ok" && !other.isEmpty && other.likelyEffect !== "read";
  if (!isDone && other.held !== "refused") return false;
  if (callKey(other) === callKey(failed)) return true;
  if (!isLater && isDone) return false;
  if (failed.targets.length === 0) return other.tool === failed.tool || failed.held === "invalid";
  // A call that its server found fault with may have named the wrong table.
  const mayBeMisnamed = other.tool === failed.tool && !!other.change?.verb && failed.status === "error";
  // A move that failed is not made good by a write to one of its ends.
  if (failed.targets.length > other.targets.length) return false;
  return mayBeMisnamed || other.targets.some((target) => failed.targets.map(nameOf).includes(nameOf(target)));
}

/** The model's first try at a change that never happened. */
function unmadeChange(calls: readonly CallRecord[]): CallRecord | undefined {
  return calls.find((call, at) => {
    // The exit code of a command may well be its answer.
    const isAnswer = "command" in call.arguments;
    const isTry =
      call.effect === "change" ? call.held !== "unasked" : call.likelyEffect !== "read" && !call.held && !isAnswer;
    const hasFailed = call.status !== "ok" || call.isEmpty;
    return isTry && hasFailed && !calls.some((other, place) => isSettledBy(other, call, place > at));
  });
}

function describe({ tool, targets, status, held }: CallRecord): string {
  const fate =
    status === "ok" ? "changed nothing" : status === "denied" ? "was denied" : held ? "was held back" : "failed";
  return `The call of ${tool}${targets.length > 0 ? ` on ${targets.join(", ")}` : ""} ${fate}, and no other took its place.`;
}

/** Judges a job by the records of its calls. A change that was tried and never happened is exit 7. On by default. */
export function unfinished(): Plugin {
  return {
    name: "unfinished",
    order: "post",

    onAnswer(_draft, ctx) {
      const calls = ctx.calls.filter(({ caller }) => !caller);
      const unmade = unmadeChange(calls);
      if (unmade) ctx.fail(`The job is not done. ${describe(unmade)}`, "unfinished");
      const hasTried = calls.some(({ likelyEffect, held }) => likelyEffect === "change" || held === "refused");
      if (hasTried && !ctx.calls.some(({ change }) => change)) ctx.notice("Nothing was changed.", "unchanged");
    },
  };
}
