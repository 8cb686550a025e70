import type { JsonObject } from "../base/json.ts";
import type { Message } from "../core/messages.ts";
import type { WeighedToken } from "../core/model.ts";
import type { Tool } from "../core/tools.ts";

interface Logprob {
  token: string;
  logprob: number;
  top_logprobs?: Logprob[];
}

export const fromLogprob = ({ token, logprob, top_logprobs: others = [] }: Logprob): WeighedToken => ({
  token,
  probability: Math.exp(logprob),
  alternatives: others.flatMap((other) =>
    other.token === token ? [] : { token: other.token, probability: Math.exp(other.logprob) },
  ),
});

/** Some templates refuse two user messages in a row. */
export function joinUserMessages(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === "user" && message.role === "user" && !message.images?.length)
      joined[joined.length - 1] = { ...last, text: `${last.text}\n\n${message.text}` };
    else joined.push(message);
  }
  return joined;
}

export const toWireTool = ({
  name,
  description,
  inputSchema: parameters,
}: Tool): { type: "function"; function: JsonObject } => ({
  type: "function",
  function: { name, description, parameters },
});
