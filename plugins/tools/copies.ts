import { callKey, type Plugin } from "#plugin-api";

/** A small model that loses its thread fills a reply with copies of one change. Each copy needs a person. Always on. */
export function copies(): Plugin {
  return {
    name: "copies",
    order: "pre",
    predictApproval: () => undefined,

    approveToolCall(call, { calls, step }) {
      if (call.caller || call.annotations.readOnlyHint) return;
      if (calls.some((made) => made.step === step && !made.held && !made.caller && callKey(made) === callKey(call)))
        return { ask: "The same reply has made this very call already, and --yes covers no copy of a change." };
    },
  };
}
