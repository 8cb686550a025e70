import { AgentError } from "../base/errors.ts";
import { forEachInOrder } from "../base/ordered.ts";
import { progressText } from "../base/text.ts";
import { retryTooLong, TooLong } from "../core/context/too-long.ts";
import { userMessage } from "../core/messages.ts";
import { isUnreachable } from "../core/model.ts";
import type { RunContext } from "../core/run-context.ts";
import { attachmentsOf, lengthOf, type Part, splitIntoParts } from "./pieces.ts";

export interface Reading {
  /** `wasCut` says that the last try ran into the length limit. */
  read(context: RunContext, part: Part, wasCut: boolean): Promise<string>;
  /** Whether such a try is worth another. */
  mayBeShorter?: boolean;
}

const MAX_TRIES = 3;
const SHORTEST_HALVED_CHARACTERS = 200;

/** Reads each part, with no tools, and delivers the answers in order. */
export async function readParts(
  context: RunContext,
  parts: Part[],
  reading: Reading,
  deliver: (answer: string, part: Part) => void,
): Promise<void> {
  const { settings } = context;
  const started = performance.now();
  let done = 0;
  const report = (): void =>
    context.run.emit({
      type: "progress",
      message: progressText("part", done, parts.length, started),
      done,
      total: parts.length,
    });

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
  let wasCut = false;
  for (let tries = 1; ; tries++) {
    try {
      return await reading.read(context, part, wasCut);
    } catch (error) {
      context.run.signal.throwIfAborted();
      if (!(error instanceof AgentError)) throw error;
      if (error instanceof TooLong && lengthOf(part) > SHORTEST_HALVED_CHARACTERS) throw error;
      const isCut = error.code === "answer_cut";
      const mayPass = (isCut && reading.mayBeShorter) || error.code === "model_failed" || isUnreachable(error);
      if (!mayPass || tries === MAX_TRIES) throw new AgentError(error.code, `${label} failed. ${error.message}`);
      context.run.notice("part_retry", `${label} is read again. ${error.message.split("\n")[0]}`);
      wasCut ||= isCut;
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
