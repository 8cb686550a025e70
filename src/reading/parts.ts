import { AgentError } from "../base/errors.ts";
import { forEachInOrder } from "../base/ordered.ts";
import { duration, trimAnswer } from "../base/text.ts";
import { retryTooLong, TooLong } from "../context/too-long.ts";
import { answerCut } from "../core/answer.ts";
import { Conversation } from "../core/conversation.ts";
import { type Message, userMessage } from "../core/messages.ts";
import { isUnreachable } from "../core/model.ts";
import type { RunContext } from "../core/run-context.ts";
import { takeStep } from "../core/step.ts";
import { attachmentsOf, lengthOf, type Part, splitIntoParts } from "./pieces.ts";

export interface Reading {
  instruction: string;
  /** The most that one part's answer may take. */
  maxTokens?: number;
  /** Added to the instruction when an answer was cut and is asked for again. */
  afterCut?: string;
  /** The answer follows its part line by line. */
  isCopy?: boolean;
}

const MAX_TRIES = 3;
const SHORTEST_HALVED_CHARACTERS = 200;

/** Applies an instruction to each part, with no tools, and delivers the answers in order. */
export async function readParts(
  context: RunContext,
  parts: Part[],
  reading: Reading,
  deliver: (answer: string, part: Part) => void,
): Promise<void> {
  const { run, settings } = context;
  const started = performance.now();
  let done = 0;
  const report = (): void => {
    const left =
      done > 0 ? `, about ${duration(((performance.now() - started) / done) * (parts.length - done))} left` : "";
    run.emit({ type: "progress", message: `part ${done + 1} of ${parts.length}${left}`, done, total: parts.length });
  };

  report();
  await forEachInOrder(
    parts.entries(),
    settings.jobs,
    async ([index, part]) => {
      const answer = await readPart(context, part, reading, `Part ${index + 1} of ${parts.length}`);
      if (++done < parts.length) report();
      return { answer, part };
    },
    ({ answer, part }) => deliver(answer, part),
  );
}

function readPart(context: RunContext, part: Part, reading: Reading, label: string): Promise<string> {
  return retryTooLong(
    (refusals) => (refusals === 0 ? readWhole : readInHalves)(context, part, reading, label),
    () => lengthOf(part) > SHORTEST_HALVED_CHARACTERS,
  );
}

async function readWhole(context: RunContext, part: Part, reading: Reading, label: string): Promise<string> {
  const attachments = attachmentsOf(part, reading.isCopy);
  let prompt = reading.instruction;
  for (let tries = 1; ; tries++) {
    try {
      return await ask(context, userMessage({ prompt, attachments }), reading);
    } catch (error) {
      context.run.signal.throwIfAborted();
      if (!(error instanceof AgentError)) throw error;
      if (error instanceof TooLong && lengthOf(part) > SHORTEST_HALVED_CHARACTERS) throw error;
      const isCut = error.code === "answer_cut";
      const mayPass = (isCut && reading.afterCut) || error.code === "model_failed" || isUnreachable(error);
      if (!mayPass || tries === MAX_TRIES) throw new AgentError(error.code, `${label} failed. ${error.message}`);
      context.run.notice("part_retry", `${label} is read again. ${error.message.split("\n")[0]}`);
      if (isCut) prompt = `${reading.instruction}\n${reading.afterCut}`;
    }
  }
}

async function readInHalves(context: RunContext, part: Part, reading: Reading, label: string): Promise<string> {
  context.run.notice("part_retry", `${label} needs more room than there is, and is read in smaller pieces.`);
  const answers: string[] = [];
  const tokens = context.meter.request([userMessage({ prompt: "", attachments: attachmentsOf(part) })], []);
  for (const smaller of await splitIntoParts(part, tokens * 0.6, context.meter, context.run.signal)) {
    answers.push(await readPart(context, smaller, reading, label));
  }
  return answers.join("\n");
}

async function ask(outer: RunContext, message: Message, { maxTokens }: Reading): Promise<string> {
  const conversation = new Conversation(outer.conversation.states);
  conversation.messages = [...outer.conversation.messages.filter(({ role }) => role === "system"), message];
  const context: RunContext = { ...outer, conversation, isMuted: true };
  const reply = await takeStep(context, { messages: conversation.messages, tools: [], think: false, maxTokens });
  if (reply.isCut) throw answerCut(reply);
  if (reply.retry !== undefined) throw new AgentError("model_failed", `A plugin sent the reply back: ${reply.retry}`);
  if (!reply.text.trim()) throw new AgentError("model_failed", `${context.model.name} gave only empty replies.`);
  return trimAnswer(reply.text);
}
