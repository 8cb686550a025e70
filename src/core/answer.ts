import { firstBlock } from "../base/code-block.ts";
import { AgentError } from "../base/errors.ts";
import { asPatch } from "../base/fields.ts";
import { shorten, trimAnswer } from "../base/text.ts";
import type { AnswerFormat } from "../schema/answer-format.ts";
import { confidenceOf, verdictConfidence, WEIGHED_CANDIDATES } from "./confidence.ts";
import { runHook } from "./hooks.ts";
import type { ModelReply, ModelRequest } from "./model.ts";
import type { Retry } from "./plugin.ts";
import type { Answer, Run } from "./run.ts";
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

/** Shows the plugins a reply that is about to be the answer. Gives the first objection to it. */
export async function onAnswer(context: RunContext, text: string, canRetry: boolean): Promise<Retry | undefined> {
  // A plugin may judge by the notices that came with the reply.
  await context.run.checkpoint();
  const { name } = context.strategy;
  for (const plugin of context.plugins) {
    const objection = await runHook(context, plugin, "onAnswer", async (ctx) =>
      asPatch<Retry>(await plugin.onAnswer?.({ text, canRetry }, ctx), { retry: "string", mustCall: "list" }),
    );
    const isSentBack = objection?.retry !== undefined || objection?.mustCall?.length || context.strategy.name !== name;
    if (canRetry && isSentBack) return objection ?? {};
  }
  return undefined;
}

export function plainAnswer({ run, conversation, model, settings }: RunContext, reply: ModelReply): Answer {
  const { text, isCut } = reply;
  conversation.messages.push({ role: "assistant", text });
  if (isCut) run.fail(answerCut(reply));
  if (!text.trim() && !run.failure)
    throw new AgentError(
      "model_failed",
      `${model.name} gave only empty replies. Reword the prompt, or try another model.`,
    );
  return { text: settings.wantsCode ? codeIn(run, text) : trimAnswer(text) };
}

function codeIn(run: Run, text: string): string {
  const block = firstBlock(text);
  if (block) return block.code;
  throw run.failure ?? new AgentError("answer_invalid", `The answer has no code block: ${shorten(text.trim(), 400)}`);
}

/** A yes or a no is told by its first token. Gives nothing if the model opens with something else. */
async function quickVerdict(context: RunContext): Promise<Answer | undefined> {
  const reply = await takeTurn(context, {
    tools: [],
    think: false,
    maxTokens: 1,
    isExact: true,
    logprobs: WEIGHED_CANDIDATES,
  });
  const said = reply.text.trim().toLowerCase();
  if (reply.retry !== undefined || (said !== "yes" && said !== "no")) return undefined;
  if (await onAnswer(context, said, true)) return undefined;
  const confidence = verdictConfidence(reply.tokens ?? [], said);
  context.conversation.messages.push({ role: "assistant", text: said });
  return { text: said, data: said, ...(confidence !== undefined && { confidence }) };
}

/** What a request carries so that its reply can stand as the answer in a format. */
export const askingFor = ({ choices }: AnswerFormat): Pick<ModelRequest, "isExact" | "checksForm" | "logprobs"> => ({
  isExact: true,
  checksForm: true,
  logprobs: choices && WEIGHED_CANDIDATES,
});

function accepted(run: Run, { choices }: AnswerFormat, { tokens }: ModelReply, { text, data }: Answer): Answer {
  run.emit({ type: "text", delta: text, step: run.step, final: true });
  const confidence = choices && tokens && confidenceOf(tokens, text, choices);
  return { text, data, ...(confidence !== undefined && { confidence }) };
}

/** Takes the answer under its grammar. `draft` is what the model said when it was done with tools. */
export async function formattedAnswer(context: RunContext, format: AnswerFormat, draft?: ModelReply): Promise<Answer> {
  const { run } = context;
  const { messages } = context.conversation;
  if (draft?.isCut) throw answerCut(draft);
  if (draft?.text.trim()) messages.push({ role: "assistant", text: draft.text });
  const drafted =
    draft && !(format.choices && context.model.traits?.toolsHideLogprobs && !draft.tokens) && format.read(draft.text);
  if (drafted && "data" in drafted) return accepted(run, format, draft, drafted);
  if (!messages.at(-1)?.text.includes(format.instruction)) messages.push({ role: "user", text: format.instruction });
  // The model thinks here only if the user has asked for that, and it has not yet had the chance.
  const think = (!draft && context.settings.think) || false;
  const verdict = format.isVerdict && !think && !draft && (await quickVerdict(context));
  if (verdict) return verdict;
  for (let tries = 1; ; tries++) {
    const reply = await takeTurn(context, {
      tools: [],
      format: format.grammar,
      think,
      ...askingFor(format),
    });
    messages.push({ role: "assistant", text: reply.text });
    if (reply.isCut) throw answerCut(reply);
    const read = reply.retry === undefined ? format.read(reply.text) : { faults: [reply.retry] };
    // The plugins have seen the draft, if there was one.
    const objection =
      "data" in read && !draft ? await onAnswer(context, read.text, tries < MAX_FORMAT_TRIES) : undefined;
    if ("data" in read && objection?.retry === undefined) return accepted(run, format, reply, read);
    const faults = "faults" in read ? read.faults : [objection?.retry ?? ""];
    if (tries === MAX_FORMAT_TRIES) throw format.failure(tries, faults);
    run.notice("answer_retry", `The answer does not fit, and is asked for again: ${faults.join("\n")}`);
    messages.push({ role: "user", text: format.correction(faults) });
  }
}
