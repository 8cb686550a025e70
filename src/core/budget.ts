import { SHRINK_TO, shrinkHistory } from "./history.ts";
import { type ModelRequest, TooLong } from "./model.ts";
import { type ReviewedReply, takeStep } from "./step.ts";
import type { Task } from "./task.ts";
import { promptLimit } from "./tokens.ts";

const MAX_REFUSALS = 3;

/** Takes a step on the conversation, shrinking its history first if need be, and again if Ollama finds it too long. */
export async function takeStepWithinBudget(
  task: Task,
  planned: Omit<ModelRequest, "messages">,
): Promise<ReviewedReply> {
  const { run, conversation, model, meter } = task;
  const { messages } = conversation;
  const limit = promptLimit(model.contextSize);

  function shrink(wasRefused: boolean): boolean {
    const tokens = meter.request(messages, planned.tools.length > 0 ? conversation.offered : []);
    // A refusal outranks the estimate.
    const excess = Math.max(tokens - limit, wasRefused ? tokens / 4 : 0);
    const wanted = Math.max(tokens - limit * SHRINK_TO, excess);
    if (excess <= 0 || !conversation.task || !shrinkHistory(messages, conversation.task, excess, wanted, meter))
      return false;
    run.notice(
      "history_cut",
      `Earlier results and turns were shortened to fit the context of ${model.contextSize} tokens.`,
    );
    return true;
  }

  shrink(false);
  for (let refusals = 0; ; refusals++) {
    try {
      return await takeStep(task, { ...planned, messages });
    } catch (error) {
      if (!(error instanceof TooLong) || refusals === MAX_REFUSALS || !shrink(true)) throw error;
    }
  }
}
