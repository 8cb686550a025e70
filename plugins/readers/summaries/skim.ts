// Picks the most telling sentences from all through a text. A sentence tells much if its words are common in this text,
// are not in every part of it, and have not been picked yet.
import { breathe, type Context, counted, folded, type ReadRequest, type ReadResult } from "#plugin-api";
import { textsOf, tokensIn } from "../detect.ts";

interface Sentence {
  text: string;
  words: string[];
  tokens: number;
}

const SHARE = 0.25;
/** Each stretch of the text gives its own share, so that no part is passed over. */
const PICKED_TOKENS_A_STRETCH = 150;
/** A word counts for this much less each time that it has been picked. */
const DAMPING = 0.4;
/** Makes a short remark worth less than its few tokens suggest. */
const BASE_TOKENS = 12;
const SENTENCE = /[^\n.!?。]*(?:[.!?](?=\S)[^\n.!?。]*)*[.!?。]?/g;
/** A short word is seldom what a text is about. A script with no spaces gives pairs of characters. */
const WORD = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2}|\p{L}{4,}|\d+/gu;
const STEM_LETTERS = 6;

async function sentencesOf(text: string, ctx: Context): Promise<Sentence[]> {
  const sentences: Sentence[] = [];
  for (const [written] of text.matchAll(SENTENCE)) {
    if (!written.trim()) continue;
    const words = [
      ...new Set(
        folded(written)
          .match(WORD)
          ?.map((word) => word.slice(0, STEM_LETTERS)),
      ),
    ];
    if (sentences.push({ text: written.trim(), words, tokens: ctx.countTokens(written) + 1 }) % 1024 === 0)
      await breathe(ctx.signal);
  }
  return sentences;
}

function weightsOf(sentences: Sentence[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { words } of sentences) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return new Map([...counts].map(([word, count]) => [word, Math.log(1 + count) * Math.log(sentences.length / count)]));
}

/** The best that fit. Their words then count for less. */
function pick(stretch: Sentence[], budget: number, weights: Map<string, number>): Sentence[] {
  const worth = ({ words, tokens }: Sentence): number =>
    words.reduce((sum, word) => sum + (weights.get(word) ?? 0), 0) / (tokens + BASE_TOKENS);
  const picked = new Set<Sentence>();
  for (let left = budget; ; ) {
    let [best, most]: [Sentence | undefined, number] = [undefined, 0];
    for (const one of stretch)
      if (one.tokens <= left && !picked.has(one) && worth(one) > most) [best, most] = [one, worth(one)];
    if (!best) return stretch.filter((one) => picked.has(one));
    picked.add(best);
    left -= best.tokens;
    for (const word of best.words) weights.set(word, (weights.get(word) ?? 0) * DAMPING);
  }
}

export async function skim(request: ReadRequest, ctx: Context): Promise<ReadResult> {
  const texts = textsOf(request);
  const budget = Math.min(request.maxTokens, request.tokensInTime ?? tokensIn(ctx, texts) * SHARE);
  const sentences = await sentencesOf(texts.map(({ text }) => text).join("\n"), ctx);
  const weights = weightsOf(sentences);
  const count = Math.ceil(budget / PICKED_TOKENS_A_STRETCH);
  const picked: Sentence[] = [];
  for (let [at, used] = [0, 0]; at < count; at++) {
    await breathe(ctx.signal);
    const stretch = sentences.slice((sentences.length * at) / count, (sentences.length * (at + 1)) / count);
    for (const one of pick(stretch, (budget * (at + 1)) / count - used, weights)) {
      picked.push(one);
      used += one.tokens;
    }
  }
  return {
    text: picked.map(({ text }) => text).join("\n"),
    note: `It was skimmed, and the model read ${picked.length} of its ${counted(sentences.length, "sentence")}.`,
    isWhole: picked.length === sentences.length,
  };
}
