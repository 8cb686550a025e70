// A result as the answer. A model may put a short one into words, but the figures stay the query's.

import type { Context } from "#plugin-api";
import { asAttachments, askFor } from "../ask.ts";
import { foldCase } from "./functions.ts";
import type { Result } from "./run.ts";

/** A model that copies out more than this is slow, and drops some. */
const MOST_WORDED_CELLS = 4;
const LONGEST_WORDED_CELL = 80;
const SENTENCE_TOKENS = 80;
const NUMBER = /(?:(?<![\p{L}\p{N}])[-−]\p{Sc}?)?\d+(?:[.,'’]\d+)*/gu;

export const asLines = ({ columns, rows }: Pick<Result, "columns" | "rows">): string =>
  [columns, ...rows].map((row) => row.map((cell) => (cell ?? "").replace(/[\t\n]+/g, " ")).join("\t")).join("\n");

/** As it is written, and without thousands marks and the zeros that pad it. */
const numbersIn = (text: string): string[] =>
  (text.match(NUMBER) ?? []).map((number) =>
    number
      .replace(/^[-−]\D?/, "-")
      .replace(/,(?=\d{3}(\D|$))/g, "")
      .replace(/(\.\d*?)0+$/, "$1")
      .replace(/\.$/, "")
      .replace(/^0+(?=\d)/, ""),
  );

/** A quotient may be rounded, to two places or more. */
function isSameFigure(said: string, own: string): boolean {
  const [places, all] = [said, own].map((number) => number.split(".")[1]?.length ?? 0) as [number, number];
  return (
    said === own ||
    (all > 6 &&
      Number(said) !== 0 &&
      Number(own).toFixed(Math.max(places, 2)) === Number(said).toFixed(Math.max(places, 2)))
  );
}

/** Whether a sentence has every cell, and no number that is neither in one nor in the question. */
export function isSupportedBy(sentence: string, cells: string[], question: string): boolean {
  const said = numbersIn(sentence);
  const known = [...cells, question].flatMap(numbersIn);
  const isSaid = (cell: string): boolean =>
    /^-?\p{Sc}?[\d.,]+ ?\S{0,5}$/u.test(cell)
      ? numbersIn(cell).every((own) => said.some((number) => isSameFigure(number, own))) &&
        sentence.includes(/\p{Sc}|%/u.exec(cell)?.[0] ?? "")
      : foldCase(sentence).includes(foldCase(cell));
  return cells.every(isSaid) && said.every((number) => known.some((own) => isSameFigure(number, own)));
}

const cellsOf = ({ rows }: Result): string[] => rows.flat().filter((cell) => cell !== null);

function plainText(result: Result): string {
  const { rows } = result;
  if (rows.length === 0) return "No row matches.";
  if (cellsOf(result).length === 0)
    return rows.length === 1 ? "The cell is empty." : `The ${rows.length} rows that match are empty there.`;
  return rows.flat().length === 1 ? String(rows[0]) : asLines(result);
}

function mayBeWorded(result: Result): boolean {
  const [{ rows }, cells] = [result, cellsOf(result)];
  // In a sentence, the figures of several rows could change places.
  const isOneLine = rows.length === 1 || rows[0]?.length === 1;
  return (
    isOneLine &&
    cells.length > 0 &&
    cells.length <= MOST_WORDED_CELLS &&
    cells.every(({ length }) => length <= LONGEST_WORDED_CELL)
  );
}

/** The model's sentence if the result bears it out, and else the result. */
export const checkedReply = (sentence: string, result: Result, question: string): string =>
  mayBeWorded(result) && isSupportedBy(sentence, cellsOf(result), question) ? sentence : plainText(result);

/** `report` is the query with its result, where that fits the context. */
export async function wordResult(ctx: Context, result: Result, question: string, report?: string): Promise<string> {
  if (!mayBeWorded(result) || !report) return plainText(result);
  const prompt = `Answer the question with this result, in one short sentence in the question's language, as {"sentence": "…"}. Copy the result's values, and do not speak of the query.\nQuestion: ${question}`;
  const input = { prompt, attachments: asAttachments(report), maxTokens: SENTENCE_TOKENS };
  // The result stands, whether or not the model can put it into words.
  const sentence = await askFor(ctx, "sentence", input).catch((error) =>
    error.code === "model_failed" ? "" : Promise.reject(error),
  );
  return checkedReply(sentence, result, question);
}
