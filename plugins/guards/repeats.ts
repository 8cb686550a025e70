import { type CallRecord, type Context, isPolled, type Plugin, repeatsOf, type ToolCall, wordsOf } from "#plugin-api";

/** Many servers mark no tool as read-only. A call with no arguments has nothing to write twice, and most likely pages. */
function mayPage(call: ToolCall): boolean {
  const isNamedSo =
    call.likelyEffect === "read" || wordsOf(call.tool).some((word) => /^(next|receive|scroll)$/.test(word));
  return !call.annotations.destructiveHint && (isNamedSo || isPolled(call) || Object.keys(call.arguments).length === 0);
}

const earlierOf = (call: ToolCall, { calls, step }: Context): CallRecord[] =>
  call.caller ? [] : repeatsOf(call, calls).filter((made) => made.step < step);

/** How many times running the last of these equal calls has brought nothing new. */
function timesInVain(call: ToolCall, equal: CallRecord[]): number {
  const isNew = (made: CallRecord, at: number): boolean => {
    const before = equal[at - 1];
    if (!before || before.step === made.step) return true;
    if (made.held === "repeat" || made.status === "denied") return false;
    return made.text !== before.text || (made.status === "ok" && isPolled(call));
  };
  return equal.length - 1 - equal.findLastIndex(isNew);
}

/** Tells a model that goes in circles from one reply to the next, and then makes it answer. On by default. */
export function repeats(): Plugin {
  return {
    name: "repeats",
    order: "last",

    beforeToolCall(call, ctx) {
      const earlier = earlierOf(call, ctx);
      const made = earlier.findLast(({ status }) => status === "ok");
      // A call pages only for as long as its result changes.
      if (made && made.effect !== "read" && (!mayPage(call) || timesInVain(call, earlier) > 0))
        return { result: { text: "Not run again: it succeeded.", isError: true }, held: "repeat" };
    },

    onCallEnd(_outcome, call, ctx) {
      const times = call.caller ? 0 : timesInVain(call, repeatsOf(call, ctx.calls));
      if (times === 0) return;
      if (times > 1) ctx.wrapUp("The model kept repeating a call, so it had to answer without tools.", "repeating");
      ctx.notice(`The model repeated its call of ${call.tool}, and is told so.`, "call_repeated");
      return "You already made this exact call. Do not repeat it: use its result, or do something else.";
    },
  };
}
