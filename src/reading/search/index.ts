import { type Ranked, rank } from "../../base/rank.ts";
import { counted } from "../../base/text.ts";
import type { Attachment, Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import { askFor, attempt } from "../ask.ts";
import { asAttachments, type Digest, type Reduction, textsOf, tokensIn } from "../digest.ts";
import { reportProgress } from "../progress.ts";
import { type Passage, quote, splitIntoPassages, textOf } from "./passages.ts";

/** The best few passages hold the answer nearly as often as many do, and a CPU reads them in seconds. */
const FIRST_TOKENS = 1100;
const LATER_TOKENS = 3000;
const PASSAGE_TOKENS = 500;
const LABEL_TOKENS = 12;
/** A passage that scores less than this share of the best one waits for a later round. */
const LEAST_SHARE = 0.4;
const WORDS_TOKENS = 60;

/** The passages of one input, and which of them the model has had. */
class Search {
  readonly seen = new Set<Passage>();
  #read = 0;

  private constructor(
    private readonly context: RunContext,
    private readonly sources: Attachment[],
    readonly passages: Passage[],
  ) {}

  static async of(context: RunContext, input: Input, room: number): Promise<Search> {
    const sources = textsOf(input);
    const budget = Math.min(PASSAGE_TOKENS, room / 2);
    return new Search(context, sources, await splitIntoPassages(sources, budget, context.meter, context.run.signal));
  }

  rank(query: string): Promise<Ranked<Passage>[]> {
    const withName = (passage: Passage): string =>
      this.sources.length > 1 ? `${passage.source.name}\n${textOf(passage)}` : textOf(passage);
    return rank(this.passages, withName, query, this.context.run.signal);
  }

  /** The best of those not yet seen, as many as fit. */
  take(ranked: Ranked<Passage>[], budget: number, leastShare = 0): Attachment[] {
    const { meter } = this.context;
    const chosen: Passage[] = [];
    let [left, best] = [budget, 0];
    for (const { item, score } of ranked) {
      if (this.seen.has(item)) continue;
      best ||= score;
      left -= meter.text(textOf(item)) + meter.text(item.source.name) + LABEL_TOKENS;
      if (chosen.length > 0 && (left < 0 || score < best * leastShare)) break;
      chosen.push(item);
      this.seen.add(item);
    }
    const text = quote(chosen, this.sources);
    this.#read += meter.text(text);
    return asAttachments(text);
  }

  digest(attachments: Attachment[]): Digest {
    const [read, all] = [this.seen.size, this.passages.length];
    const note =
      read === all
        ? `It was searched, and the model read all of its ${counted(all, "passage")}.`
        : `It was searched, and the model read the ${read} of its ${all} passages that best match the prompt.`;
    return { attachments, note, isWhole: read === all, read: this.#read };
  }
}

export function otherWords(context: RunContext, question: string): Promise<string> {
  const prompt = `A search with the words of this question has not found the answer: ${question}\nGive up to 8 other words that the passage with the answer may have, such as synonyms, as {"words":"…"}.`;
  return askFor(context, { prompt, attachments: [] }, "words", WORDS_TOKENS);
}

export const search: Reduction = {
  async excerpt(context, input, room) {
    const found = await Search.of(context, input, room);
    const ranked = await found.rank(input.prompt);
    return ranked[0]?.score ? found.digest(found.take(ranked, Math.min(FIRST_TOKENS, room), LEAST_SHARE)) : undefined;
  },

  async read(context, input, room) {
    const found = await Search.of(context, input, room);
    const { seen, passages } = found;
    const started = performance.now();
    let ranked = await found.rank(input.prompt);
    const best = found.take(ranked, Math.min(FIRST_TOKENS, room), LEAST_SHARE);
    const size = tokensIn(context, input.attachments);
    const rounds = Math.min(context.settings.maxParts, 2 + Math.ceil(size / Math.min(LATER_TOKENS, room)));
    for (let round = 1, shown = best; ; round++) {
      const reply = await attempt(context, shown, input.prompt);
      if (reply) return { ...found.digest(shown), ...reply };
      if (seen.size === passages.length || round >= context.settings.maxParts)
        return { ...found.digest(best), isUnanswered: true };
      reportProgress(context, "no answer yet; search", round, Math.max(rounds, round + 1), started);
      if (round === 1) ranked = await found.rank(`${input.prompt} ${await otherWords(context, input.prompt)}`);
      shown = found.take(ranked, Math.min(round === 1 ? FIRST_TOKENS : LATER_TOKENS, room));
    }
  },
};
