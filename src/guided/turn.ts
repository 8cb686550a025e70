import { mapValues } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import type { RunContext } from "../core/run-context.ts";
import { takeTurn } from "../core/step.ts";
import { taskOf } from "../core/task.ts";
import { EDIT_CALLER } from "../core/tool-traits.ts";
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

/** The loop's second way to take a step. */
export const guidedTurn: RunContext["guidedTurn"] = async (context, planned) => {
  const { run, conversation } = context;
  const { messages, prompt, instruction = "", hasMaterial: hasText } = conversation;
  if (planned.tools.length === 0 && run.calls.every(({ caller }) => caller)) return takeTurn(context, planned);
  forgetFilledFiles(context);
  // A later turn of a chat means what the earlier ones make it mean, and the prompts of a batch may differ in their need.
  const isFirstTurn = messages.find(({ role }) => role !== "system") === prompt;
  const standsAlone = isFirstTurn && (hasText || run.options.line === undefined);
  const { need, wish } = standsAlone ? await taskOf(context, hasText ? "toolsAndText" : "tools", instruction) : {};
  if (need !== "general") run.need ??= need;
  return takeTurn(context, planned, (request, narrowing) => new Step(context, request, wish).take(narrowing));
};
