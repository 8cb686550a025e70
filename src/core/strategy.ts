import type { AnswerFormat } from "../schema/answer-format.ts";
import type { Context } from "./plugin.ts";
import type { RunContext } from "./run-context.ts";
import type { PlannedRequest, ReviewedReply } from "./step.ts";

/** The port for how a run gets each reply out of its model. The loop is the same for all. */
export interface Strategy {
  readonly name: Context["toolMode"];
  /** From now on the host leads the model from step to step. */
  guide(): void;
  /** What follows the prompt of a run that has tools, and wants its answer in this format. */
  formatInstruction(context: RunContext, format: AnswerFormat): string;
  takeTurn(context: RunContext, planned: Omit<PlannedRequest, "messages">): Promise<ReviewedReply>;
}
