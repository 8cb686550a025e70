import { readJson } from "../../base/json.ts";
import type { Message } from "../../core/messages.ts";
import type { Middleware } from "../../core/model.ts";

/** The marks with which chat templates open and close a turn: ChatML, Llama, DeepSeek, Gemma and Mistral's. */
const CONTROL_TOKEN = new RegExp(
  [
    String.raw`<(?=[|｜][^\s<>]{1,40}>|\w{1,20}\|>)`,
    String.raw`<(?=(?:start|end)_of_\w+>|/s>|[be]os>|/?tool_response>|</?SYS>>)`,
    String.raw`\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CALLS)\])`,
  ].join("|"),
  "g",
);

const defuse = (text: string): string => text.replace(CONTROL_TOKEN, "$& ");
const defuseAll = <T>(value: T): T => readJson(defuse(JSON.stringify(value))) as T;

const defuseMessage = (message: Message): Message => ({
  ...message,
  text: defuse(message.text),
  ...(message.role === "assistant" && message.calls && { calls: defuseAll(message.calls) }),
});

/** A server reads such a mark inside a message as the real token, so text could fake a turn. A space makes it plain text. */
export const controlTokens: Middleware = (request, next) => {
  const { messages, tools, listener } = request;
  const unseen = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  if (unseen.some(({ text }) => text.search(CONTROL_TOKEN) >= 0))
    listener.notice(
      "control_tokens",
      "The text holds a chat template's control tokens. Each got a space, so that it stays text.",
    );
  return next({ ...request, messages: messages.map(defuseMessage), tools: defuseAll(tools) });
};
