import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { AnswerFormat } from "../../schema/answer-format.ts";

export interface Example {
  input: JsonObject;
  /** As the model is to write it. */
  answer: string;
}

const ANSWER_NAMES = ["answer", "label", "output"];
/** If even the rarest answer comes this often, there is hardly one that the examples lack. */
const FEWEST_OF_A_LABEL = 3;
const LONGEST_LABEL = 60;

export const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value ?? null));

const columnsOf = (rows: JsonObject[]): string[] => [...new Set(rows.flatMap(Object.keys))];

function answerColumn(rows: JsonObject[], choices?: string[]): string {
  const columns = columnsOf(rows);
  const fitting = choices && columns.findLast((name) => rows.some((row) => choices.includes(asText(row[name]))));
  const named = ANSWER_NAMES.flatMap((known) => columns.filter((name) => name.toLowerCase() === known));
  const candidates = named.filter((name) => !choices || rows.some((row) => choices.includes(asText(row[name]))));
  return candidates[0] ?? fitting ?? named[0] ?? columns.at(-1) ?? "";
}

/** The answers, where they are a few labels that each come again and again. */
export function labelsOf(rows: JsonObject[]): string[] | undefined {
  const column = answerColumn(rows);
  if (!rows.every((row) => typeof row[column] === "string")) return undefined;
  const groups = [...Map.groupBy(rows, (row) => asText(row[column]).trim())];
  const isClosed = groups.every(
    ([label, { length }]) => length >= FEWEST_OF_A_LABEL && label && label.length <= LONGEST_LABEL,
  );
  return isClosed && groups.length > 1 ? groups.map(([label]) => label) : undefined;
}

/** Divides each row into its input and its answer, which must be one that the run could give. */
export function toExamples(rows: JsonObject[], format?: AnswerFormat): Example[] {
  const columns = columnsOf(rows);
  const { properties } = format?.schema ?? {};
  const spread = isObject(properties) ? columns.filter((name) => Object.hasOwn(properties, name)) : [];
  const isSpread = spread.length > 0 && spread.length < columns.length;
  const answerColumns = isSpread ? spread : [answerColumn(rows, format?.choices)];
  if (columns.length < 2)
    throw new AgentError(
      "input",
      `An example needs an input and an answer, and these have only: ${columns.join(", ")}`,
    );

  return rows.map((row, index) => {
    const entries = Object.entries(row).filter(([, value]) => value !== "" && value !== null);
    const { given = [], wanted = [] } = Object.groupBy(entries, ([name]) =>
      answerColumns.includes(name) ? "wanted" : "given",
    );
    const fault = (what: string): AgentError => new AgentError("input", `Example ${index + 1} ${what}`);
    if (wanted.length === 0) throw fault(`has no answer in ${answerColumns.join(", ")}.`);
    const written = asText(isSpread ? Object.fromEntries(wanted) : wanted[0]?.[1]).trim();
    const read = format?.read(format.choices ? JSON.stringify(written) : written);
    if (read && "faults" in read)
      throw fault(`has the answer ${shorten(written, 80)}, which does not fit: ${read.faults.join(" ")}`);
    return { input: Object.fromEntries(given), answer: read ? JSON.stringify(read.data) : written };
  });
}
