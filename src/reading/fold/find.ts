// Finds the entry that holds one fact. It is mostly a rare one, and need not share a word with the question.
import { counted } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import { attempt } from "../ask.ts";
import { asAttachments, type Digest } from "../digest.ts";
import { reportProgress } from "../progress.ts";
import { otherWords } from "../search/index.ts";
import { whole } from "./describe.ts";
import { byRelevance } from "./overview.ts";
import type { Folded, Log, Pattern } from "./patterns.ts";

const ROUND_TOKENS = 1000;
/** The rest of a round goes to the rarest entries. */
const RELEVANT_SHARE = 0.6;

export async function findFact(
  context: RunContext,
  { prompt }: Input,
  room: number,
  { entries, patterns }: Log,
): Promise<Digest> {
  const { meter, run, settings } = context;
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
      [rarest, budget],
    ] as const)
      for (const entry of rows) {
        const { pattern } = entry;
        if (seen.has(pattern)) continue;
        const others = pattern.entries.length - 1;
        const line = `${whole(entry)}${others > 0 ? ` (and ${others} more like it)` : ""}`;
        if (chosen.length > 0 && used + meter.text(line) > limit) break;
        used += meter.text(line);
        seen.add(pattern);
        chosen.push([entry, line]);
      }
    read += used;
    return chosen
      .sort(([a], [b]) => a.line - b.line)
      .map(([, line]) => line)
      .join("\n");
  }

  const digestOf = (text: string): Digest => ({
    attachments: asAttachments(text),
    note: `Its ${entries.length} entries were folded into ${counted(patterns.length, "pattern")}, and the model read an entry of ${seen.size === patterns.length ? "each" : seen.size} of those.`,
    isWhole: seen.size === entries.length,
    read,
  });
  const started = performance.now();
  let relevant = await byRelevance(patterns, prompt, run.signal);
  const first = take(relevant);
  for (let round = 1, shown = first; ; round++) {
    const reply = await attempt(context, asAttachments(shown), prompt);
    if (reply) return { ...digestOf(shown), ...reply };
    if (seen.size === patterns.length || round >= settings.maxParts) return { ...digestOf(first), isUnanswered: true };
    reportProgress(
      context,
      "no answer yet; search",
      round,
      Math.min(settings.maxParts, Math.ceil((patterns.length / seen.size) * round)),
      started,
    );
    if (round === 1)
      relevant = await byRelevance(patterns, `${prompt} ${await otherWords(context, prompt)}`, run.signal);
    shown = take(relevant);
  }
}
