import { AgentError } from "../base/errors.ts";
import { checkOptions } from "../base/fields.ts";
import { trimAnswer } from "../base/text.ts";
import { AnswerFormat } from "../schema/answer-format.ts";
import { confidenceOf, WEIGHED_CANDIDATES } from "./confidence.ts";
import type { Message } from "./messages.ts";
import { type ModelReply, type ModelRequest, type ReplyListener, silentListener } from "./model.ts";
import type { GenerateRequest } from "./plugin.ts";
import type { Run } from "./run.ts";
import type { RunContext } from "./run-context.ts";
import type { Tool } from "./tools.ts";

const MAX_TRIES = 3;

/** Hears a reply for the run: its usage counts, and its notices are the run's. */
export const listenerOf = (run: Run): ReplyListener => ({
  ...silentListener(run.signal),
  notice: run.notice,
  usage({ input, output, cached }) {
    run.usage.requests++;
    if (cached !== undefined) run.usage.cached = (run.usage.cached ?? 0) + cached;
    run.usage.input += input;
    run.usage.output += output;
  },
});

/** A form that the host has the model fill in for itself. It gives nothing if the model fails at it. */
export function askAside(
  { run, model }: RunContext,
  request: Pick<ModelRequest, "messages" | "format" | "maxTokens" | "logprobs" | "checksForm"> & { tools?: Tool[] },
): Promise<ModelReply | undefined> {
  const aside = { tools: [], think: false, isAside: true, isVerbatim: true, listener: listenerOf(run) };
  return model.reply({ ...aside, ...request }).catch((error) => {
    if (!/^(model_failed|context_full)$/.test(error.code)) throw error;
    return undefined;
  });
}

/** `ctx.generate`: one question to the run's model, with no history, tools or thinking. */
export async function generate({ run, model, settings }: RunContext, request: GenerateRequest): Promise<unknown> {
  checkOptions("ctx.generate", request, {
    prompt: "string",
    messages: "list",
    schema: "object",
    choices: "list",
    maxTokens: "number",
  });
  const { prompt, messages: earlier = [], schema, choices, maxTokens } = request;
  if (!prompt?.trim()) throw new Error("ctx.generate() needs a prompt.");
  if (choices && (schema || choices.length === 0))
    throw new Error("ctx.generate() takes a schema, or at least one choice.");
  if (settings.isDryRun) return schema || choices ? undefined : "";
  const format = AnswerFormat.of({ schema, choice: choices });
  const text = format && earlier.length === 0 ? `${prompt}\n\n${format.instruction}` : prompt;
  const messages: Message[] = [...earlier, { role: "user", text }];
  const aside = {
    tools: [],
    think: false,
    format: format?.grammar,
    checksForm: true,
    logprobs: choices && WEIGHED_CANDIDATES,
    maxTokens,
    isAside: true,
    listener: listenerOf(run),
  };
  for (let tries = 1; ; tries++) {
    const { text, isCut, tokens } = await model.reply({ ...aside, messages: [...messages] });
    if (isCut && format)
      throw new AgentError("answer_cut", "The data of ctx.generate was cut off. Raise its maxTokens.");
    if (isCut) run.notice("generate_cut", "The text of ctx.generate ended at the length limit.");
    if (!format) return trimAnswer(text);
    const read = format.read(text);
    if ("data" in read)
      return choices
        ? { choice: read.text, confidence: tokens && confidenceOf(tokens, read.text, choices) }
        : read.data;
    if (tries === MAX_TRIES) throw format.failure(tries, read.faults);
    messages.push({ role: "assistant", text }, { role: "user", text: format.correction(read.faults) });
  }
}
