import { type Context, counted, rank } from "#plugin-api";
import { describe, spanOf, talliesOf, whole } from "./describe.ts";
import { type Entry, textOf } from "./entries.ts";
import { SEVERITIES, type Severity } from "./levels.ts";
import { type Folded, type Log, type Pattern, VARIES } from "./patterns.ts";

const MOST_RELEVANT = 4;
const MOST_FREQUENT = 3;
const MOST_SKIPPED = 5;
const MOST_VALUES = 2;
const CLOSING_TOKENS = 40;
/** Of each pattern, this many entries are matched against a prompt by themselves. */
const MOST_RANKED = 5000;
const MOST_LAST_FAILURES = 3;
const MOST_FIRST_FAILURES = 2;
const MOST_RARE = 10;
const BEGINNING_SHARE = 0.2;
const ENDING_SHARE = 0.4;

const HEADINGS: Record<Severity, string> = {
  fatal: "Fatal",
  error: "Errors",
  dire: 'Entries with no level, and words such as "segfault"',
  warning: "Warnings",
  suspect: 'Entries with a word such as "failed" or "denied"',
  other: "Other entries",
};

const entryCount = (patterns: Pattern[]): number => patterns.reduce((sum, { entries }) => sum + entries.length, 0);

/** The patterns that have words of the prompt, each with its entry that fits best. A rare pattern's words count for more. */
export async function byRelevance(patterns: Pattern[], prompt: string, signal: AbortSignal): Promise<Folded[]> {
  const fixed = await rank(patterns, ({ entries }) => textOf(entries[0] as Entry), prompt, signal);
  const scores = new Map(fixed.map(({ item, score }) => [item, score]));
  // A number or a name of the prompt may be in any entry.
  const literals =
    prompt
      .match(/[\w.:/@-]{3,}/g)
      ?.filter((word) => /\d/.test(word))
      .map((word) => word.replace(/[.:]$/, "")) ?? [];
  const isRanked = (entry: Entry, at: number): boolean =>
    at < MOST_RANKED || literals.some((text) => textOf(entry).includes(text));
  const all = patterns.flatMap(({ entries }) => entries.filter(isRanked).slice(0, 2 * MOST_RANKED));
  const best = new Map<Pattern, { entry: Folded; score: number }>();
  for (const { item: entry, score } of await rank(all, textOf, prompt, signal))
    if (score > 0 && !best.has(entry.pattern))
      best.set(entry.pattern, { entry, score: score + (scores.get(entry.pattern) ?? 0) });
  return [...best.values()].sort((a, b) => b.score - a.score).map(({ entry }) => entry);
}

/** What the prompt speaks of, what is severe, what the log mostly is, and then what is rare. */
async function byWorth(patterns: Pattern[], prompt: string, signal: AbortSignal): Promise<Pattern[]> {
  const relevant = (await rank(patterns, ({ entries }) => textOf(entries[0] as Entry), prompt, signal))
    .slice(0, MOST_RELEVANT)
    .flatMap(({ item, score }) => (score > 0 ? item : []));
  const frequent = patterns.toSorted((a, b) => b.entries.length - a.entries.length);
  // From both ends in turn, since the commonest failure and the one-off are each worth more than those between.
  const ofSeverity = (severity: Severity): Pattern[] =>
    frequent
      .filter((pattern) => pattern.severity === severity)
      .map((_, at, all) => (at % 2 === 0 ? all[at / 2] : all.at(-(at + 1) / 2)) as Pattern);
  const [fatal = [], errors = [], dire = [], warnings = [], suspect = [], others = []] = SEVERITIES.map(ofSeverity);
  // Hundreds of harmless warnings must not crowd out the rest.
  const mixed = Array.from({ length: patterns.length }, (_, at) => [warnings[at], suspect[at]])
    .flat()
    .filter((pattern) => pattern !== undefined);
  return [
    ...new Set(
      [
        fatal.slice(0, MOST_RELEVANT),
        relevant,
        fatal,
        dire.slice(0, MOST_RELEVANT),
        errors,
        dire,
        frequent.slice(0, MOST_FREQUENT),
        mixed,
        others,
      ].flat(),
    ),
  ];
}

