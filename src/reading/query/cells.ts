// Numbers and dates as people and spreadsheets write them. A column's first rows decide how all of it is read.
import type { Cell } from "./rows.ts";

export interface CellReader {
  kind: "number" | "date" | "text";
  /** Gives undefined for a cell that is not of the column's kind. */
  read(cell: string): Cell | undefined;
  /** What had to be assumed. */
  assumption?: string;
}

const LEAST_SHARE = 0.8;
const NOTHING = /^(|-|–|n\/?a|#n\/a|null|none|nan)$/i;
/** More digits than these make a code, which a number would change. */
const PLAIN = /^-?\d{1,15}(\.\d+)?(e[+-]?\d+)?$/i;
const DRESS = /\p{Sc}|\b(USD|EUR|GBP|CHF)\b|%$|[\s'’]/gu;
const WITH_POINT = /^-?((0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?|\.\d+)(e[+-]?\d+)?$/i;
const WITH_COMMA = /^-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i;
const DAY = /^(\d\d?)([./-])(\d\d?)\2(\d{4})\b(.*)$/;

/** Without its currency and spaces, and with an accountant's minus made plain. */
const undressed = (cell: string): string =>
  cell
    .normalize("NFKC")
    .replace(DRESS, "")
    .replace(/^\((.*)\)$|^(.*)-$/, "-$1$2")
    .replace(/^−/, "-")
    .replace(/^\+/, "");

function numbers(name: string, cells: string[], delimiter: string): CellReader | undefined {
  const bare = cells.map(undressed);
  const [points, commas] = [WITH_POINT, WITH_COMMA].map((form) => bare.filter((cell) => form.test(cell)).length) as [
    number,
    number,
  ];
  if (Math.max(points, commas) < cells.length * LEAST_SHARE || bare.some((cell) => /^0\d+$/.test(cell)))
    return undefined;
  const hasComma = commas > points || (commas === points && delimiter === ";");
  const form = hasComma ? WITH_COMMA : WITH_POINT;
  function read(cell: string): number | undefined {
    if (hasComma ? /^\d{1,15}$/.test(cell) : PLAIN.test(cell)) return Number(cell);
    const digits = undressed(cell);
    if (!form.test(digits)) return undefined;
    return Number(hasComma ? digits.replaceAll(".", "").replace(",", ".") : digits.replaceAll(",", ""));
  }
  const unsure = commas === points && cells.find((cell) => (delimiter === "," ? /,/ : /[.,]/).test(cell));
  return {
    kind: "number",
    read,
    assumption: unsure
      ? `In ${name}, ${unsure} is read as ${read(unsure)}. Write it with no thousands mark if that is wrong.`
      : undefined,
  };
}

/** A day such as 31 Jan 2026, or January 31, 2026. */
function inWords(cell: string): string | undefined {
  const time = /^(\d\d?[ -][a-z]{3,9}|[a-z]{3,9}\.? \d\d?),?[ -]\d{4}$/i.test(cell) ? Date.parse(`${cell} UTC`) : NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

function dates(name: string, cells: string[]): CellReader | undefined {
  const days = cells.map((cell) => DAY.exec(cell)).filter((day) => day !== null);
  if (cells.every((cell) => /^\d{4}[/.]\d\d[/.]\d\d\b/.test(cell)))
    return { kind: "date", read: (cell) => cell.replace(/^(\d{4})[/.](\d\d)[/.]/, "$1-$2-") };
  if (cells.every((cell) => inWords(cell))) return { kind: "date", read: inWords };
  if (days.length < cells.length * LEAST_SHARE) return undefined;
  const isMonthFirst = days.some((day) => Number(day[3]) > 12);
  const isSure = isMonthFirst || days.some((day) => Number(day[1]) > 12 || day[2] === ".");
  function read(cell: string): string | undefined {
    const [, first = "", , second = "", year, rest] = DAY.exec(cell) ?? [];
    const [month, day] = (isMonthFirst ? [first, second] : [second, first]).map((part) => part.padStart(2, "0"));
    return year && Number(month) <= 12 ? `${year}-${month}-${day}${rest}` : undefined;
  }
  const example = days[0]?.[0] ?? "";
  return {
    kind: "date",
    read,
    assumption: isSure
      ? undefined
      : `In ${name}, ${example} is read as ${read(example)}. Write dates year first if that is wrong.`,
  };
}

export const isNothing = (cell: string): boolean => cell.length <= 4 && NOTHING.test(cell);

export function readerFor(name: string, sample: string[], delimiter: string): CellReader {
  const cells = sample.filter((cell) => !isNothing(cell));
  const typed = cells.length > 0 && (numbers(name, cells, delimiter) ?? dates(name, cells));
  return typed || { kind: "text", read: (cell) => cell };
}
