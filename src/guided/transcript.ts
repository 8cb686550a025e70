// The conversation, worded for a model that is led step by step.
import { shorten } from "../base/text.ts";
import type { CallRecord } from "../core/call/record.ts";
import type { Message, ModelCall } from "../core/messages.ts";
import type { Tool } from "../core/tools.ts";
import { argumentsQuestion, catalogue } from "./catalogue.ts";

/** Where a run stands. */
export interface Progress {
  messages: Message[];
  tools: Tool[];
  /** The model's own. */
  calls: CallRecord[];
  /** The prompt without its material, short enough to be said again and again. */
  task: string;
}

export const FINISH = "finish";

const LONGEST_ARGUMENTS = 400;

/** The examples are of another trade, so that nothing in them can be copied. */
const ROLE = `You do the user's task with tools, one call at a time. Say what the next call must do, and pick its tool. You read and extract from results yourself: that takes no tool. Use only names and values that you were told or have seen.

Example: Mail the total of the newest invoice to billing.
{"next":"open the newest invoice","tool":"get_invoice"}
{"next":"its total is 90, so mail 90 to billing","tool":"send_mail"}
{"next":"it is sent, so nothing","tool":"${FINISH}"}

Example: Who comes to the review?
{"next":"look up the review","tool":"search_events"}
{"next":"it is event 12, so open that","tool":"get_event"}
{"next":"Ana and Tom come, so nothing","tool":"${FINISH}"}`;

export const fromUser = (text: string): Message => ({ role: "user", text });

const hasCalls = (message?: Message): message is Message & { calls: ModelCall[] } =>
  message?.role === "assistant" && !!message.calls?.length;

export const ownSystem = ({ messages }: Progress): Message[] => messages.filter(({ role }) => role === "system");

export function stepsSystem(progress: Progress): Message {
  const tools = `Your tools:\n${FINISH}: Answer the user, when nothing is left to look up or change.\n${catalogue(progress.tools)}`;
  return { role: "system", text: [...ownSystem(progress).map(({ text }) => text), ROLE, tools].join("\n\n") };
}

/** It must read the same when the arguments are asked for and in every later step, or the server's cache breaks. */
export const choiceMessage = (text: string, tool: string): Message => ({
  role: "assistant",
  text: JSON.stringify({ next: text || tool, tool }),
});

function nextQuestion(record?: CallRecord): string {
  if (record && record.status !== "ok")
    return "That failed. Make that call again with better values, or first do what it needs. What is the next step?";
  if (record?.isEmpty)
    return "That found nothing. Look more widely, since a name may be spelled differently. What is the next step?";
  if (record?.change?.isCertain)
    return `That change is made. If the task asks for no more, pick ${FINISH}. What is the next step?`;
  return "What is the next step?";
}

/** It only grows from one step to the next, so the server's cache holds. */
export function asSteps(progress: Progress): Message[] {
  const { messages, tools, calls, task } = progress;
  const steps = messages.flatMap((message, index): Message[] => {
    if (message.role === "system" || message.role === "tool") return [];
    if (!hasCalls(message)) {
      const opensSteps = message.role === "user" && (index === messages.length - 1 || hasCalls(messages[index + 1]));
      return opensSteps ? [message, fromUser("What is the first step?")] : [message];
    }
    return message.calls.flatMap(({ id, name, arguments: args }): Message[] => {
      const tool = tools.find((tool) => tool.name === name);
      const question = tool && message.text.trim() && argumentsQuestion(tool, message.text.trim());
      const result = messages.slice(index).find((later) => later.role === "tool" && later.callId === id);
      const next = nextQuestion(calls.findLast((call) => call.id === id));
      const text = `Result:\n${result?.text.trimEnd()}\n\n${task && `The task: ${task}\n`}${next}`;
      return [
        choiceMessage(message.text.trim() || `use ${Object.values(args).join(", ") || name}`, name),
        ...(question ? [fromUser(question), { role: "assistant" as const, text: JSON.stringify(args) }] : []),
        { role: "user", text, images: result?.role === "tool" ? result.images : undefined },
      ];
    });
  });
  return [stepsSystem(progress), ...steps];
}

/** The results alone, with no step to imitate. */
export function asResults({ messages }: Progress): Message[] {
  const calls = messages.flatMap((message) => (hasCalls(message) ? message.calls : []));
  return messages.flatMap((message): Message[] => {
    if (message.role === "system" || hasCalls(message)) return [];
    if (message.role !== "tool") return [message];
    const args = shorten(
      JSON.stringify(calls.findLast(({ id }) => id === message.callId)?.arguments ?? {}),
      LONGEST_ARGUMENTS,
    );
    const text = `You ran ${message.name} ${args}, which gave:\n${message.text.trimEnd()}`;
    return [{ role: "user", text, images: message.images }];
  });
}
