// Finds the entry that holds one fact. It is mostly a rare one, and need not share a word with the question.
import { type Context, counted, type ReadRequest, type ReadResult } from "#plugin-api";
import { attempt, reportProgress, synonymsFor } from "../ask.ts";
import { whole } from "./describe.ts";
import { byRelevance, firstGrave } from "./overview.ts";
import type { Folded, Log, Pattern } from "./patterns.ts";

const ROUND_TOKENS = 1000;
/** The rest of a round goes to the first grave entries and the rarest. */
const RELEVANT_SHARE = 0.6;

export async function findFact(
  ctx: Context,
  { prompt, maxTokens: room, maxParts }: ReadRequest,
  log: Log,
): Promise<ReadResult> {
  const { entries, patterns } = log;
  const budget = Math.min(ROUND_TOKENS, room);
  const rarest = patterns
    .toSorted((a, b) => a.entries.length - b.entries.length)
    .map(({ entries }) => entries[0] as Folded);
  const seen = new Set<Pattern>();
  let read = 0;

  function take(relevant: Folded[]): string {
    const chosen: [Folded, string][] = [];
    let used = 0;
    for (const [rows, limit] of [
      [relevant, budget * RELEVANT_SHARE],
      [firstGrave(log), budget],
      [rarest, budget],
    ] as const)
      for (const entry of rows) {
        const { pattern } = entry;
        if (seen.has(pattern)) continue;
        const others = pattern.entries.length - 1;
        const line = `${whole(entry)}${others > 0 ? ` (and ${others} more like it)` : ""}`;
        if (chosen.length > 0 && used + ctx.countTokens(line) > limit) break;
        used += ctx.countTokens(line);
        seen.add(pattern);
        chosen.push([entry, line]);
      }
    read += used;
    return chosen
      .sort(([a], [b]) => a.line - b.line)
      .map(([, line]) => line)
      .join("\n");
  }

  const resultOf = (text: string): ReadResult => ({
    text,
    note: `Its ${entries.length} entries were folded into ${counted(patterns.length, "pattern")}, and the model read an entry of ${seen.size === patterns.length ? "each" : seen.size} of those.`,
    isWhole: seen.size === entries.length,
    tokensRead: read,
  });
  const started = performance.now();
  let relevant = await byRelevance(patterns, prompt, ctx.signal);
  const first = take(relevant);
  for (let round = 1, shown = first; ; round++) {
    const reply = await attempt(ctx, shown, prompt);
    if (reply) return { ...resultOf(shown), ...reply };
    if (seen.size === patterns.length || round >= maxParts) return { ...resultOf(first), isUnanswered: true };
    reportProgress(
      ctx,
      "no answer yet; search",
      round,
      Math.min(maxParts, Math.ceil((patterns.length / seen.size) * round)),
      started,
    );
    if (round === 1) relevant = await byRelevance(patterns, `${prompt} ${await synonymsFor(ctx, prompt)}`, ctx.signal);
    shown = take(relevant);
  }
}
