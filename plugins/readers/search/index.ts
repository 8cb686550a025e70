import {
  type Attachment,
  type Context,
  counted,
  type Input,
  type Ranked,
  type ReadRequest,
  type ReadResult,
  rank,
  type Scope,
} from "#plugin-api";
import { attempt, reportProgress, synonymsFor } from "../ask.ts";
import { textsOf, tokensIn } from "../detect.ts";
import { type Passage, quote, splitIntoPassages, textOf } from "./passages.ts";

/** The best few passages hold the answer nearly as often as many do, and a CPU reads them in seconds. */
const FIRST_TOKENS = 1100;
const LATER_TOKENS = 3000;
const PASSAGE_TOKENS = 500;
const LABEL_TOKENS = 12;
/** A passage that scores less than this share of the best one waits for a later round. */
const LEAST_SHARE = 0.4;

/** The passages of one input, and which of them the model has had. */
class Search {
  readonly seen = new Set<Passage>();
  #read = 0;

  private constructor(
    private readonly ctx: Context,
    private readonly sources: Attachment[],
    readonly passages: Passage[],
  ) {}

  static async of(ctx: Context, input: Input, room: number): Promise<Search> {
    const sources = textsOf(input);
    const budget = Math.min(PASSAGE_TOKENS, room / 2);
    return new Search(ctx, sources, await splitIntoPassages(sources, budget, ctx));
  }

  rank(query: string): Promise<Ranked<Passage>[]> {
    const withName = (passage: Passage): string =>
      this.sources.length > 1 ? `${passage.source.name}\n${textOf(passage)}` : textOf(passage);
    return rank(this.passages, withName, query, this.ctx.signal);
  }

  /** The best of those not yet seen, as many as fit. */
  take(ranked: Ranked<Passage>[], budget: number, leastShare = 0): string {
    const { ctx } = this;
    const chosen: Passage[] = [];
    let [left, best] = [budget, 0];
    for (const { item, score } of ranked) {
      if (this.seen.has(item)) continue;
      best ||= score;
      left -= ctx.countTokens(textOf(item)) + ctx.countTokens(item.source.name) + LABEL_TOKENS;
      if (chosen.length > 0 && (left < 0 || score < best * leastShare)) break;
      chosen.push(item);
      this.seen.add(item);
    }
    const text = quote(chosen, this.sources);
    this.#read += ctx.countTokens(text);
    return text;
  }

  result(text: string, scope?: Scope): ReadResult {
    const [read, all] = [this.seen.size, this.passages.length];
    // With no scope, the user has asked for a search.
    const advice = scope ? " To have all of it read, add --overflow pick or map." : "";
    const note =
      read === all
        ? `It was searched, and the model read all of its ${counted(all, "passage")}.`
        : `It was searched, and the model read the ${read} of its ${all} passages that best match the prompt.${advice}`;
    return { text, note, isWhole: read === all, tokensRead: this.#read };
  }
}

export async function searchPassages(request: ReadRequest, ctx: Context): Promise<ReadResult | undefined> {
  const { prompt, maxTokens: room, maxParts, scope } = request;
  const found = await Search.of(ctx, request, room);
  const { seen, passages } = found;
  const started = performance.now();
  let ranked = await found.rank(prompt);
  const best = found.take(ranked, Math.min(FIRST_TOKENS, room), LEAST_SHARE);
  if (request.purpose !== "answer") return ranked[0]?.score ? found.result(best) : undefined;
  const size = tokensIn(ctx, request.attachments);
  const rounds = Math.min(maxParts, 2 + Math.ceil(size / Math.min(LATER_TOKENS, room)));
  for (let round = 1, shown = best; ; round++) {
    const reply = await attempt(ctx, shown, prompt);
    if (reply) return { ...found.result(shown, scope), ...reply };
    if (seen.size === passages.length || round >= maxParts) return { ...found.result(best, scope), isUnanswered: true };
    reportProgress(ctx, "no answer yet; search", round, Math.max(rounds, round + 1), started);
    if (round === 1) ranked = await found.rank(`${prompt} ${await synonymsFor(ctx, prompt)}`);
    shown = found.take(ranked, Math.min(round === 1 ? FIRST_TOKENS : LATER_TOKENS, room));
  }
}
