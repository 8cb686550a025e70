import { shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { describeSchema } from "../../schema/lower.ts";
import { type NormalSchema, normalizeArguments } from "../../schema/normalize.ts";

export const ANSWER = "finish";

const LONGEST_LINE = 110;
const LONGEST_NOTE = 160;
const LONGEST_RECALLED = 400;

/** The examples are of another trade, so that nothing in them can be copied. */
const ROLE = `You carry out the user's task with tools, one step at a time. Name the next small step, and pick the tool that does it. You read, compare and extract from results yourself: that takes no tool. Use only names and values that you were told or have seen.

Example: Send the newest invoice to billing.
{"next":"find the newest invoice","tool":"search_invoices"}
{"next":"attach it to a draft, before sending","tool":"attach"}
{"next":"send the draft","tool":"send_mail"}
{"next":"nothing is left","tool":"${ANSWER}"}

Example: Give me a synonym of quick.
{"next":"I know this myself","tool":"${ANSWER}"}`;

const sentencesOf = (text: string): string[] =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .split(/(?<=[.!?]) (?=[A-Z])/);

/** Some servers open every description with the same words. */
function sharedOpening(tools: Tool[]): string {
  const [first = "", ...others] = tools.map(({ description }) => description);
  const opening = /^.*[.:] /s.exec(
    first.slice(
      0,
      Math.min(
        ...others.map((other) => [...first].findIndex((letter, at) => other[at] !== letter)).filter((at) => at >= 0),
      ),
    ),
  );
  return others.length > 1 ? (opening?.[0] ?? "") : "";
}

/** One line for each tool, in an order that never depends on the prompt. */
export function catalogue(tools: Tool[]): string {
  const openings = new Map(
    [...Map.groupBy(tools, ({ server }) => server)].map(([server, own]) => [
      server,
      sharedOpening(own.filter(({ name }) => !name.endsWith("_resources") && !name.endsWith("_resource"))),
    ]),
  );
  const lines = tools.map(({ name, server, description, inputSchema }) => {
    const opening = openings.get(server) ?? "";
    const [about = ""] = sentencesOf(description.startsWith(opening) ? description.slice(opening.length) : description);
    return `${name}(${normalizeArguments(inputSchema).required.join(", ")}): ${shorten(about.replace(/ \(default \w+: .*/, ""), LONGEST_LINE)}`;
  });
  return lines.join("\n");
}

function describeType({ types, enum: values, items, properties }: NormalSchema): string {
  if (values) return values.map((value) => JSON.stringify(value)).join(" or ");
  if (items) return `list of ${describeType(items)}`;
  if (!properties) return types.filter((type) => type !== "null").join(" or ") || "any value";
  return `{${Object.entries(properties)
    .map(([key, inner]) => `${key}: ${describeType(inner)}`)
    .join(", ")}}`;
}

/** Gives nothing for a tool that takes no arguments. */
export function argumentsQuestion({ name, description, inputSchema }: Tool): string | undefined {
  const { properties = {}, required } = normalizeArguments(inputSchema);
  const lines = Object.entries(properties).map(([key, schema]) => {
    const note = shorten(describeSchema(schema).replace(/\s+/g, " "), LONGEST_NOTE);
    return `${key} (${describeType(schema)}${required.includes(key) ? "" : ", optional"})${note && `: ${note}`}`;
  });
  const folder = / \(default \w+: .*/.exec(description)?.[0] ?? "";
  return lines.length > 0 ? [`Give the arguments of ${name} as JSON${folder}.`, ...lines].join("\n") : undefined;
}

function systemOf({ messages, tools }: ModelRequest): Message {
  const own = messages.filter(({ role }) => role === "system").map(({ text }) => text);
  return {
    role: "system",
    text: [
      ...own,
      ROLE,
      `Your tools:\n${ANSWER}: Only when nothing is left to look up or change.\n${catalogue(tools)}`,
    ].join("\n\n"),
  };
}

const recalled = ({ instruction = "" }: ModelRequest): string => shorten(instruction, LONGEST_RECALLED);

/** The conversation as guided steps. It only grows from one step to the next, so the server's cache holds. */
export function transcript(request: ModelRequest): Message[] {
  const { messages, tools } = request;
  const task = recalled(request);
  const steps = messages.flatMap((message): Message[] => {
    if (message.role === "system" || message.role === "tool") return [];
    if (message.role === "user" || !message.calls?.length) return [message];
    return message.calls.flatMap(({ id, name, arguments: args }): Message[] => {
      const tool = tools.find((tool) => tool.name === name);
      const question = tool && argumentsQuestion(tool);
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
        ? "That failed. What do you try instead?"
        : isEmpty(result)
          ? "That found nothing. Look more widely, since a name may be spelled differently. What is the next step?"
          : "What is the next step?";
      return [
        { role: "assistant", text: JSON.stringify({ next: message.text.trim() || name, tool: name }) },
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

const opensSteps = (steps: Message[], index: number): boolean =>
  steps[index]?.role === "user" &&
  !/^(Result:\n|Give the arguments of )/.test(steps[index].text) &&
  !!steps[index + 1]?.text.startsWith('{"next"');

export const hasFailed = (message?: Message): boolean => message?.role === "tool" && message.isError === true;

/** No rows, no matches, or a change that touched nothing. */
export const isEmpty = (message?: Message): boolean =>
  message?.role === "tool" &&
  /^(\[\]|no (matches|results)( found)?\.?|\W*(affected_rows|rows_affected)\W+0\W*)\s*(\n|$)/i.test(message.text);

/** The request for the answer has the results, and no step to imitate. Its start stays, for the next run's cache. */
export function answerRequest(request: ModelRequest): Message[] {
  const { messages } = request;
  const calls = messages.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));
  const plain = messages.flatMap((message): Message[] => {
    if (message.role === "system" || (message.role === "assistant" && message.calls?.length)) return [];
    if (message.role !== "tool") return [message];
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
      ? `The steps are over. From these results, reply to me briefly in plain words: ${recalled(request)}`
      : "No tool is needed. Give me just the answer.";
  const system = request.tools.length > 0 ? [systemOf(request)] : messages.filter(({ role }) => role === "system");
  return [...system, ...plain, { role: "user", text: order }];
}
