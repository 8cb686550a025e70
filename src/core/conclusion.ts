import { takeStepWithinBudget } from "./budget.ts";
import { AgentError } from "./errors.ts";
import type { ModelReply } from "./model.ts";
import type { AnswerShape } from "./shaped-answer.ts";
import type { Task } from "./task.ts";
import { trimAnswer } from "./text.ts";

const MAX_SHAPE_RETRIES = 2;

export const answerCut = (): AgentError =>
  new AgentError(
    "answer_cut",
    "The answer was cut off by the length limit. Raise --max-tokens, or --num-ctx if the context is full.",
  );

/** Takes a reply's text as the answer. */
export function concludeWith({ run, conversation, model }: Task, { text, isCut }: ModelReply): void {
  run.answer = trimAnswer(text);
  conversation.messages.push({ role: "assistant", text });
  if (isCut) throw answerCut();
  if (!run.answer && !run.failure) {
    throw new AgentError(
      "model_failed",
      `${model.name} gave only empty replies. Reword the prompt, or try another model.`,
    );
  }
}

/** Takes the answer under its grammar. `draft` is what the model said when it was done with tools. */
export async function concludeInShape(task: Task, shape: AnswerShape, draft?: ModelReply): Promise<void> {
  const { run, conversation } = task;
  if (draft?.isCut) throw answerCut();
  if (draft?.text.trim()) conversation.messages.push({ role: "assistant", text: draft.text });
  ({ text: run.answer, data: run.data } = await askInShape(task, shape));
  run.emit({ type: "text", delta: run.answer, step: run.step, final: true });
}

async function askInShape(task: Task, shape: AnswerShape): Promise<{ text: string; data: unknown }> {
  const { messages } = task.conversation;
  if (!messages.at(-1)?.text.includes(shape.instruction)) messages.push({ role: "user", text: shape.instruction });
  for (let retries = 0; ; retries++) {
    const reply = await takeStepWithinBudget(task, { tools: [], format: shape.grammar });
    messages.push({ role: "assistant", text: reply.text });
    if (reply.isCut) throw answerCut();
    const read = reply.retry === undefined ? shape.read(reply.text) : { faults: [reply.retry] };
    if ("data" in read) return read;
    const faults = read.faults.join("\n");
    if (retries === MAX_SHAPE_RETRIES) {
      throw new AgentError(
        "answer_invalid",
        `No answer fitted in ${retries + 1} tries. The last one's faults:\n${faults}`,
      );
    }
    task.run.notice("answer_retry", `The answer does not fit, and is asked for again: ${faults}`);
    messages.push({ role: "user", text: `That is not valid:\n${faults}\n${shape.instruction}` });
  }
}
