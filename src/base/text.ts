import { closest, distance } from "fastest-levenshtein";
import { once } from "./once.ts";

const HIDDEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

const spelledOut = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out control characters, so that the text cannot drive a terminal or reorder what it shows. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, spelledOut);
}

/** A value as one line of JSON that is safe to print and to split. JSON itself leaves C1, bidi and Unicode's line breaks as they are. */
export const jsonLine = (value: unknown): string =>
  `${visible(JSON.stringify(value)).replace(/[\u2028\u2029]/g, spelledOut)}\n`;

/** At most `length` characters, with a mark at the cut. `tail` of them are from the text's end. */
export function shorten(text: string, length: number, tail = 0): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - tail - 1)}…${text.slice(text.length - tail)}`.toWellFormed();
}

export const oneLine = (text = ""): string => text.replace(/\s+/g, " ").trim();

/** The first few, with a sign that there are more. */
export const firstOf = (items: unknown[], most: number): string =>
  [...items.slice(0, most), ...(items.length > most ? ["…"] : [])].join(", ");

export function timesIn(text: string, wanted: string): number {
  let count = 0;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) count++;
  return count;
}

/** With a space between the words of an identifier in camel case. */
export const wordsApart = (text: string): string => text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");

/** An answer without blank lines around it. The first line keeps its indentation. */
export const trimAnswer = (text: string): string => text.replace(/^\s*\n/, "").trimEnd();

/** ` Did you mean X?` when one known word starts so or is near enough, else nothing. */
export function suggestion(word: string, known: string[]): string {
  if (known.length === 0) return "";
  const [longer, other] = known.filter((name) => word.length > 3 && name.startsWith(word));
  if (longer && !other) return ` Did you mean ${longer}?`;
  const nearest = closest(word, known);
  return nearest && distance(word, nearest) <= Math.max(2, word.length / 2) ? ` Did you mean ${nearest}?` : "";
}

/**
 * Arguments on one short line. Mask them first, since a secret that is cut short is no longer recognised.
 * @example summarizeArguments(ctx.mask(call.arguments)) // {"path":"notes.txt","content":"A long te…"}
 */
export function summarizeArguments(args: Record<string, unknown>): string {
  const brief = (_key: string, value: unknown): unknown => (typeof value === "string" ? shorten(value, 120) : value);
  return shorten(JSON.stringify(args, brief), 500);
}

/** A name without its case and separators. */
export const looseName = (name: string): string =>
  name.toLowerCase().replace(/(?<=[\p{L}\p{N}])[\s_./:-]+(?=\p{L})/gu, "");

/** The known word that differs only in case and separators, if there is exactly one. */
export function onlyLookalike(word: string, known: string[]): string | undefined {
  const [match, ...others] = known.filter((candidate) => looseName(candidate) === looseName(word));
  return others.length === 0 ? match : undefined;
}

export function duration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Such as "part 3 of 8, about 2 min left". `started` is a `performance.now()`, and `done` counts like pieces of work. */
export function progressText(what: string, done: number, total: number, started: number): string {
  const left = done > 0 ? `, about ${duration(((performance.now() - started) / done) * (total - done))} left` : "";
  return `${what} ${done + 1} of ${total}${left}`;
}

export const camelCase = (name: string): string =>
  name.replace(/-(\w)/g, (_dash, letter: string) => letter.toUpperCase());

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** For the start of a sentence. A product's name stays as it is. */
export const capitalized = (name: string): string => name.replace(/^the /, "The ");

/** The local day, as 2026-01-31. */
export const today = (now = new Date()): string =>
  new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** The times of several files, as far as they tell them apart: none, the day, or the minute too. One may be NaN. */
export function tellingDates(times: number[]): (string | undefined)[] {
  const minutes = times.map((time) =>
    Number.isNaN(time) ? undefined : `${today(new Date(time))} ${new Date(time).toTimeString().slice(0, 5)}`,
  );
  const days = minutes.map((minute) => minute?.slice(0, 10));
  const [ofMinutes = 0, ofDays] = [minutes, days].map((dates) => new Set(dates.filter(Boolean)).size);
  return ofMinutes < 2 ? [] : ofDays === ofMinutes ? days : minutes;
}

const segmenter = once(() => new Intl.Segmenter("en", { granularity: "word" }));

/** Lower-case words, with identifiers taken apart. It also finds the words of Chinese, which has no spaces. */
export function wordsOf(text: string): string[] {
  const spaced = wordsApart(text).toLowerCase();
  return (spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((part) => {
    if (!/[\p{sc=Han}\p{sc=Thai}]/u.test(part)) return part;
    return [...segmenter().segment(part)].map(({ segment }) => segment);
  });
}
