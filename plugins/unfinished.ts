import { type CallRecord, type Context, callKey, type Plugin } from "#plugin-api";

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
    const isTry = call.effect === "change" || (call.likelyEffect !== "read" && !call.held && !isAnswer);
    const hasFailed = call.status !== "ok" || call.isEmpty;
    return isTry && hasFailed && !calls.some((other, place) => isSettledBy(other, call, place > at));
  });
}

function describe({ tool, targets, status, held }: CallRecord): string {
  const fate =
    status === "ok" ? "changed nothing" : status === "denied" ? "was denied" : held ? "was held back" : "failed";
  return `The call of ${tool}${targets.length > 0 ? ` on ${targets.join(", ")}` : ""} ${fate}, and no other took its place.`;
}

/** A model of unknown size may be one that only tells how a job could be done. */
const narrates = (text: string, prompt: string, { tools, model, toolMode }: Context): boolean =>
  toolMode === "auto" &&
  model.parameters === undefined &&
  tools.some(({ name }) => /[_.-]|[a-z][A-Z]/.test(name) && text.includes(name) && !prompt.includes(name));

/** Judges a job by the records of its calls. A change that was tried and never happened is exit 7. On by default. */
export function unfinished(): Plugin<string> {
  return {
    name: "unfinished",
    order: "post",

    onInput({ prompt }, ctx) {
      ctx.state = prompt;
    },

    onAnswer({ text, canRetry }, ctx) {
      const calls = ctx.calls.filter(({ caller }) => !caller);
      if (calls.length === 0 && canRetry && narrates(text, ctx.state, ctx)) {
        ctx.notice("The model spoke of a tool, and did not call it. Going on in guided steps.", "guided");
        return ctx.guide();
      }
      const unmade = unmadeChange(calls);
      if (unmade) ctx.fail(`The job is not done. ${describe(unmade)}`, "unfinished");
      const hasTried = calls.some(({ likelyEffect, held }) => likelyEffect === "change" || held === "refused");
      if (hasTried && !ctx.calls.some(({ change }) => change)) ctx.notice("Nothing was changed.", "unchanged");
    },
  };
}
