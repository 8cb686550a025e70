// Which spans of the input support an answer. Its numbers and names must be in them, and most of its rarer words.
import { folded } from "#plugin-api";
import { type Span, textOf } from "./shown.ts";

const STEM = 5;
/** What the question has said tells where to look, and proves little. */
const ASKED_WEIGHT = 0.3;
/** A word that the input has nowhere is mostly the model's own way to say it. */
const ABSENT_WEIGHT = 0.5;
const LEAST_SHARE = 0.5;
const MOST_CLAIMS = 12;
const MOST_SOURCES = 3;
const LONGEST_QUOTE = 200;
const TERM =
  /\d+(?:[.,'’]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}])+/gu;

/** A number without its marks and its padding, or the start of a word. */
const termOf = (word: string): string =>
  /^\d/.test(word)
    ? word
        .replace(/[.,]00?$|(?<=[.,]\d)0$/, "")
        .replace(/\D/g, "")
        .replace(/^0+(?=\d)/, "")
    : folded(word).slice(0, STEM);

const termsOf = (text: string): Set<string> => new Set(text.match(TERM)?.map(termOf));

/** Its numbers, and what has a capital inside the sentence. */
const factsOf = (claim: string): Set<string> =>
  new Set(
    [...claim.matchAll(TERM)].flatMap(({ 0: word }, at) =>
      /^\d/.test(word) || (at > 0 && /^\p{Lu}./u.test(word)) ? termOf(word) : [],
    ),
  );

const claimsOf = (answer: string): string[] =>
  answer
    .replace(/^\s*\d+[.)] /gm, "")
    .split(/\n|(?<=\p{L}{3}[.!?]) (?=\p{Lu})|(?<=[。！？])/u)
    .filter((claim) => claim.trim() && !claim.trimEnd().endsWith(":"))
    .slice(0, MOST_CLAIMS);

interface Candidate extends Span {
  terms: Set<string>;
  isPair?: boolean;
}

/** Each sentence, and each with the next, since a line may end in the middle of one. */
function candidatesOf(spans: Span[]): Candidate[] {
  const singles = spans.map((span) => ({ ...span, terms: termsOf(textOf(span)) }));
  const pairs = singles.flatMap((first, at) => {
    const next = singles[at + 1];
    const isNext =
      next?.document === first.document &&
      /^[ \n]*$/.test(first.document.text.slice(first.end, Math.min(next.start, first.end + 40)));
    return next && isNext && next.start - first.end < 40
      ? { ...first, end: next.end, terms: first.terms.union(next.terms), isPair: true }
      : [];
  });
  return [...singles, ...pairs];
}

/** The part of a long span in which the most weight lies, from one word to another. */
function clipped(span: Span, weightOf: (term: string) => number): Span {
  const text = textOf(span);
  if (text.length <= LONGEST_QUOTE) return span;
  const words = [...text.matchAll(TERM)].map(({ 0: word, index }) => ({
    term: termOf(word),
    start: index,
    end: index + word.length,
  }));
  const windows = words.map((first) => {
    const inside = words.filter(({ start, end }) => start >= first.start && end <= first.start + LONGEST_QUOTE);
    const weight = [...new Set(inside.map(({ term }) => term))].reduce((sum, term) => sum + weightOf(term), 0);
    return { start: first.start, end: inside.at(-1)?.end ?? first.end, weight };
  });
  const most = Math.max(...windows.map(({ weight }) => weight));
  const best = windows.filter(({ weight }) => weight > most - 1e-9);
  const { start = 0, end = LONGEST_QUOTE } = best[best.length >> 1] ?? {};
  return { document: span.document, start: span.start + start, end: span.start + end };
}

export function supportingSpans(answer: string, question: string, spans: Span[]): Span[] {
  const candidates = candidatesOf(spans);
  const holders = new Map<string, number>();
  for (const { terms, isPair } of candidates)
    for (const term of isPair ? [] : terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  const asked = termsOf(question);
  const rarity = (term: string): number =>
    Math.log(1 + (spans.length + 1) / (holders.get(term) ?? 1)) * (/^\p{sc=Latin}{1,3}$/u.test(term) ? 0.3 : 1);
  const sum = (terms: Set<string>, weightOf: (term: string) => number): number =>
    [...terms].reduce((total, term) => total + weightOf(term), 0);

  function sourcesOf(claim: string): Span[] {
    const [said, facts] = [termsOf(claim), factsOf(claim).difference(asked)];
    const news = said.difference(asked);
    const weightOf = (term: string): number =>
      rarity(term) *
      (facts.has(term)
        ? 2
        : news.has(term)
          ? holders.has(term)
            ? 1
            : ABSENT_WEIGHT
          : asked.has(term)
            ? ASKED_WEIGHT
            : 0);
    const chosen: Candidate[] = [];
    let open = said;
    while (chosen.length < MOST_SOURCES && (chosen.length === 0 || !open.isDisjointFrom(facts))) {
      const wanted = open.union(asked);
      const scores = candidates.map(({ terms, isPair }) =>
        terms.isDisjointFrom(chosen.length > 0 ? facts.intersection(open) : said)
          ? 0
          : sum(terms.intersection(wanted), weightOf) * (isPair ? 0.85 : 1),
      );
      const most = scores.reduce((a, b) => Math.max(a, b), 0);
      if (most === 0) return [];
      chosen.push(candidates[scores.indexOf(most)] as Candidate);
      open = open.difference(chosen.at(-1)?.terms ?? open);
    }
    const hasFacts = [...facts].every((term) => holders.has(term));
    const hasNews = news.size === 0 || !news.isSubsetOf(open);
    const share = 1 - sum(open, weightOf) / sum(said, weightOf);
    return hasFacts && hasNews && share >= (facts.size > 0 ? LEAST_SHARE / 2 : LEAST_SHARE)
      ? chosen.map((one) => clipped(one, weightOf))
      : [];
  }

  const overlaps = (a: Span, b: Span): boolean => a.document === b.document && a.start < b.end && b.start < a.end;
  const all = claimsOf(answer).flatMap(sourcesOf);
  return all.filter((one) => all.find((other) => overlaps(one, other)) === one).slice(0, MOST_SOURCES);
}
