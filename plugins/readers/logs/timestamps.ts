// The time that a line of a log is stamped with.

const LONGEST_STAMPED_START = 300;
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?`;
const EPOCH = /^1\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d+)?$/;
const WRITTEN = new RegExp(
  [
    String.raw`\d{4}[-/]\d\d[-/]\d\d[T -]\d\d[:.]\d\d[:.]\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d\b| UTC)?`,
    String.raw`\d\d[-/ ][A-Z][a-z]{2}[-/ ]\d{4}[: ]${CLOCK}(?: [+-]\d{4})?`,
    String.raw`(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d?(?:, \d{4})? \d?${CLOCK.slice(2)}(?: [AP]M| (?:19|20)\d\d(?=[\]\s]))?`,
    String.raw`^\d{8}-\d\d?:\d\d?:\d\d?:\d{1,3}|^\d{6} \d{6}\b|^\[ *\d+\.\d{6}\]`,
    String.raw`(?<![\d_])(?:\d[\d/.-]{3,9} \d?|\d)${CLOCK.slice(2)}(?: [AP]M)?(?!:)`,
  ].join("|"),
);
const COUNTED = /(?<![\w.-])1\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d+)?\b/;

/** As it is written. A count of seconds may be an id, so it is taken only where nothing else is there. */
export function timeIn(line: string): string | undefined {
  const start = line.slice(0, LONGEST_STAMPED_START);
  return (WRITTEN.exec(start) ?? COUNTED.exec(start))?.[0];
}

/** A log's own days tell whether 17/06/09 has the year first. Where it has only one, Spark's layout suggests that. */
export function yearFirstIn(text: string): "known" | "assumed" | undefined {
  const days = [...new Set(text.match(/(?<![\d/])\d\d\/\d\d\/\d\d(?= \d\d?:)/g))];
  if (!days.every((day) => /\/(0[1-9]|1[0-2])\/(0[1-9]|[12]\d|3[01])$/.test(day))) return undefined;
  if (days.length === 1) return /^\d\d\/\S{5} \S{8} [A-Z]{4,5} [\w.$]+: /m.test(text) ? "assumed" : undefined;
  const distinct = (start: number): number => new Set(days.map((day) => day.slice(start, start + 2))).size;
  const isInOrder = days.join() === days.toSorted().join();
  return distinct(6) > distinct(0) || (distinct(6) > 1 && isInOrder) ? "known" : undefined;
}

/** A stamp in a form that a table's cell may have. A time since the start is none. */
export function asMoment(stamp: string, isYearFirst: () => boolean): string {
  if (EPOCH.test(stamp))
    return new Date(Number(stamp.replace(".", "").padEnd(13, "0").slice(0, 13)))
      .toISOString()
      .slice(0, -1)
      .replace("T", " ");
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:|^[A-Z]/.test(stamp)) return stamp;
  return stamp
    .replace(/^\[.*/, "")
    .replace(/^(\d{4}-\d\d-\d\d)[T -](\d\d)\.(\d\d)\./, "$1 $2:$3:")
    .replace(/^(\d\d)(\d\d)(\d\d) (\d\d)(\d\d)(\d\d)$/, "20$1-$2-$3 $4:$5:$6")
    .replace(
      /^(\d{4})(\d\d)(\d\d)-(\d+):(\d+):(\d+):(\d+)$/,
      (_all, year, month, day, ...clock: string[]) =>
        `${year}-${month}-${day} ${clock
          .slice(0, 3)
          .map((part) => part.padStart(2, "0"))
          .join(":")}.${clock[3]?.padStart(3, "0")}`,
    )
    .replace(/^\d\d\/\d\d\/\d\d /, (day) => (isYearFirst() ? `20${day.replaceAll("/", "-")}` : day))
    .replace(
      /^(0\d|1[0-2])[-.]?(\d\d) /,
      (_all, month, day) => `${"JanFebMarAprMayJunJulAugSepOctNovDec".substr(month * 3 - 3, 3)} ${day} `,
    );
}
