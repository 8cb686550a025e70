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

/** A stamp in a form that a table's cell may have. A time since the start is none. */
export function asMoment(stamp: string): string {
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
    .replace(/^(\d\d)\/(\d\d)\/(\d\d) /, "20$1-$2-$3 ")
    .replace(
      /^(0\d|1[0-2])[-.]?(\d\d) /,
      (_all, month, day) => `${"JanFebMarAprMayJunJulAugSepOctNovDec".substr(month * 3 - 3, 3)} ${day} `,
    );
}
