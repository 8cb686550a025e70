// Times of day in a text, on the 12-hour clock or the 24-hour one.

export interface ClockTime {
  /** Without its seconds, and without AM or PM. */
  written: string;
  index: number;
  /** From 0 to 23. There are two if it may be morning or evening. */
  hours: number[];
  minute: number;
}

const CLOCK = /(?<!\d[:.]?)([01]?\d|2[0-3])(?::([0-5]\d))?(?!\d)(?=(?::\d\d)?\s?([ap])\.?m\b|)/gi;

/** `half` is the A of AM or the P of PM. */
export const to24Hours = (hour: number, half: string): number => (hour % 12) + (/p/i.test(half) ? 12 : 0);

function hoursOf(digits: string, half?: string): number[] {
  const hour = Number(digits);
  if (hour > 12) return [hour];
  if (half) return [to24Hours(hour, half)];
  return digits.startsWith("0") ? [hour] : [hour % 12, (hour % 12) + 12];
}

export const clockTimesIn = (text: string): ClockTime[] =>
  [...text.matchAll(CLOCK)].flatMap(({ 0: written, 1: hour = "", 2: minute, 3: half, index }) =>
    minute || half ? { written, index, hours: hoursOf(hour, half), minute: Number(minute ?? 0) } : [],
  );

export const mayBeSameTime = (one: ClockTime, other: ClockTime): boolean =>
  one.minute === other.minute && one.hours.some((hour) => other.hours.includes(hour));
