import { AgentError } from "../base/errors.ts";
import { asPatch } from "../base/fields.ts";
import { trimAnswer } from "../base/text.ts";
import type { AnswerFormat } from "../schema/answer-format.ts";
import { confidenceOf, WEIGHED_CANDIDATES } from "./confidence.ts";
import { runHook } from "./hooks.ts";
import type { ModelReply } from "./model.ts";
import type { Retry } from "./plugin.ts";
import type { Answer } from "./run.ts";
import type { RunContext } from "./run-context.ts";
import { takeTurn } from "./step.ts";

const MAX_FORMAT_TRIES = 3;

export function answerCut({ text, thinking, calls }: ModelReply): AgentError {
  const advice = "Raise --max-tokens, or --num-ctx if the context is full.";
  if (thinking && !text.trim() && calls.length === 0)
    return new AgentError(
      "answer_cut",
      `The model was still thinking at the length limit. ${advice} Or try --no-think or --think low.`,
    );
  return new AgentError("answer_cut", `The answer was cut off by the length limit. ${advice}`);
}

/** Shows the plugins a reply that is about to be the answer. Gives the first wish to send it back. */
export async function onAnswer(context: RunContext, text: string, canRetry: boolean): Promise<Retry | undefined> {
  // A plugin may judge by the notices that came with the reply.
  await context.run.checkpoint();
  const wasGuided = context.run.isGuided;
  for (const plugin of context.plugins) {
    const wish = await runHook(context, plugin, "onAnswer", async (ctx) =>
      asPatch<Retry>(await plugin.onAnswer?.({ text, canRetry }, ctx), { retry: "string", mustCall: "list" }),
    );
    const isSentBack = wish?.retry !== undefined || wish?.mustCall?.length || context.run.isGuided !== wasGuided;
    if (canRetry && isSentBack) return wish ?? {};
  }
  return undefined;
}

export function plainAnswer({ run, conversation, model }: RunContext, reply: ModelReply): Answer {
  const { text, isCut } = reply;
  conversation.messages.push({ role: "assistant", text });
  if (isCut) run.fail(answerCut(reply));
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
  if (draft?.isCut) throw answerCut(draft);
  if (draft?.text.trim()) messages.push({ role: "assistant", text: draft.text });
  if (!messages.at(-1)?.text.includes(format.instruction)) messages.push({ role: "user", text: format.instruction });
  // The model thinks here only if the user has asked for that, and it has not yet had the chance.
  const think = (!draft && context.settings.think) || false;
  const { choices } = format;
  const logprobs = choices && WEIGHED_CANDIDATES;
  for (let tries = 1; ; tries++) {
    const reply = await takeTurn(context, { tools: [], format: format.grammar, think, logprobs });
    messages.push({ role: "assistant", text: reply.text });
    if (reply.isCut) throw answerCut(reply);
    const read = reply.retry === undefined ? format.read(reply.text) : { faults: [reply.retry] };
    // The plugins have seen the draft, if there was one.
    const wish = "data" in read && !draft ? await onAnswer(context, read.text, tries < MAX_FORMAT_TRIES) : undefined;
    if ("data" in read && wish?.retry === undefined) {
      run.emit({ type: "text", delta: read.text, step: run.step, final: true });
      const confidence = choices && reply.tokens && confidenceOf(reply.tokens, read.text, choices);
      return { text: read.text, data: read.data, ...(confidence !== undefined && { confidence }) };
    }
    const faults = "faults" in read ? read.faults : [wish?.retry ?? ""];
    if (tries === MAX_FORMAT_TRIES) throw format.failure(tries, faults);
    run.notice("answer_retry", `The answer does not fit, and is asked for again: ${faults.join("\n")}`);
    messages.push({ role: "user", text: format.correction(faults) });
  }
}
