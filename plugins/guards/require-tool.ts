import { type CallOutcome, matchesTool, type Plugin } from "#plugin-api";

interface Requirement {
  status?: CallOutcome["status"];
  hasReminded?: boolean;
}

/**
 * Sends back, once, a model that answers without a successful call of a tool, and then fails the run.
 * @example requireTool("fs/write_*")
 */
export function requireTool(glob: string): Plugin<Requirement> {
  return {
    name: "require-tool",

    onInput(_input, ctx) {
      ctx.state = {};
    },

    onCallEnd({ status }, call, { state }) {
      if (!call.caller && matchesTool(glob, call) && state.status !== "ok") state.status = status;
    },

    onAnswer({ canRetry }, { state, tools, notice, fail }) {
      if (state.status === "ok") return;
      const mustCall = tools.filter((tool) => matchesTool(glob, tool));
      // After a denial there is no use in asking.
      if (!canRetry || state.hasReminded || state.status === "denied" || mustCall.length === 0)
        return fail(`No call of ${glob} succeeded, and --require-tool asks for one.`, "tool_required");
      state.hasReminded = true;
      notice(`The model answered without calling ${glob}, and is sent back.`, "tool_required");
      return { mustCall };
    },
  };
}
