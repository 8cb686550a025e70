import { AgentError } from "../base/errors.ts";
import type { Fitted } from "../core/loop.ts";
import type { Input } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { type Digest, type Reduction, tokensIn } from "./digest.ts";
import type { Overflow } from "./plan.ts";
import { reductionOf } from "./ways.ts";

function notFound({ run, toolbox }: RunContext, { isWhole }: Digest): string {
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

/** Has code reduce the input, and says how much of it the model gets. */
export async function reduce(context: RunContext, input: Input, { way, room, fits, scope }: Overflow): Promise<Fitted> {
  const { run, settings, toolbox } = context;
  const reduction = (await reductionOf(context, way)) as Reduction;
  const mayGoWhole = fits && settings.overflow === "auto";
  const digest = await reduction.read(context, input, room, scope).catch((error) => {
    // Nobody asked for this way, and the model can still have the input as it came.
    if (!(mayGoWhole && error instanceof AgentError && /^(input_too_long|model_failed)$/.test(error.code))) throw error;
    run.notice(
      "query_failed",
      `${error.message.split("\n")[0]} The model gets the input whole, and must calculate by itself.`,
    );
  });
  const hasMissed = scope === "fact" && digest?.query?.rows.length === 0;
  if (!digest || (mayGoWhole && (digest.guess || hasMissed))) return input;
  if (digest.guess)
    run.notice("table_assumed", `${digest.guess} To have each row judged, use --overflow pick or --each.`);
  const tokens = tokensIn(context, input.attachments);
  const read = digest.read ?? tokensIn(context, digest.attachments);
  run.reading = { way, tokens, read, isWhole: digest.isWhole && !digest.guess, ...digest.query };
  const wayBack =
    way === "search" && scope && !digest.isWhole ? " To have all of it read, add --overflow pick or map." : "";
  run.notice("input_reduced", `The input is about ${tokens} tokens. ${digest.note}${wayBack}`);

  const isPlain = toolbox.offered.length === 0 && !settings.answerFormat;
  const pictures = input.attachments
    .filter(({ images }) => images?.length)
    .map((picture) => ({ ...picture, text: "" }));
  const verdict = digest.isUnanswered ? notFound(context, digest) : undefined;
  const draft =
    isPlain && pictures.length === 0
      ? (verdict ?? (await digest.answer?.()) ?? (settings.think ? undefined : digest.draft))
      : undefined;
  if (digest.isCut && draft === undefined)
    run.notice("result_cut", "The model gets only the first rows of the result.");
  // A tool may need the rows themselves.
  const isKept = fits && toolbox.offered.length > 0 && tokens + tokensIn(context, digest.attachments) <= room;
  const added = verdict
    ? `A search of the input gave this: ${verdict}`
    : isPlain && input.prompt && digest.answerAdvice;
  const settle = draft === undefined && !settings.answerFormat && pictures.length === 0 ? digest.settle : undefined;
  const prompt = added ? `${input.prompt}\n\n(${added})` : input.prompt;
  return { prompt, attachments: [...(isKept ? input.attachments : pictures), ...digest.attachments], draft, settle };
}
