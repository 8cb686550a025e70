import { AgentError } from "../base/errors.ts";
import { asPatch } from "../base/fields.ts";
import { trimAnswer } from "../base/text.ts";
import type { AnswerFormat } from "../schema/answer-format.ts";
import { runHook } from "./hooks.ts";
import type { ModelReply } from "./model.ts";
import type { Retry } from "./plugin.ts";
import type { Answer } from "./run.ts";
import type { RunContext } from "./run-context.ts";
import { takeTurn } from "./step.ts";

const MAX_FORMAT_TRIES = 3;

export const answerCut = (): AgentError =>
  new AgentError(
    "answer_cut",
    "The answer was cut off by the length limit. Raise --max-tokens, or --num-ctx if the context is full.",
  );

/** Shows the plugins a reply that is about to be the answer. Gives the first wish to send it back. */
export async function onAnswer(context: RunContext, text: string, canRetry: boolean): Promise<Retry | undefined> {
  for (const plugin of context.plugins) {
    const wish = await runHook(context, plugin, "onAnswer", async (ctx) =>
      asPatch<Retry>(await plugin.onAnswer?.({ text, canRetry }, ctx), { retry: "string", mustCall: "list" }),
    );
    if (canRetry && (wish?.retry !== undefined || wish?.mustCall?.length)) return wish;
  }
  return undefined;
}

export function plainAnswer({ run, conversation, model }: RunContext, { text, isCut }: ModelReply): Answer {
  conversation.messages.push({ role: "assistant", text });
  if (isCut) run.fail(answerCut());
  if (!text.trim() && !run.failure)
    throw new AgentError(
      "model_failed",
      `${model.name} gave only empty replies. Reword the prompt, or try another model.`,
    );
  return { text: trimAnswer(text) };
}

/** Takes the answer under its grammar. `draft` is what the model said when it was done with tools. */
export async function formattedAnswer(context: RunContext, format: AnswerFormat, draft?: ModelReply): Promise<Answer> {
  const { run } = context;
  const { messages } = context.conversation;
  if (draft?.isCut) throw answerCut();
  if (draft?.text.trim()) messages.push({ role: "assistant", text: draft.text });
  if (!messages.at(-1)?.text.includes(format.instruction)) messages.push({ role: "user", text: format.instruction });
  for (let tries = 1; ; tries++) {
    const reply = await takeTurn(context, { tools: [], format: format.grammar });
    messages.push({ role: "assistant", text: reply.text });
    if (reply.isCut) throw answerCut();
    const read = reply.retry === undefined ? format.read(reply.text) : { faults: [reply.retry] };
    // The plugins have seen the draft, if there was one.
    const wish = "data" in read && !draft ? await onAnswer(context, read.text, tries < MAX_FORMAT_TRIES) : undefined;
    if ("data" in read && wish?.retry === undefined) {
      run.emit({ type: "text", delta: read.text, step: run.step, final: true });
      return { text: read.text, data: read.data };
    }
    const faults = "faults" in read ? read.faults : [wish?.retry ?? ""];
    if (tries === MAX_FORMAT_TRIES) throw format.failure(tries, faults);
    run.notice("answer_retry", `The answer does not fit, and is asked for again: ${faults.join("\n")}`);
    messages.push({ role: "user", text: format.correction(faults) });
  }
}
