import { shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import { argumentsQuestion, catalogue } from "./catalogue.ts";
import { callsIn, hasFailed, isEmpty, isRepeat } from "./history.ts";

export const ANSWER = "finish";

const LONGEST_RECALLED = 400;

/** The examples are of another trade, so that nothing in them can be copied. */
const ROLE = `You do the user's task with tools, one call at a time. Say what the next call must do, and pick its tool. You read and extract from results yourself: that takes no tool. Use only names and values that you were told or have seen.

Example: Mail the total of the newest invoice to billing.
{"next":"open the newest invoice","tool":"get_invoice"}
{"next":"its total is 90, so mail 90 to billing","tool":"send_mail"}
{"next":"it is sent, so nothing","tool":"${ANSWER}"}

Example: Who comes to the review?
{"next":"look up the review","tool":"search_events"}
{"next":"it is event 12, so open that","tool":"get_event"}
{"next":"Ana and Tom come, so nothing","tool":"${ANSWER}"}`;

function systemOf({ messages, tools }: ModelRequest): Message {
  const own = messages.filter(({ role }) => role === "system").map(({ text }) => text);
  return {
    role: "system",
    text: [
      ...own,
      ROLE,
      `Your tools:\n${ANSWER}: Answer the user, when nothing is left to look up or change.\n${catalogue(tools)}`,
    ].join("\n\n"),
  };
}

export const recalled = ({ instruction = "" }: ModelRequest): string => shorten(instruction, LONGEST_RECALLED);

/** It must read the same when the arguments are asked for and in every later step, or the server's cache breaks. */
export const choiceMessage = (text: string, tool: string): Message => ({
  role: "assistant",
  text: JSON.stringify({ next: text || tool, tool }),
});

/** The conversation as guided steps. It only grows from one step to the next, so the server's cache holds. */
export function transcript(request: ModelRequest): Message[] {
  const { messages, tools } = request;
  const task = recalled(request);
  const steps = messages.flatMap((message): Message[] => {
    if (message.role === "system" || message.role === "tool") return [];
    if (message.role === "user" || !message.calls?.length) return [message];
    return message.calls.flatMap(({ id, name, arguments: args }): Message[] => {
      const tool = tools.find((tool) => tool.name === name);
      const question = tool && argumentsQuestion(tool, message.text.trim());
      const result = messages
        .slice(messages.indexOf(message))
        .find((later) => later.role === "tool" && later.callId === id);
      const exchange: Message[] = question
        ? [
            { role: "user", text: question },
            { role: "assistant", text: JSON.stringify(args) },
          ]
        : [];
      const next = hasFailed(result)
        ? "That failed. If a value was wrong, find the right one first. What is the next step?"
        : isEmpty(result)
          ? "That found nothing. Look more widely, since a name may be spelled differently. What is the next step?"
          : "What is the next step?";
      return [
        choiceMessage(message.text.trim(), name),
        ...exchange,
        {
          role: "user",
          text: `Result:\n${result?.text.trimEnd()}\n\n${task && `The task: ${task}\n`}${next}`,
          images: result?.role === "tool" ? result.images : undefined,
        },
      ];
    });
  });
  const isStart = messages.at(-1)?.role !== "tool";
  return [
    systemOf(request),
    ...steps.flatMap((message, index): Message[] =>
      opensSteps(steps, index) || (isStart && index === steps.length - 1) ? [message, FIRST_STEP] : [message],
    ),
  ];
}

const FIRST_STEP: Message = { role: "user", text: "What is the first step?" };

export const isStep = (text = ""): boolean => /^\s*\{\s*"next"/.test(text);

const opensSteps = (steps: Message[], index: number): boolean =>
  steps[index]?.role === "user" &&
  !/^(Result:\n|The arguments of )/.test(steps[index].text) &&
  isStep(steps[index + 1]?.text);

const CLOSINGS = {
  answer: (task: string) => `The steps are over. From these results, reply to me briefly in plain words: ${task}`,
  // Given the order again, a model explains how it could be carried out.
  report: (task: string) =>
    `I had asked: ${task}\nThe steps are over. Tell me in one or two sentences what you did and found.`,
  attempt: (task: string) =>
    `Question: ${task}\nAnswer ${/^(list|show|name)\b/i.test(task) ? "in plain words with every item" : "briefly"}, from the results above. If the answer is not there, say "unknown".`,
};

/** A model does not always keep to the word that it was given. */
export const saysUnknown = (text: string): boolean =>
  /^.{0,80}\b(unknown|answer is not there|(no|not (contain|provide|have|include) any) information)\b/is.test(text);

/** The request for the answer has the results, and no step to imitate. Its start stays, for the next run's cache. */
export function answerRequest(request: ModelRequest, purpose: keyof typeof CLOSINGS): Message[] {
  const { messages } = request;
  const calls = callsIn(messages);
  const plain = messages.flatMap((message): Message[] => {
    if (message.role === "system" || (message.role === "assistant" && message.calls?.length)) return [];
    if (message.role !== "tool") return [message];
    if (isRepeat(message)) return [];
    const args = shorten(
      JSON.stringify(calls.findLast(({ id }) => id === message.callId)?.arguments ?? {}),
      LONGEST_RECALLED,
    );
    return [
      {
        role: "user",
        text: `You ran ${message.name} ${args}, which gave:\n${message.text.trimEnd()}`,
        images: message.images,
      },
    ];
  });
  const order =
    messages.at(-1)?.role === "tool"
      ? CLOSINGS[purpose](recalled(request))
      : "No tool is needed. Give me just the answer.";
  const system = request.tools.length > 0 ? [systemOf(request)] : messages.filter(({ role }) => role === "system");
  return [...system, ...plain, { role: "user", text: order }];
}
