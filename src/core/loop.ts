import { untilAborted } from "../base/abort.ts";
import { AgentError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import { formattedAnswer, onAnswer, plainAnswer } from "./answer.ts";
import { maxCalls } from "./call/prepare.ts";
import { type Input, userMessage } from "./messages.ts";
import type { ModelReply, ModelRequest } from "./model.ts";
import type { Retry } from "./plugin.ts";
import type { Preparation } from "./reader.ts";
import type { Answer } from "./run.ts";
import type { RunContext } from "./run-context.ts";
import type { ReviewedReply } from "./step.ts";

const ANSWER_NOW = "Do not call any more tools. Answer now, with what you know.";

const CODE_ORDER = "Reply with one fenced code block.";

/** An input that fits the context. */
export interface Fitted extends Input, Pick<Preparation, "advice" | "checkReply"> {
  /** Stands for the model's first reply. */
  draft?: string;
}

export async function runLoop(context: RunContext, input: Fitted): Promise<Answer> {
  const { run, conversation, toolbox, strategy } = context;
  const { answerFormat, wantsCode } = context.settings;
  // A grammar forbids calls, so where there are tools, a reply that misses the format is followed by a step under it.
  const isFormattedAtOnce = answerFormat && toolbox.offered.length === 0;
  const instruction =
    answerFormat && !isFormattedAtOnce ? strategy.formatInstruction(context, answerFormat) : undefined;
  const advice = input.advice && !answerFormat ? `(${input.advice})` : "";
  const order = instruction ?? answerFormat?.instruction ?? (wantsCode ? CODE_ORDER : advice);
  const prompt = input.prompt.includes(order) ? input.prompt : `${input.prompt}\n\n${order}`.trim();
  conversation.prompt = userMessage({ ...input, prompt }, run.options.line !== undefined);
  conversation.instruction = input.prompt;
  conversation.hasMaterial = input.attachments.some(({ text, images }) => text || images);
  conversation.hasAdvice = advice !== "" && order === advice;
  conversation.messages.push(conversation.prompt);

  const reply = isFormattedAtOnce ? undefined : await work(context, input);
  return answerFormat ? formattedAnswer(context, answerFormat, reply) : plainAnswer(context, reply as ModelReply);
}

/** Goes back and forth between the model and the tools until a reply stands as the answer. */
async function work(context: RunContext, { draft, checkReply }: Fitted): Promise<ModelReply | undefined> {
  const { run, settings, toolbox } = context;
  const { messages } = context.conversation;
  const isOpen = checkReply !== undefined || context.plugins.some((plugin) => plugin.onAnswer);
  const start = messages.length;
  let decoding: ModelRequest["decoding"];

  for (let turn = 1; turn <= settings.maxSteps; turn++) {
    await untilAborted(toolbox.refresh(), run.signal);
    if (hasReachedLimit(context, turn)) return settings.answerFormat ? undefined : answerNow(context);

    let reply =
      turn === 1 && draft !== undefined
        ? asReply(context, draft)
        : await context.strategy.takeTurn(context, { tools: toolbox.offered, decoding, isOpen });
    const restsOnInput = !messages.slice(start).some(({ role }) => role === "tool") && reply.calls.length === 0;
    const checked = restsOnInput && !reply.isCut && reply.retry === undefined ? checkReply?.(reply.text) : undefined;
    if (typeof checked === "string") reply = { ...reply, text: checked };
    else if (checked && turn < settings.maxSteps) reply = { ...reply, retry: checked.retry };
    const { text, thinking, calls, isCut } = reply;
    decoding = undefined;
    run.startsWithoutTools = false;
    if (calls.length > 0 && !isCut) {
      // No turn is left in which to read their results.
      if (turn === settings.maxSteps) break;
      messages.push({ role: "assistant", text, thinking, calls });
      const { runCalls } = await import("./call/run-calls.ts");
      await runCalls(context, calls, ({ id, name }, { text, images, isError, isMalformed }) => {
        messages.push({
          role: "tool",
          callId: id,
          name,
          text,
          images: context.model.supports.vision ? images : undefined,
          isError: isError || undefined,
        });
        if (isMalformed) decoding = "constrained";
      });
      continue;
    }
    const objection: Retry | undefined =
      reply.retry === undefined ? await onAnswer(context, text, calls.length === 0 && turn < settings.maxSteps) : reply;
    if (!objection && reply.shortfall && settings.uses("unfinished"))
      run.fail(new AgentError("unfinished", `The job is not done. ${reply.shortfall}`));
    if (!objection) return reply;
    if (objection.mustCall?.length) decoding = { mustCall: objection.mustCall };
    if (objection.retry === undefined) continue;
    run.notice("plugin_retry", `A plugin sent the reply back: ${objection.retry}`);
    messages.push({ role: "assistant", text }, { role: "user", text: objection.retry });
  }
  throw new AgentError(
    "max_steps",
    `No answer after ${counted(settings.maxSteps, "step")}. Raise --max-steps to allow more.`,
  );
}

function asReply({ run }: RunContext, text: string): ReviewedReply {
  run.emit({ type: "text", delta: text, step: ++run.step, final: false });
  return { text, thinking: "", calls: [], isCut: false };
}

function hasReachedLimit({ run, settings, toolbox }: RunContext, turn: number): boolean {
  if (run.mustAnswer) return true;
  // An only turn keeps its tools, so that an answer made without them is the model's own choice.
  const isLast = turn === settings.maxSteps && turn > 1 && toolbox.offered.length > 0;
  const hasTooMany = run.attempts > maxCalls(settings);
  if (!isLast && !hasTooMany) return false;
  const limit = hasTooMany ? `${maxCalls(settings)} calls` : `${settings.maxSteps} steps`;
  const message = `The limit of ${limit} was reached, so the model had to answer without tools. Raise --max-steps to allow more.`;
  run.fail(new AgentError(hasTooMany ? "max_calls" : "max_steps", message));
  return true;
}

async function answerNow(context: RunContext): Promise<ModelReply> {
  context.conversation.messages.push({ role: "user", text: ANSWER_NOW });
  const reply = await context.strategy.takeTurn(context, { tools: [] });
  await onAnswer(context, reply.text, false);
  return reply;
}
