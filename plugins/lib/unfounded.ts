import { folded } from "#plugin-api";
import { clockTimesIn, mayBeSameTime } from "./clock-times.ts";

const NUMBER = /(?<![\p{L}\d])\d+(?:[.,]\d+)*/gu;
/** What is a name by its form in any language: a path, an address, an identifier, or two capitals' words inside a sentence. */
const NAME = /\b[a-z]\w+(?:[_./@][a-z]\w+)+|\b[a-z]{3,}\d\w*|(?<=[\p{Ll},:] )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+/gu;

/** What a number may mean, with either mark for its fraction, or as the numbers of a list or a date. */
const readingsOf = (written: string): number[] =>
  [written.replaceAll(",", ""), written.replaceAll(".", "").replace(",", ".")].map(Number);

/**
 * A time is one value: 2:30 PM is 14:30, and 5:45 PM is not 19:45, though a 5 may stand elsewhere. One that is like no
 * known time may have been given in another form, so it stays in `rest`, to be judged by its numbers.
 */
function checkTimes(answer: string, known: string): { misread: string[]; rest: string } {
  const times = clockTimesIn(answer);
  const knownTimes = times.length > 0 ? clockTimesIn(known) : [];
  const misread = new Set<string>();
  let rest = answer;
  for (const time of times) {
    const { written, index, minute } = time;
    if (!knownTimes.some((other) => mayBeSameTime(time, other))) {
      if (minute === 0 || !knownTimes.some((other) => other.minute === minute)) continue;
      misread.add(written);
    }
    rest = rest.slice(0, index) + " ".repeat(written.length) + rest.slice(index + written.length);
  }
  return { misread: [...misread], rest };
}

/** The times, numbers and names of an answer that are nowhere in `known`. Whole numbers up to `mostCounted` may be counts. */
export function unfounded(answer: string, known: string, mostCounted: number): string[] {
  const { misread, rest: text } = checkTimes(answer.replace(/^[ \t]*\d+[.)] /gm, ""), known);
  const values = (known.match(/\d+(?:[.,]\d+)*/g) ?? []).flatMap((one) => [
    ...readingsOf(one),
    ...one.split(",").map(Number),
    ...one.split(/[.,]/).map(Number),
  ]);
  const isMoney = (written: string): boolean =>
    new RegExp(`\\p{Sc} ?${written}\\b|\\b${written} ?\\p{Sc}`, "u").test(text);
  const isKnown = (written: string): boolean => {
    const rounding = 0.5 * 10 ** -(/[.,](\d+)$/.exec(written)?.[1]?.length ?? 0);
    return (
      (written.length > 4 && known.includes(written)) ||
      (/^\d+$/.test(written) && Number(written) <= mostCounted && !isMoney(written)) ||
      readingsOf(written).some((number) => values.some((value) => Math.abs(value - number) <= rounding))
    );
  };
  const plain = folded(known);
  const has = (word: string): boolean => plain.includes(folded(word));
  // One slash between plain words is as often "per" or "or" as it is a path.
  const isKnownName = (name: string): boolean => name.split(/^[a-z]+\/[a-z]+$/.test(name) ? "/" : " ").some(has);
  const distinct = (pattern: RegExp): string[] => [...new Set(text.match(pattern))];
  return [
    ...misread,
    ...distinct(NUMBER).filter((number) => !isKnown(number)),
    ...distinct(NAME).filter((name) => !isKnownName(name)),
  ];
}
