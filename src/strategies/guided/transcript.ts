// The conversation, worded for a model that is led step by step.
import type { JsonObject } from "../../base/json.ts";
import type { CallRecord } from "../../core/call/record.ts";
import type { Message, ModelCall } from "../../core/messages.ts";
import type { Need } from "../../core/plugin.ts";
import type { Tool } from "../../core/tools.ts";
import type { NormalSchema } from "../../schema/normalize.ts";
import { argumentsWithChoice, askedArguments } from "./arguments.ts";
import { argumentsQuestion, catalogue } from "./catalogue.ts";

/** Where a run stands. */
export interface Progress {
  messages: Message[];
  tools: Tool[];
  /** The model's own. */
  calls: CallRecord[];
  /** The prompt without its material, short enough to be said again and again. */
  task: string;
  /** The same in the model's own words, where they differ. */
  paraphrase?: string;
  need?: Need;
}

export const FINISH = "finish";

/** The examples are of another trade, so that nothing in them can be copied. */
const ROLE = `You do the user's task with tools, one call at a time. Say briefly what is left to do, and make the call. You read and extract from results yourself: that takes no tool. Use only names and values that you were told or have seen.

Example: Mail the total of the newest invoice to billing.
{"next":"open the newest invoice","tool":"get_invoice","with":{"id":7}}
{"next":"mail its total","tool":"send_mail","with":{"to":"billing","text":"90"}}
{"next":"nothing more","tool":"${FINISH}","with":{"answer":"Done."}}

Example: Invite Tom to the review, and tell me how many come.
{"next":"invite Tom","tool":"invite","with":{"event":"review","who":"Tom"}}
{"next":"count the guests","tool":"get_event","with":{"event":"review"}}
{"next":"give the answer","tool":"${FINISH}","with":{"answer":"4 people come."}}`;

export const fromUser = (text: string): Message => ({ role: "user", text });

const hasCalls = (message?: Message): message is Message & { calls: ModelCall[] } =>
  message?.role === "assistant" && !!message.calls?.length;

export const ownSystem = ({ messages }: Progress): Message[] => messages.filter(({ role }) => role === "system");

function stepsSystem(progress: Progress): Message {
  const tools = `Your tools:\n${FINISH}(answer): Answer the user, when nothing is left to look up or change.\n${catalogue(progress.tools)}`;
  return { role: "system", text: [...ownSystem(progress).map(({ text }) => text), ROLE, tools].join("\n\n") };
}

/** It must read the same when the arguments are asked for and in every later step, or the server's cache breaks. */
export const choiceMessage = (text: string, tool: string, args?: JsonObject): Message => ({
  role: "assistant",
  text: JSON.stringify({ next: text || tool, tool, with: args }),
});

/** A call as the model gave it: with the choice, or when it was asked. */
function asGiven({ name, arguments: args }: ModelCall, said: string, tools: Tool[]): Message[] {
  const tool = tools.find((tool) => tool.name === name);
  const purpose = said || `use ${Object.values(args).join(", ") || name}`;
  const among = ({ properties = {} }: NormalSchema): JsonObject =>
    Object.fromEntries(Object.entries(args).filter(([key]) => key in properties));
  const schema = tool && argumentsWithChoice(tool, tools);
  if (!tool || schema) return [choiceMessage(purpose, name, schema ? among(schema) : args)];
  const question = argumentsQuestion(tool, purpose);
  const given: Message = { role: "assistant", text: JSON.stringify(among(askedArguments(tool))) };
  return [choiceMessage(purpose, name), ...(question ? [fromUser(question), given] : [])];
}

function nextQuestion(record?: CallRecord): string {
  if (record && record.status !== "ok")
    return "That failed. Make that call again with better values, or first do what it needs. What is the next step?";
  if (record?.isEmpty)
    return "That found nothing. Look more widely, since a name may be spelled differently. What is the next step?";
  if (record?.change?.isCertain) return "That change is made. What part of the task is left?";
  return `If that is all that the task needs, ${FINISH} with what it asks to know. What is the next step?`;
}

/** It only grows from one step to the next, so the server's cache holds. */
export function asSteps(progress: Progress): Message[] {
  const { messages, tools, calls, task, paraphrase } = progress;
  const first = `${paraphrase ? `In other words: ${paraphrase}\n` : ""}What is the first step?`;
  const steps = messages.flatMap((message, index): Message[] => {
    if (message.role === "system" || message.role === "tool") return [];
    if (!hasCalls(message)) {
      const opensSteps = message.role === "user" && (index === messages.length - 1 || hasCalls(messages[index + 1]));
      const isSentBack = calls.length > 0 && index > messages.findIndex(hasCalls) && index === messages.length - 1;
      return opensSteps && !isSentBack ? [message, fromUser(first)] : [message];
    }
    return message.calls.flatMap((call): Message[] => {
      const result = messages.slice(index).find((later) => later.role === "tool" && later.callId === call.id);
      const next = nextQuestion(calls.findLast(({ id }) => id === call.id));
      const text = `Result:\n${result?.text.trimEnd()}\n\n${task && `The task: ${task}\n`}${next}`;
      return [
        ...asGiven(call, message.text.trim(), tools),
        { role: "user", text, images: result?.role === "tool" ? result.images : undefined },
      ];
    });
  });
  return [stepsSystem(progress), ...steps];
}
