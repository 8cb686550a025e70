import { callKey, type Plugin } from "#plugin-api";

/** A small model that loses its thread fills a reply with copies of one change. Each copy needs a person. Always on. */
export function copies(): Plugin<Map<string, number>> {
  return {
    name: "copies",
    order: "pre",
    /** The step in which each change was last made. */
    state: () => new Map(),
    onInput: (_input, { state }) => state.clear(),
    predictApproval: () => undefined,

    approveToolCall(call, { state, step }) {
      if (!call.caller && state.get(callKey(call)) === step)
        return { ask: "The same reply has made this very call already, and --yes covers no copy of a change." };
    },

    onCallEnd({ wasMade }, call, { state, step }) {
      if (wasMade && !call.caller && !call.annotations.readOnlyHint) state.set(callKey(call), step);
    },
  };
}
