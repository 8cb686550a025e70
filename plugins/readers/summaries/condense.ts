// Takes out of a text what repeats and what no person would read. Every line that says something of its own stays.
import type { Attachment } from "#plugin-api";
import { isDiff } from "../../formats/diff.ts";
import { tableForm } from "../detect.ts";
import { changesOnly } from "./diff.ts";
import { linesOf, type Omission, withoutPassingTests, withoutTimes } from "./lines.ts";
import { withoutCopies, withRoutineMerged } from "./repeats.ts";

export interface Condensed {
  text: string;
  omissions: Set<Omission>;
  /** Every distinct statement is still there. */
  isWhole: boolean;
}

/** What is left of a longer text would not fit any context that a CPU can read. */
const MOST_CHARACTERS = 4_000_000;
const STATEMENTS: Omission[] = ["passing tests", "unchanged lines", "numbers that vary"];
/** These only keep more. */
const ASKS_FOR_HASHES = /\b(hash|sha|ids?\b|checksum|digest)|\b(?=[a-f]*\d)[\da-f]{7}/i;
const ASKS_FOR_TIMES =
  /\d|\b(when|dat[eu]|time|chronolog|day|week|month|year|today|yesterday|wann|woche|monat|quand|semaine|mois|cu[aá]ndo|fecha)/i;
const JSON_START = /^\s*(\{\s*["}]|\[\s*[[{"])/;

/** Gives nothing for a text whose values mean something only in their places, or that has been converted already. */
export async function condense(
  source: Attachment,
  prompt: string,
  signal: AbortSignal,
): Promise<Condensed | undefined> {
  const { text: given, kind } = source;
  const isConverted = kind && kind !== "diff" && kind !== "mail";
  if (given.length > MOST_CHARACTERS || isConverted || JSON_START.test(given) || tableForm(source)) return undefined;
  const omissions = new Set<Omission>();
  const result = (text: string): Condensed => ({
    text,
    omissions,
    isWhole: !STATEMENTS.some((one) => omissions.has(one)),
  });
  const text = Bun.stripANSI(given);
  if (isDiff(text)) return result(changesOnly(text, omissions));
  const all = withoutPassingTests(await linesOf(text, ASKS_FOR_HASHES.test(prompt), omissions, signal), omissions);
  const timed = ASKS_FOR_TIMES.test(prompt) ? all.map((line) => ({ ...line, isKept: !!line.time })) : all;
  const merged = await withRoutineMerged(withoutCopies(timed, omissions), omissions, signal);
  return result(withoutTimes(merged, omissions).join("\n"));
}

/** Ends a sentence for the user. */
export function noteOn(all: Condensed[]): string {
  const omissions = new Set(all.flatMap(({ omissions }) => [...omissions]));
  return `without ${new Intl.ListFormat("en").format(omissions.size > 0 ? omissions : ["padding"])}`;
}
