import { answerCut } from "./conclusion.ts";
import { AgentError } from "./errors.ts";
import { type Message, userMessage } from "./messages.ts";
import { TooLong } from "./model.ts";
import { forEachInOrder } from "./ordered.ts";
import { attachmentsOf, lengthOf, type Part, splitIntoParts } from "./pieces.ts";
import { takeStep } from "./step.ts";
import { Conversation, type Task } from "./task.ts";
import { duration, trimAnswer } from "./text.ts";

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
  task: Task,
  parts: Part[],
  reading: Reading,
  deliver: (answer: string, part: Part) => void,
): Promise<void> {
  const { run, settings } = task;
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
      const answer = await readPart(task, part, reading, `Part ${index + 1} of ${parts.length}`);
      if (++done < parts.length) report();
      return { answer, part };
    },
    ({ answer, part }) => deliver(answer, part),
  );
}

async function readPart(task: Task, part: Part, reading: Reading, label: string): Promise<string> {
  let { instruction } = reading;
  for (let tries = 1; ; tries++) {
    try {
      return await ask(
        task,
        userMessage({ prompt: instruction, attachments: attachmentsOf(part, reading.isCopy) }),
        reading,
      );
    } catch (error) {
      task.run.signal.throwIfAborted();
      if (!(error instanceof AgentError)) throw error;
      const isCut = error.code === "answer_cut";
      const needsRoom = error instanceof TooLong;
      if (needsRoom && lengthOf(part) > SHORTEST_HALVED_CHARACTERS) return readInHalves(task, part, reading, label);
      const mayPass =
        (isCut && reading.afterCut) || error.code === "model_failed" || error.code === "ollama_unreachable";
      if (!mayPass || tries === MAX_TRIES) throw new AgentError(error.code, `${label} failed. ${error.message}`);
      task.run.notice("part_retry", `${label} is read again. ${error.message.split("\n")[0]}`);
      if (isCut) instruction = `${reading.instruction}\n${reading.afterCut}`;
    }
  }
}

async function readInHalves(task: Task, part: Part, reading: Reading, label: string): Promise<string> {
  task.run.notice("part_retry", `${label} needs more room than there is, and is read in smaller pieces.`);
  const answers: string[] = [];
  const tokens = task.meter.request([userMessage({ prompt: "", attachments: attachmentsOf(part) })], []);
  for (const smaller of await splitIntoParts(part, tokens * 0.6, task.meter, task.run.signal)) {
    answers.push(await readPart(task, smaller, reading, label));
  }
  return answers.join("\n");
}

async function ask(outer: Task, message: Message, { maxTokens }: Reading): Promise<string> {
  const conversation = new Conversation(outer.conversation.states);
  conversation.messages = [...outer.conversation.messages.filter(({ role }) => role === "system"), message];
  const task: Task = { ...outer, conversation, isMuted: true };
  const reply = await takeStep(task, { messages: conversation.messages, tools: [], maxTokens });
  if (reply.isCut) throw answerCut();
  if (reply.retry !== undefined) throw new AgentError("model_failed", `A plugin sent the reply back: ${reply.retry}`);
  if (!reply.text.trim()) throw new AgentError("model_failed", `${task.model.name} gave only empty replies.`);
  return trimAnswer(reply.text);
}
