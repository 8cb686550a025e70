// A day or a time as people and programs write it.
import { to24Hours } from "../clock-times.ts";

/** Which of `01/02/2026`'s first two numbers is the day. */
export type DayOrder = "dayFirst" | "monthFirst";

export interface Moment {
  /** As `2026-01-31 09:05:00`, or either half of that, under each order in which it can be read. */
  iso: Partial<Record<DayOrder, string>>;
  /** Minutes ahead of UTC, where it says so. */
  offset?: number;
}

/** Stands for a year that is not written. It is a leap year. */
export const NO_YEAR = "0000";
/** The same, past a New Year. */
export const NEXT_YEAR = "0004";
const FEWEST_MISSING_MONTHS = 2;

/** Of times with no year that run over a New Year: the last month that counts to the later year. Otherwise 0. */
export function lastMonthOfNextYear(present: Set<number>): number {
  const months = [...present].sort((a, b) => a - b);
  const gaps = months.slice(1).map((month, at) => month - (months[at] as number));
  const widest = Math.max(0, ...gaps);
  if (!present.has(1) || !present.has(12) || widest <= FEWEST_MISSING_MONTHS) return 0;
  return (months[gaps.indexOf(widest)] as number) + (widest >> 1);
}

const LONGEST_CELL = 60;
/** A year of two digits from here up is in the last century, as in POSIX. */
const FIRST_OLD_YEAR = 69;
const LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru"];
const CLOCK =
  /(?:^|[T ,:_@-] ?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)?(?: ?(Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?| [A-Z]{1,3}T)(?: (\d{4}))?$/i;
const YEAR_FIRST = /^(\d{4})(?:([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?|年(\d\d?)月(\d\d?)日)$/;
/** With points, a short year needs a padded day and month, or `1.2.10` would be a date. */
const YEAR_LAST = /^(\d\d?)([-/]|\.(?=\d\d\.| ?\d\d?\. ?\d{4})) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const IN_WORDS =
  /^(?:\p{L}{2,10}\.?,? )??(?:(\d\d?)(?:st|nd|rd|th|er|\.)?[-/ ](?:de )?)?(\p{L}{3,12})\.?(?: (\d\d?)(?:st|nd|rd|th)?)?(?:,?[-/ ](?:de )?(\d{4}|\d\d))?$/u;

let monthNames: Map<string, number> | undefined;
const ENGLISH_MONTH =
  /^(?:(jan)(?:uary)?|(feb)(?:ruary)?|(mar)(?:ch)?|(apr)(?:il)?|(may)|(jun)e?|(jul)y?|(aug)(?:ust)?|(sep)(?:t|tember)?|(oct)(?:ober)?|(nov)(?:ember)?|(dec)(?:ember)?)$/;

function monthNamed(word: string): number | undefined {
  const name = word.toLowerCase();
  const english = ENGLISH_MONTH.exec(name)?.findLastIndex(Boolean);
  if (english) return english;
  monthNames ??= new Map(
    LANGUAGES.flatMap((language) =>
      (["long", "short"] as const).flatMap((month) => {
        const format = new Intl.DateTimeFormat(language, { day: "numeric", month, timeZone: "UTC" });
        return Array.from({ length: 12 }, (_, at): [string, number] => {
          const part = format.formatToParts(Date.UTC(2000, at)).find(({ type }) => type === "month");
          return [part?.value.toLowerCase().replace(".", "") ?? "", at + 1];
        });
      }),
    ),
  );
  return monthNames.get(name);
}

const padded = (number: string | number): string => String(number).padStart(2, "0");

function dayFrom(given = NO_YEAR, month: string | number = 0, day: string | number = 1): string | undefined {
  const year = given.length === 2 ? `${Number(given) < FIRST_OLD_YEAR ? 20 : 19}${given}` : given;
  const isReal =
    Number(month) >= 1 &&
    Number(month) <= 12 &&
    Number(day) >= 1 &&
    (Number(day) <= 28 || Number(day) <= new Date(Date.UTC(Number(year) || 2000, Number(month), 0)).getUTCDate());
  return isReal ? `${year}-${padded(month)}-${padded(day)}` : undefined;
}

function readDay(text: string, laterYear?: string): Moment["iso"] {
  const either = (day?: string): Moment["iso"] => ({ dayFirst: day, monthFirst: day });
  const iso = YEAR_FIRST.exec(text);
  if (iso) return either(dayFrom(iso[1], iso[3] ?? iso[5], iso[4] ?? iso[6]));
  const [, first, mark, second, lastYear] = YEAR_LAST.exec(text) ?? [];
  if (mark)
    return {
      dayFirst: dayFrom(lastYear, second, first),
      monthFirst: mark === "." ? undefined : dayFrom(lastYear, first, second),
    };
  const [, before, name, after, year = laterYear] = IN_WORDS.exec(text) ?? [];
  if (!name || !(before || after || year?.length === 4)) return {};
  return either(
    before && after ? dayFrom(after, monthNamed(name), before) : dayFrom(year, monthNamed(name), before ?? after),
  );
}

export function readMoment(cell: string): Moment | undefined {
  if (cell.length > LONGEST_CELL || cell.length < 3) return undefined;
  const text = cell.replace(/\s+/g, " ");
  const clock = CLOCK.exec(text);
  const [, hour, minute = "00", second = "00", fraction, half, zone, sign, zoneHours, zoneMinutes = 0, year] =
    clock ?? [];
  const hours = half ? to24Hours(Number(hour), half) : Number(hour);
  if (clock && (hours > 23 || Number(minute) > 59 || Number(second) > 60)) return undefined;
  const time = clock ? `${padded(hours)}:${minute}:${second}${fraction ? `.${fraction}` : ""}` : "";
  if (clock?.index === 0) return { iso: { dayFirst: time, monthFirst: time } };
  const days = readDay(text.slice(0, clock?.index).replace(/,$| at$/, ""), year);
  if (!days.dayFirst && !days.monthFirst) return undefined;
  const at = (day?: string): string | undefined => (day && time ? `${day} ${time}` : day);
  const offset = sign ? Number(`${sign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) : zone ? 0 : undefined;
  return { iso: { dayFirst: at(days.dayFirst), monthFirst: at(days.monthFirst) }, offset };
}

export function inUtc(iso: string, offset: number): string {
  const time = Date.parse(`${iso.slice(0, 19).replace(" ", "T")}Z`) - offset * 60_000;
  return Number.isNaN(time) ? iso : new Date(time).toISOString().slice(0, 19).replace("T", " ") + iso.slice(19);
}

/** The unit of a column of durations. */
export const HOURS = "hours";

/** `37:30` or `7:30:15 h`, in hours. A time of day has that form too. */
export function readDuration(cell: string): number | undefined {
  const [, sign, hours, minutes, seconds = 0] =
    /^(-?)(\d{1,7}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?h)?$/.exec(cell) ?? [];
  return hours === undefined
    ? undefined
    : (Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))) / 3600;
}

export function writeDuration(hours: number): string {
  const seconds = Math.round(Math.abs(hours) * 3600);
  const rest = seconds % 60 > 0 ? `:${padded(seconds % 60)}` : "";
  return `${hours < 0 ? "-" : ""}${Math.floor(seconds / 3600)}:${padded(Math.floor(seconds / 60) % 60)}${rest}`;
}