/** The first entry of the first few grave kinds. What follows a failure is often only its clean-up. */
export function firstGrave({ entries, patterns }: Log): Folded[] {
  const grave = patterns.filter(({ severity }) => /fatal|error|dire/.test(severity));
  const firsts = new Set(grave.map((pattern) => pattern.entries[0]));
  // One that has come all along is routine.
  const isNews = (entry: Folded): boolean => firsts.has(entry) && entry.pattern.entries.length <= MOST_RARE;
  return entries.values().filter(isNews).take(MOST_FIRST_FAILURES).toArray();
}

/** Whether the model gets each word in which the pattern's entries differ, and the lines below their first. */
function isFullyShown({ body, variants = [] }: Pattern, text: string): boolean {
  const words = [...variants, ...body.split(/\s+/)].filter((word) => !word.includes(VARIES));
  return words.every((word) => text.includes(word));
}

/** The last entries of the last few kinds of failure, and the last entry of all. Routine errors are not what ended a run. */
function endingOf(ctx: Context, { entries, patterns }: Log, budget: number): Map<Entry, string> {
  const lastOf = (isChosen: (pattern: Pattern) => boolean): Folded[] => {
    const lasts = new Set(patterns.filter(isChosen).map((pattern) => pattern.entries.at(-1)));
    return entries.filter((entry) => lasts.has(entry));
  };
  const late = new Set(entries.slice(-Math.max(50, entries.length / 4)));
  const isRare = (pattern: Pattern): boolean =>
    pattern.entries.length <= MOST_RARE || !pattern.entries.some((entry) => !late.has(entry));
  const failures = lastOf((pattern) => /fatal|error|dire/.test(pattern.severity) && isRare(pattern));
  const trace = failures.findLast((entry) => entry.level && textOf(entry).includes("\n"));
  const hints = lastOf((pattern) => pattern.severity === "suspect" && isRare(pattern)).filter((entry) =>
    late.has(entry),
  );
  const wanted = [
    trace,
    ...failures
      .filter((entry) => late.has(entry))
      .slice(-MOST_LAST_FAILURES)
      .reverse(),
    entries.at(-1),
    ...hints.slice(-MOST_LAST_FAILURES).reverse(),
  ];
  const chosen = new Map<Entry, string>();
  for (const entry of wanted) {
    const text = entry && !chosen.has(entry) ? whole(entry) : "";
    if (!entry || !text || ctx.countTokens(text) > budget) continue;
    budget -= ctx.countTokens(text);
    chosen.set(entry, text);
  }
  return new Map(entries.flatMap((entry) => (chosen.has(entry) ? [[entry, chosen.get(entry) as string]] : [])));
}

/** The log in at most `budget` tokens. It says what it leaves out, and never that all is well. */
export async function overview(
  ctx: Context,
  log: Log,
  prompt: string,
  budget: number,
): Promise<{ text: string; shown: number; isWhole: boolean }> {
  const { entries, patterns } = log;
  const ending = endingOf(ctx, log, budget * ENDING_SHARE);
  const beginning = firstGrave(log).filter(
    (entry) => !ending.has(entry) && ctx.countTokens(whole(entry)) < (budget * BEGINNING_SHARE) / MOST_FIRST_FAILURES,
  );
  const above = new Set([...beginning, ...ending.keys()]);
  const opening = [
    `A log of ${entries.length} entries (${spanOf(entries)}). Like entries are counted together, and <…> shows the part that varies.`,
    ...(beginning.length > 0 ? [["The first grave entries:", ...beginning.map(whole)].join("\n")] : []),
    ...(ending.size > 0 ? [["How it ends:", ...ending.values()].join("\n")] : []),
  ];
  const lines = new Map<Pattern, string>();
  for (const pattern of patterns)
    if (pattern.entries.length === 1 && above.has(pattern.entries[0] as Entry))
      lines.set(pattern, `(line ${pattern.entries[0]?.line}, above)`);
  let [left, skipped] = [budget - ctx.countTokens([...opening, ...lines.values()].join("\n")) - 2 * CLOSING_TOKENS, 0];
  for (const pattern of await byWorth(patterns, prompt, ctx.signal)) {
    if (lines.has(pattern)) continue;
    const line = describe(pattern, await talliesOf(pattern, ctx.signal), MOST_VALUES);
    const tokens = ctx.countTokens(line) + 1;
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
  const text = [...opening, ...sections].join("\n\n");
  const isWhole = lines.size === patterns.length && patterns.every((pattern) => isFullyShown(pattern, text));
  return { text, shown: lines.size, isWhole };
}
