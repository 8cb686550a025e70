// Chooses how each step is taken: without tools, with the model's own calls, or guided. Each is loaded when needed.
import { askingFor } from "../core/answer.ts";
import { isSmall } from "../core/model.ts";
import type { RunContext, Runtime } from "../core/run-context.ts";
import { type PlannedRequest, type ReviewedReply, takeTurn } from "../core/step.ts";
import type { Strategy } from "../core/strategy.ts";
import type { Tool } from "../core/tools.ts";
import { isPrompted } from "../models/middleware/index.ts";

type Turn = Omit<PlannedRequest, "messages">;

const TOOLS_FIRST = "Use the tools first, if the answer needs them.";

/**
 * Left alone, a small model says that it has no access, or explains the call that it could make. A larger one goes without,
 * since a system prompt displaces what some templates say on how to call.
 */
const adviceOnTools = (tools: Tool[]): string =>
  `You are connected to the user's tools for: ${[...new Set(tools.map(({ server }) => server))].join(", ")}. You do what the user asks by calling them, without explaining. Use the names and values that you were given, and as few arguments as will do. If no call is needed, answer yourself. Keep your reply short.`;

/** Guided steps beat a small model's own calls only on the servers whose profiles say so. */
function startsGuided({ model, settings: { toolMode, uses }, toolbox: { offered, profiles } }: Runtime): boolean {
  // Without one of the tools that the profile knows, there is nothing to guide the model with.
  const isGuidable = ({ server, profile }: Tool): boolean =>
    !!profiles.get(server)?.some(({ guided, name }) => guided && profile?.names.includes(name));
  const suitsAll = Map.groupBy(offered, ({ server }) => server)
    .values()
    .every((tools) => tools.some(isGuidable));
  return toolMode === "auto" && isSmall(model) && (suitsAll || !uses("second-try"));
}

/** The model makes its own calls, and may be asked again. */
async function ownTurn(context: RunContext, planned: Turn): Promise<ReviewedReply> {
  const { settings, model, strategy } = context;
  const turn = { ...planned, ...(settings.answerFormat && askingFor(settings.answerFormat)) };
  if (planned.tools.length === 0) return takeTurn(context, turn);
  const mayRetry = settings.uses("second-try");
  return takeTurn(
    context,
    {
      ...turn,
      advice: mayRetry && isSmall(model) ? adviceOnTools(planned.tools) : undefined,
      wantsCall: async () => (await import("./classify.ts")).wantsCall(context),
    },
    // Where the tools are described in the prompt, every reply is under the grammar already.
    mayRetry && !isPrompted(model, strategy.name)
      ? (await import("./second-try/index.ts")).withSecondTry(context)
      : undefined,
  );
}

/** One for each run, since a run may turn to guided steps midway. */
export function strategyFor(runtime: Runtime): Strategy {
  let name = startsGuided(runtime) ? "guided" : runtime.settings.toolMode;
  return {
    get name() {
      return name;
    },
    guide() {
      name = "guided";
    },
    formatInstruction({ run }, { instruction }) {
      if (name === "guided") return "";
      return run.startsWithoutTools ? instruction : `${TOOLS_FIRST} ${instruction}`;
    },
    async takeTurn(context, planned) {
      const { run } = context;
      const unaided = run.startsWithoutTools && (await (await import("./triage.ts")).turnWithoutTools(context));
      if (unaided) return unaided;
      run.startsWithoutTools = false;
      return name === "guided"
        ? (await import("./guided/turn.ts")).guidedTurn(context, planned)
        : ownTurn(context, planned);
    },
  };
}
