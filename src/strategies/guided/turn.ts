import { mapValues } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { RunContext } from "../../core/run-context.ts";
import { takeTurn } from "../../core/step.ts";
import type { Strategy } from "../../core/strategy.ts";
import { EDIT_CALLER } from "../../core/tool-traits.ts";
import { standsAlone, taskOf } from "../classify.ts";
import { Step } from "./step.ts";

const LONGEST_RECALLED = 800;

/** Where code has filled in a whole file, the model need not read that back. */
function forgetFilledFiles({ conversation, run }: RunContext): void {
  const steps = run.calls.flatMap(({ caller, step }) => (caller === EDIT_CALLER ? step : []));
  const ids = run.calls.flatMap(({ id, step, caller }) => (!caller && steps.includes(step) ? id : []));
  for (const call of conversation.messages.flatMap((message) => (message.role === "assistant" && message.calls) || []))
    if (ids.includes(call.id))
      call.arguments = mapValues(call.arguments, (value) =>
        typeof value === "string" ? shorten(value, LONGEST_RECALLED) : value,
      );
}

export const guidedTurn: Strategy["takeTurn"] = async (context, planned) => {
  const { run, conversation } = context;
  const { instruction = "", hasMaterial: hasText } = conversation;
  if (planned.tools.length === 0 && run.calls.every(({ caller }) => caller)) return takeTurn(context, planned);
  forgetFilledFiles(context);
  const { need, paraphrase } = standsAlone(context, hasText)
    ? await taskOf(context, hasText ? "toolsAndText" : "tools", instruction)
    : {};
  if (need !== "general") run.need ??= need;
  return takeTurn(context, planned, (request, narrowing) => new Step(context, request, paraphrase).take(narrowing));
};
