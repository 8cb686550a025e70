export type JsonObject = Record<string, unknown>;

// TypeScript does not declare these yet.
const { rawJSON, isRawJSON } = JSON as unknown as { rawJSON(text: string): object; isRawJSON(value: unknown): boolean };

/** Deeper data would overflow the stack of whatever walks it. */
export const MAX_JSON_DEPTH = 200;
/** Only sixteen digits or a long exponent can be more than a double holds. */
export const MAY_LOSE_DIGITS = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/** A number that a double would round. It calculates as the nearest double, and prints with every digit. */
export class ExactNumber extends Number {
  constructor(readonly digits: string) {
    super(digits);
  }

  override toString(): string {
    return this.digits;
  }

  toJSON(): object {
    return rawJSON(this.digits);
  }
}

export class TooDeep extends Error {
  constructor() {
    super(`it is nested over ${MAX_JSON_DEPTH} levels deep, which is the limit.`);
  }
}

/** A list or an object. */
const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !(value instanceof ExactNumber) && !isRawJSON(value);

export const isObject = (value: unknown): value is JsonObject => isContainer(value) && !Array.isArray(value);

export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

const significantDigits = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");

/** The value of a number as JSON writes it. */
export function numberFrom(digits: string): number | ExactNumber {
  const number = Number(digits);
  const isHeld = /^-?\d+$/.test(digits)
    ? Number.isSafeInteger(number)
    : Number.isFinite(number) && significantDigits(String(number)) === significantDigits(digits);
  return isHeld ? number : new ExactNumber(digits);
}

export function requireShallow(value: unknown): void {
  let level = [value].filter(isContainer);
  for (let depth = 1; level.length > 0; depth++) {
    if (depth > MAX_JSON_DEPTH) throw new TooDeep();
    level = [...new Set(level.flatMap((container) => Object.values(container).filter(isContainer)))];
  }
}

/** The one parser. `JSON.stringify` is its writer, and gives every digit back. Throws a SyntaxError or `TooDeep`. */
export function readJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (text.length > 2 * MAX_JSON_DEPTH) requireShallow(rounded);
  if (!MAY_LOSE_DIGITS.test(text)) return rounded;
  return JSON.parse(text, (_key, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context ? numberFrom(context.source) : value,
  );
}

/** The value that the text holds, or undefined if `readJson` refuses it. */
export function parseJson(text: string): unknown {
  try {
    return readJson(text);
  } catch {
    return undefined;
  }
}

/** A copy, as it would come out at the other end of a wire. */
export const copyJson = <T>(value: T): T => readJson(JSON.stringify(value)) as T;

/** A copy with plain doubles, for code that knows no `ExactNumber`. */
export const roundJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** JSON with sorted keys, for comparing arguments: Ollama gives their keys in random order. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

export function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

/** Every string, number, boolean and null inside a value, as text. */
export function scalarsIn(value: unknown): string[] {
  return isContainer(value) ? Object.values(value).flatMap(scalarsIn) : [String(value)];
}
