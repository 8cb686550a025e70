import { type Message, shorten } from "#plugin-api";

const LONGEST_ARGUMENTS = 400;

/** The conversation with each result as a message of the user's, and no call that a small model could imitate. */
export function resultsAlone(messages: Message[]): Message[] {
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.calls) || []);
  return messages.flatMap((message): Message[] => {
    if (message.role === "system" || (message.role === "assistant" && message.calls?.length)) return [];
    if (message.role !== "tool") return [message];
    const args = shorten(
      JSON.stringify(calls.findLast(({ id }) => id === message.callId)?.arguments ?? {}),
      LONGEST_ARGUMENTS,
    );
    const text = `You ran ${message.name} ${args}, which gave:\n${message.text.trimEnd()}`;
    return [{ role: "user", text, images: message.images }];
  });
}
