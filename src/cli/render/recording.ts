import type { Answered, Entry, SentRequest } from "../../agent/recording/format.ts";
import { isAnswered, isAsked } from "../../agent/recording/format.ts";
import type { Recording } from "../../agent/recording/read.ts";
import { canonicalJson } from "../../base/json.ts";
import { counted, duration, shorten } from "../../base/text.ts";
import type { Message, WrittenCall } from "../../core/messages.ts";

/** The bar keeps a text's own lines from passing for ours. */
const block = (label: string, text: string): string => `  ${label}:\n${text.trimEnd().replace(/^/gm, "    | ")}`;

const callLine = ({ name, arguments: args }: WrittenCall): string => `  calls ${name} ${JSON.stringify(args)}`;

function describeMessage(message: Message): string[] {
  const images =
    "images" in message && message.images?.length ? `, with ${counted(message.images.length, "image")}` : "";
  const label = message.role === "tool" ? `result of ${message.name}` : message.role;
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  return [...(message.text || images ? [block(label + images, message.text)] : []), ...calls.map(callLine)];
}

/** Only what is new since the last request, since a conversation repeats itself. */
function describeRequest(request: SentRequest, last?: SentRequest): string[] {
  const { messages, tools, format } = request;
  const isSame = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);
  const firstNew = messages.findIndex((message, index) => !isSame(message, last?.messages[index]));
  const kept = firstNew < 0 ? messages.length : firstNew;
  const offer = tools.map(
    ({ name, description, inputSchema }) => `${name}: ${description} ${JSON.stringify(inputSchema)}`,
  );
  return [
    ...(tools.length === 0
      ? []
      : [isSame(tools, last?.tools) ? "  (the same tools)" : block("tools", offer.join("\n"))]),
    ...(kept > 0 ? [`  (${counted(kept, "message")} as before)`] : []),
    ...messages.slice(kept).flatMap(describeMessage),
    ...(format ? [`  held to the grammar ${shorten(JSON.stringify(format), 300)}`] : []),
  ];
}

function describeAnswer({ type, reply, usage, result, answer, failure }: Answered): string[] {
  const tokens = usage ? ` (${usage.input} tokens read, ${usage.output} written)` : "";
  return [
    type === "reply" && `Said${tokens}${reply?.isCut ? ", until the length limit" : ""}`,
    reply?.thinking && block("thinking", reply.thinking),
    reply?.text && block("text", reply.text),
    ...(reply?.calls.map(callLine) ?? []),
    result && block(result.isError ? "error" : "result", result.text),
    type === "answer" && `  answer: ${answer ?? "nobody was there"}`,
    failure && block("failed", failure.message),
  ].flatMap((line) => line || []);
}

function describeRun(entries: Entry[]): string[] {
  const answers = new Map(entries.filter(isAnswered).map((entry) => [entry.n, entry]));
  let [requests, last]: [number, SentRequest?] = [0];
  function describe(entry: Entry): string[] {
    switch (entry.type) {
      case "input": {
        const { model, line } = entry;
        return [`${line ? `Record ${line}` : "Run"} on ${model.name}, with a context of ${model.contextSize} tokens`];
      }
      case "request": {
        const lines = describeRequest(entry.request, last);
        if (!entry.request.isAside) last = entry.request;
        return [`Request ${++requests}${entry.request.isAside ? ", outside the conversation" : ""}`, ...lines];
      }
      case "call":
        return [`Call of ${entry.call.server}/${entry.call.tool} ${JSON.stringify(entry.call.arguments)}`];
      case "question":
        return ["Question", block("asked", entry.question.message)];
      case "end": {
        const { exitCode, ms, text, error } = entry.result;
        return [
          `Exit ${exitCode}, after ${duration(ms)}`,
          ...(text ? [block("answer", text)] : []),
          ...(error ? [block(error.code, error.message)] : []),
        ];
      }
      default:
        return [];
    }
  }
  return entries.flatMap((entry) => {
    const answered = isAsked(entry) ? answers.get(entry.n) : undefined;
    return [...describe(entry), ...(answered ? describeAnswer(answered) : [])].join("\n") || [];
  });
}

/** `agent replay --show`. A batch or a chat is the first run, and ends after the others. */
export function describeRecording({ header, runs: [first, ...others] }: Recording): string {
  const blocks = [...others, ...(first ? [first] : [])].flatMap(({ entries }) => describeRun(entries));
  return `${[`Recorded by agent ${header.agent} at ${header.time}`, ...blocks].join("\n\n")}\n`;
}
