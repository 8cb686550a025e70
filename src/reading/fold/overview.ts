import { counted } from "../../base/text.ts";
import type { RunContext } from "../../core/run-context.ts";
import { rank } from "../search/rank.ts";
import { describe, spanOf, talliesOf } from "./describe.ts";
import { type Entry, type Pattern, textOf } from "./log.ts";
import { SEVERITIES, type Severity } from "./severity.ts";

const MOST_RELEVANT = 4;
const MOST_FREQUENT = 3;
const MOST_SKIPPED = 5;
const MOST_VALUES = 2;
const CLOSING_TOKENS = 40;

const HEADINGS: Record<Severity, string> = {
  fatal: "Fatal",
  error: "Errors",
  warning: "Warnings",
  suspect: "Other failures",
  other: "Ordinary entries",
};

export const entryCount = (patterns: Pattern[]): number =>
  patterns.reduce((sum, { entries }) => sum + entries.length, 0);

export const byPlace = (a: Entry, b: Entry): number => (a.source === b.source ? a.start - b.start : 0);

export async function relevantTo(patterns: Pattern[], prompt: string, signal: AbortSignal): Promise<Pattern[]> {
  const ranked = await rank(patterns, ({ entries }) => textOf(entries[0] as Entry), prompt, signal);
  return ranked.slice(0, MOST_RELEVANT).flatMap(({ item, score }) => (score > 0 ? item : []));
}

/** What the prompt speaks of, what is severe, what the log mostly is, and then what is rare. */
async function byWorth(patterns: Pattern[], prompt: string, signal: AbortSignal): Promise<Pattern[]> {
  const relevant = await relevantTo(patterns, prompt, signal);
  const frequent = patterns.toSorted((a, b) => b.entries.length - a.entries.length);
  // From both ends in turn, since the commonest failure and the one-off are each worth more than those between.
  const ofSeverity = (severity: Severity): Pattern[] =>
    frequent
      .filter((pattern) => pattern.severity === severity)
      .map((_, at, all) => (at % 2 === 0 ? all[at / 2] : all.at(-(at + 1) / 2)) as Pattern);
  const [fatal = [], errors = [], ...others] = SEVERITIES.map(ofSeverity);
  return [...new Set([relevant, fatal, errors, frequent.slice(0, MOST_FREQUENT), ...others].flat())];
}

/** The log in at most `budget` tokens. It says what it leaves out. */
export async function overview(
  { meter, run }: RunContext,
  patterns: Pattern[],
  prompt: string,
  budget: number,
): Promise<{ text: string; shown: number }> {
  const ends = patterns.flatMap(({ entries }) => [entries[0], entries.at(-1)] as Entry[]).sort(byPlace);
  const opening = `A log of ${entryCount(patterns)} entries (${spanOf(ends)}). Like entries are counted together, and <…> shows the part that varies.`;
  const lines = new Map<Pattern, string>();
  let [left, skipped] = [budget - meter.text(opening) - 2 * CLOSING_TOKENS, 0];
  for (const pattern of await byWorth(patterns, prompt, run.signal)) {
    const line = describe(pattern, await talliesOf(pattern, run.signal), MOST_VALUES);
    const tokens = meter.text(line) + 1;
    if (tokens <= left) {
      lines.set(pattern, line);
      left -= tokens;
    } else if (++skipped === MOST_SKIPPED) break;
  }
  const sections = SEVERITIES.flatMap((severity) => {
    const all = patterns.filter((pattern) => pattern.severity === severity);
    const { shown = [], hidden = [] } = Object.groupBy(all, (pattern) => (lines.has(pattern) ? "shown" : "hidden"));
    const rest =
      hidden.length > 0 ? [`Not shown: ${entryCount(hidden)} more of ${counted(hidden.length, "kind")}.`] : [];
    const listed = shown.sort((a, b) => b.entries.length - a.entries.length).map((pattern) => lines.get(pattern));
    return all.length > 0 ? [`${HEADINGS[severity]}, ${entryCount(all)} in all:`, ...listed, ...rest].join("\n") : [];
  });
  const isCalm = patterns.every(({ severity }) => severity === "other");
  const verdict = isCalm ? ["No entry is marked as an error or a warning, and none speaks of a failure."] : [];
  return { text: [opening, ...sections, ...verdict].join("\n\n"), shown: lines.size };
}
