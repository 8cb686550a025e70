import type { Attachment, Context, Input, Preparation } from "#plugin-api";
import { unfounded } from "../../lib/unfounded.ts";
import { hasProse, isLog, stampedShare, tableForm, textsOf, tokensIn } from "../detect.ts";
import { type Condensed, condense, noteOn } from "./condense.ts";
import { isBareSummary, leavesFormOpen, namesSummary } from "./wording.ts";

/** What it costs to ask the model whether the prompt wants an overview. */
const QUESTION_TOKENS = 350;
/** For less, the text stays as it came, so that its lines can be cited. */
const [LEAST_SAVED_SHARE, FEWEST_SAVED_TOKENS] = [0.15, 20];
const MOST_LOG_TOKENS = 2000;
const ROUTINE_SHARE = 0.5;
/** A summary may count things, or give in digits what the text spells out. */
const MOST_COUNTED = 12;
const [CHARACTERS_A_WORD, FEWEST_WORDS, MOST_WORDS] = [15, 70, 200];

/** Left alone, a small model either stops after the first topics or retells the whole text. */
function adviceFor(attachments: Attachment[]): string {
  const needed = attachments.reduce((sum, { text }) => sum + text.length, 0) / CHARACTERS_A_WORD;
  const words = Math.min(MOST_WORDS, Math.max(FEWEST_WORDS, Math.round(needed / 10) * 10));
  return `Cover every topic up to the end of the text, with its names and figures, in one paragraph of at most ${words} words, in the language of my request.`;
}

/** Gives nothing for a text that is better left to another reader, or as it is. */
async function shortened(source: Attachment, prompt: string, ctx: Context): Promise<Condensed | undefined> {
  const { text } = source;
  const condensed = await condense(source, prompt, ctx.signal);
  if (!condensed) return undefined;
  const [before, after] = [ctx.countTokens(text), ctx.countTokens(condensed.text)];
  const isTalk = (): boolean => after > before * ROUTINE_SHARE && hasProse(source);
  // Folding puts the gravest entries first.
  const isLongLog =
    before > ctx.tokensLeft && isLog(source) && (after > MOST_LOG_TOKENS || stampedShare(text) > 0.5) && !isTalk();
  return before - after < Math.max(before * LEAST_SAVED_SHARE, FEWEST_SAVED_TOKENS) || isLongLog
    ? undefined
    : condensed;
}

/** Sends a summary back once for a name or a number that the text does not have, and then tells the user. */
function checking(known: string, ctx: Context): Preparation["checkReply"] {
  let wasSentBack = false;
  return (reply) => {
    const strangers = unfounded(reply, known, MOST_COUNTED).join(", ");
    if (!strangers) return reply;
    if (wasSentBack) {
      ctx.notice(`The input does not have this, which the answer says: ${strangers}`, "unfounded");
      return reply;
    }
    wasSentBack = true;
    return { retry: `The input does not have this: ${strangers}. Write your reply again without it.` };
  };
}

export async function prepare(input: Input, ctx: Context, mayCondense: boolean): Promise<Preparation | undefined> {
  const { prompt } = input;
  const texts = textsOf(input);
  if (!prompt || texts.length === 0) return undefined;
  const isBare = isBareSummary(prompt);
  const condensed = new Map<Attachment, Condensed>();
  for (const source of mayCondense && (isBare || tokensIn(ctx, texts) > QUESTION_TOKENS) ? texts : []) {
    const short = await shortened(source, prompt, ctx);
    if (short) condensed.set(source, short);
  }
  const attachments = input.attachments.map((source): Attachment => {
    const text = condensed.get(source)?.text;
    return text === undefined ? source : { ...source, text, kind: "document" };
  });
  const [before, after] = [tokensIn(ctx, input.attachments), tokensIn(ctx, attachments)];
  const isOverview = isBare || (before - after > QUESTION_TOKENS && (await ctx.scopeOf(prompt, texts)) === "overview");
  if (!isOverview && !namesSummary(prompt)) return undefined;

  // Where another reader counts or a tool looks things up, the answer rightly has figures that the text lacks.
  const isOnlySource =
    ctx.tools.length === 0 &&
    !texts.some((source) => tableForm(source)) &&
    (isOverview ? after : before) < ctx.tokensLeft;
  const known = (): string =>
    [prompt, ...[...texts, ...attachments].map(({ name, text }) => `${name}\n${text}`)].join("\n");
  const preparation: Preparation = {
    ...(isOverview && { scope: "overview" }),
    ...(leavesFormOpen(prompt) && { advice: adviceFor(isOverview ? attachments : texts) }),
    ...(isOnlySource && { checkReply: checking(known(), ctx) }),
  };
  if (!isOverview || condensed.size === 0) return preparation;
  const all = [...condensed.values()];
  ctx.notice(`The input is about ${before} tokens, and ${after} ${noteOn(all)}.`, "input_reduced");
  return { ...preparation, attachments, way: "condense", isWhole: all.every(({ isWhole }) => isWhole) };
}
