// The requests that reading makes. They pass the plugins' hooks, and stay out of the conversation.
import { AgentError } from "../base/errors.ts";
import { trimAnswer } from "../base/text.ts";
import { answerCut } from "../core/answer.ts";
import { Conversation } from "../core/conversation.ts";
import { type Input, userMessage } from "../core/messages.ts";
import type { CompletionRequest } from "../core/plugin.ts";
import type { RunContext } from "../core/run-context.ts";
import { type ReviewedReply, takeStep } from "../core/step.ts";

/** `ctx.complete` */
export async function complete(outer: RunContext, request: CompletionRequest): Promise<ReviewedReply> {
  const { prompt, attachments = [], messages = [], format, maxTokens } = request;
  const conversation = new Conversation(outer.conversation.states);
  conversation.messages = [
    ...outer.conversation.messages.filter(({ role }) => role === "system"),
    ...messages,
    userMessage({ prompt, attachments }),
  ];
  const context: RunContext = { ...outer, conversation, isMuted: true };
  const reply = await takeStep(context, {
    messages: conversation.messages,
    tools: [],
    think: false,
    format,
    maxTokens,
  });
  if (reply.retry !== undefined) throw new AgentError("model_failed", `A plugin sent the reply back: ${reply.retry}`);
  return reply;
}

/** Throws unless the reply is whole. */
export async function ask(
  context: RunContext,
  input: Input,
  options: Pick<CompletionRequest, "format" | "maxTokens">,
): Promise<string> {
  const reply = await complete(context, { ...input, ...options });
  if (reply.isCut) throw answerCut(reply);
  if (!reply.text.trim()) throw new AgentError("model_failed", `${context.model.name} gave only empty replies.`);
  return trimAnswer(reply.text);
}
