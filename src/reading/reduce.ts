import { AgentError } from "../base/errors.ts";
import type { Fitted } from "../core/loop.ts";
import type { ReadResult } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { asAttachments, tokensIn } from "./attachments.ts";
import type { Overflow } from "./plan.ts";
import { readWith } from "./routes.ts";

function notFound({ run, toolbox }: RunContext, { isWhole }: ReadResult): string {
  if (isWhole) return "Not found. The whole input was read.";
  // A tool may yet find it.
  if (toolbox.offered.length === 0)
    run.fail(
      new AgentError(
        "unfinished",
        "No answer was found, and not all of the input was read. Raise --max-parts to read on.",
      ),
    );
  return "Not found in the passages that were read. They are not the whole input.";
}

/** Has a reader reduce the input, and says how much of it the model gets. */
export async function reduce(
  context: RunContext,
  input: Fitted,
  { way, room, fits, scope }: Overflow,
): Promise<Fitted> {
  const { run, settings, toolbox, meter } = context;
  const mayDecline = !!fits && settings.overflow === "auto";
  const result = await readWith(context, way, { ...input, maxTokens: room, purpose: "answer", scope, mayDecline });
  if (!result) return input;
  const tokens = tokensIn(context, input.attachments);
  const read = result.tokensRead ?? meter.text(result.text);
  run.noteReading({ way, tokens, read, isWhole: result.isWhole === true, ...result.query });
  run.notice("input_reduced", `The input is about ${tokens} tokens. ${result.note}`);

  const isPlain = toolbox.offered.length === 0 && !settings.answerFormat;
  const pictures = input.attachments
    .filter(({ images }) => images?.length)
    .map((picture) => ({ ...picture, text: "" }));
  const verdict = result.isUnanswered ? notFound(context, result) : undefined;
  const isOverLimit = meter.text(result.draft ?? "") > (settings.maxTokens ?? Infinity);
  const draft =
    isPlain && pictures.length === 0
      ? (verdict ?? (await result.answer?.()) ?? (settings.think || isOverLimit ? undefined : result.draft))
      : undefined;
  if (result.isCut && draft === undefined)
    run.notice("result_cut", "The model gets only the first rows of the result.");
  // A tool may need the rows themselves.
  const isKept = fits && toolbox.offered.length > 0 && tokens + meter.text(result.text) <= room;
  const added = verdict ? `A search of the input gave this: ${verdict}` : isPlain && input.prompt && result.advice;
  const checkReply =
    draft === undefined && !settings.answerFormat && pictures.length === 0 ? result.checkReply : undefined;
  const prompt = added ? `${input.prompt}\n\n(${added})` : input.prompt;
  return {
    prompt,
    attachments: [...(isKept ? input.attachments : pictures), ...asAttachments(result.text)],
    draft,
    advice: added ? undefined : input.advice,
    checkReply,
  };
}
