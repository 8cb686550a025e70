// How formatted text is written as plain text, the same for each kind of document.

/** The formatting that changes what a text means. */
export interface Look {
  position?: "raised" | "lowered";
  isStruck?: boolean;
}

export interface Run extends Look {
  text: string;
}

/** A paragraph or a table. The items of a list stand on adjacent lines. */
export interface Block {
  text: string;
  isItem?: boolean;
}

const PLAIN = "0123456789+-−=()n ";
const SHIFTED = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ ", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ " };
const WIDEST_SPAN = 64;
const DEEPEST_LEVEL = 9;

export function shifted(text: string, position: Look["position"]): string {
  // An ordinal's ending and a sign mean the same on the line.
  if (!position || /^\s*(st|nd|rd|th|[^\p{L}\p{N}+−-]*)\s*$/u.test(text)) return text;
  const characters = [...text].map((character) => SHIFTED[position][PLAIN.indexOf(character)]);
  return characters.includes(undefined)
    ? `${position === "raised" ? "^" : "_"}(${text.trim().replace(/^\(([^()]*)\)$/, "$1")})`
    : characters.join("");
}

export function textOfRuns(runs: Run[]): string {
  const joined: Run[] = [];
  for (const run of runs.filter(({ text }) => text)) {
    const last = joined.at(-1);
    if (last && last.position === run.position && !last.isStruck === !run.isStruck) last.text += run.text;
    else joined.push({ ...run });
  }
  return joined
    .map(({ text, position, isStruck }) =>
      isStruck && text.trim() ? `~~${shifted(text, position)}~~` : shifted(text, position),
    )
    .join("");
}

/** What follows the text of a link. */
export const addressAfter = (text: string, address = ""): string =>
  /^\w+:/.test(address) && text.trim() && !text.includes(address.replace(/^mailto:|\/$/g, "")) ? ` [${address}]` : "";

export interface Outline {
  /** The level of a heading, from 1. */
  heading?: number;
  /** The number or bullet of an item. */
  label?: string;
  depth?: number;
}

/** Gives nothing for a paragraph that shows nothing. */
export function paragraphOf(content: string, { heading, label = "", depth = 0 }: Outline = {}): Block[] {
  if (!content.trim() && (!label || label === "-")) return [];
  const text = `${label} ${content.trim()}`.trim();
  if (heading) return [{ text: `${"#".repeat(levelOf(heading))} ${text}` }];
  return [label ? { text: "  ".repeat(levelOf(depth)) + text, isItem: true } : { text }];
}

export const levelOf = (given: string | number = 0): number =>
  Math.max(0, Math.min(Math.trunc(Number(given)) || 0, DEEPEST_LEVEL));

export const textOfBlocks = (blocks: Block[]): string =>
  blocks
    .map(({ text, isItem }, at) => (at === 0 ? "" : isItem && blocks[at - 1]?.isItem ? "\n" : "\n\n") + text)
    .join("");

export const onOneLine = (blocks: Block[]): string => textOfBlocks(blocks).replace(/\s+/g, " ").trim();

/** The cells that a wide one covers, or that a row starts without. */
export const emptyCells = (count: number): string[] =>
  Array(Math.max(0, Math.min(Math.trunc(count) || 0, WIDEST_SPAN))).fill("");

/** A bar stands before each cell, so that an empty one moves no other. */
export function tableOf(rows: string[][]): Block[] {
  const lines = rows
    .filter((cells) => cells.some(Boolean))
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`);
  return lines.length > 0 ? [{ text: lines.join("\n") }] : [];
}

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LARGEST_IN_LETTERS = 3999;

function inRoman(number: number): string {
  const [letters, value] = ROMAN.find(([, value]) => value <= number) ?? [];
  return value ? letters + inRoman(number - value) : "";
}

/** `first` is how the count starts: `a`, `A`, `i`, `I` or `01`. Any other way to count gives digits. */
export function numeral(number: number, first = "1"): string {
  if (first === "01") return String(number).padStart(2, "0");
  if (!/^[ai]$/i.test(first) || !(number >= 1 && number <= LARGEST_IN_LETTERS)) return String(number);
  const letters = /i/i.test(first)
    ? inRoman(number)
    : String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  return first === first.toLowerCase() ? letters : letters.toUpperCase();
}
