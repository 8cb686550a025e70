// A number of a sheet as its format shows it, and as a query is to take it.
import { format, getFormatInfo, isValidFormat } from "numfmt";
import { writeDuration } from "../../lib/table/dates.ts";
import { readAmount } from "../../lib/table/numbers.ts";

export interface Cell {
  shown: string;
  /** With all its digits and its unit, or as an ISO date, where `shown` is rounded or could be read in two ways. */
  value?: string;
  isNumber?: boolean;
}

/** Takes the number as it is stored. */
export type CellFormat = (stored: string) => Cell;

/** Stands for the formats that show a date in the reader's own locale. */
export const LOCAL_DATE = "local date";
/** The days between the starts of Excel's two calendars. */
const DAYS_TO_1904 = 1462;
/** Excel's own limit. */
const LONGEST_CODE = 255;
const REMEMBERED = 4096;
const OPTIONS = { throws: false, nbsp: false };

/** A sheet stores 0.1 + 0.2 with its noise, and shows 15 digits. */
export const plainNumber = (stored: string | number): string =>
  /^-?\d+$/.test(String(stored)) ? String(stored) : String(Number(Number(stored).toPrecision(15)));

function momentOf(serial: number): string {
  if (serial >= 0 && serial < 1) return format("hh:mm:ss", serial, OPTIONS);
  return format("yyyy-mm-dd hh:mm:ss", serial, OPTIONS).replace(" 00:00:00", "");
}

/** The value of a cell that shows an amount, a percentage or a code. */
export function amountOf(number: number, shown: string, isPercent: boolean): string {
  const exact = plainNumber(isPercent ? number * 100 : number);
  const amount = readAmount(shown);
  // A phone number or a part number is its pattern.
  if (
    !amount &&
    Number.isInteger(number) &&
    /^[\d\s().+/-]+$/.test(shown) &&
    shown.replace(/\D|^[\D0]+/g, "") === exact
  )
    return shown;
  const readings = Object.values(amount?.digits ?? {}).map(Number);
  if (Number(amount?.digits["."]) === Number(exact)) return shown;
  // A unit such as the K of thousands belongs to the scaled figure only.
  const isScaled = !readings.some((reading) => Math.abs(Math.abs(reading) - Math.abs(Number(exact))) <= 0.5);
  return isPercent ? `${exact}%` : amount?.unit && !isScaled ? `${exact} ${amount.unit}` : exact;
}

function formatFor(code: string, is1904: boolean): CellFormat {
  const offset = is1904 ? DAYS_TO_1904 : 0;
  if (code === LOCAL_DATE) return (stored) => ({ shown: momentOf(Number(stored) + offset), isNumber: true });
  if (/^(general|@|)$/i.test(code) || code.length > LONGEST_CODE || !isValidFormat(code))
    return (stored) => ({ shown: plainNumber(stored), isNumber: true });
  const { type, isDate, isPercent } = getFormatInfo(code);
  const isElapsed = /\[(h+|m+|s+)\]/i.test(code);
  return (stored) => {
    const number = Number(stored);
    const serial = isDate && type !== "time" ? number + offset : number;
    const text = format(code, isElapsed ? Math.abs(number) : serial, OPTIONS)
      .replace(/\s+/g, " ")
      .trim();
    // A colour may be all that shows a number to be negative.
    const shown =
      number < 0 &&
      /[1-9]/.test(text) &&
      (isElapsed || /^[^-−–(]*$/.test(text)) &&
      (isElapsed || /\[(red|color)/i.test(code))
        ? `-${text}`
        : text;
    const isDuration = isElapsed || (type === "time" && /^m+:s/i.test(code));
    // The unit marks it as a duration even where it is under a day.
    const value = isDuration
      ? `${writeDuration(number * 24)} h`
      : isDate
        ? momentOf(serial)
        : amountOf(number, shown, isPercent);
    return { shown, value: shown ? value : "", isNumber: true };
  };
}

export function cellFormat(code: string, is1904: boolean): CellFormat {
  const [make, known] = [formatFor(code, is1904), new Map<string, Cell>()];
  return (stored) => {
    const cell = known.get(stored) ?? make(stored);
    if (known.size < REMEMBERED) known.set(stored, cell);
    return cell;
  };
}
