// BM25 in one pass over the text. A run asks once or twice, so an index would cost more to build than it saves, and
// FTS5's tokenizers neither divide Chinese nor find a word inside a German compound.
import { breathe } from "./abort.ts";

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
const SHORTEST_STEM = 4;
const LONGEST_STEM = 7;
/** A stem this long is unlikely to be inside another word by chance. */
const SHORTEST_INNER = 6;
const MOST_TERMS = 200;

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const WORDS = new RegExp(String.raw`(${UNSPACED}+)|(?:(?!${UNSPACED})[\p{L}\p{N}])+`, "gu");

interface Term {
  text: string;
  /** Which of its ends must be a word's. */
  edges: "both" | "start" | "none";
  weight: number;
}

/** Without case or accents, so that what is typed meets what is written. */
export function folded(text: string): string {
  const lower = text.toLowerCase();
  return /[\u00c0-\u024f\u0370-\u03ff\ufb00-\ufb06\uff01-\uff5e]|[\u0300-\u036f]/.test(lower)
    ? lower
        .normalize("NFKD")
        .replace(/[\u0300-\u036f]/g, "")
        .replaceAll("ß", "ss")
    : lower;
}

/** Each word and its stem, which is just its start. A script with no spaces gives its characters, and their pairs. */
function termsOf(query: string): Term[] {
  const terms = [...folded(query).matchAll(WORDS)].flatMap(([word, unspaced]): Term[] => {
    const letters = [...word];
    if (unspaced)
      return letters.flatMap((letter, at): Term[] => [
        { text: letter, edges: "none", weight: 0.4 },
        ...(at > 0 ? [{ text: letters[at - 1] + letter, edges: "none" as const, weight: 1 }] : []),
      ]);
    if (letters.length < SHORTEST_STEM || /\d/.test(word)) return [{ text: word, edges: "both", weight: 1 }];
    const stem = letters.slice(0, Math.min(LONGEST_STEM, Math.max(SHORTEST_STEM, letters.length - 3))).join("");
    return [
      { text: word, edges: "both", weight: 0.4 },
      { text: stem, edges: stem.length < SHORTEST_INNER ? "start" : "none", weight: 0.8 },
    ];
  });
  return [...new Map(terms.map((term) => [`${term.edges} ${term.text}`, term])).values()].slice(0, MOST_TERMS);
}

function isInWord(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || (code >= 0xdf && code < 0xe00);
}

function occurrences(text: string, { text: wanted, edges }: Term): number {
  let count = 0;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length))
    if (edges === "none" || !(isInWord(text, at - 1) || (edges === "both" && isInWord(text, at + wanted.length))))
      count++;
  return count;
}

export interface Ranked<Item> {
  item: Item;
  score: number;
}

/** Every item, the best match first. Those with no word of the query score 0, and keep their order. */
export async function rank<Item>(
  items: Item[],
  textOf: (item: Item) => string,
  query: string,
  signal: AbortSignal,
): Promise<Ranked<Item>[]> {
  const terms = termsOf(query);
  const counts = terms.map(() => new Uint8Array(items.length));
  const lengths = new Uint32Array(items.length);
  for (const [index, item] of items.entries()) {
    if (index % 256 === 0) await breathe(signal);
    const text = folded(textOf(item));
    lengths[index] = text.length;
    for (const [at, term] of terms.entries())
      (counts[at] as Uint8Array)[index] = Math.min(255, occurrences(text, term));
  }
  const meanLength = lengths.reduce((sum, length) => sum + length, 0) / items.length || 1;
  const weights = terms.map(({ weight }, at) => {
    const holders = (counts[at] as Uint8Array).reduce((sum, count) => sum + Math.sign(count), 0);
    return weight * Math.log(1 + (items.length - holders + 0.5) / (holders + 0.5));
  });
  const ranked = items.map((item, index) => {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (lengths[index] ?? 0)) / meanLength);
    const score = weights.reduce((sum, weight, at) => {
      const count = counts[at]?.[index] ?? 0;
      return sum + (weight * count) / (count + damping);
    }, 0);
    return { item, score };
  });
  return ranked.sort((a, b) => b.score - a.score);
}
