import type { Options } from "csv-parse";
import { parse } from "csv-parse/sync";
import { AgentError } from "../base/errors.ts";
import { onlyLookalike } from "../base/text.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLED_ROWS = 20;

interface Candidate {
  delimiter: string;
  header: string[];
  rows: string[][];
}

/** As lenient as a spreadsheet. Trimming would swallow a tab that divides two cells. */
export const optionsFor = (delimiter: string): Options => ({
  delimiter,
  relax_quotes: true,
  relax_column_count: true,
  ltrim: delimiter !== "\t",
  record_delimiter: "\n",
});

function readAs(sample: string, delimiter: string): Candidate {
  const lenient = { skip_records_with_error: true, skip_empty_lines: true, to: SAMPLED_ROWS };
  const [header = [], ...rows] = parse(sample, { ...optionsFor(delimiter), ...lenient });
  return { delimiter, header, rows };
}

/** Each is a reason to prefer a delimiter, the strongest first. */
const signsFor = (wanted: string[]): ((candidate: Candidate) => boolean)[] => [
  ({ header }) => header.length > 1,
  ({ header }) => header.every((name) => !name.includes('"') || /^"[^"]*"\s+$/.test(name)),
  ({ header }) => wanted.every((field) => header.some((name) => onlyLookalike(name.trim(), [field]))),
  ({ header, rows }) => rows[0]?.length === header.length,
  ({ header, rows }) => rows.every(({ length }) => length === header.length),
  ({ delimiter }) => delimiter === "\t",
];

/**
 * The delimiter, from whole lines that start with the header. Gives nothing while more lines may tell. The library's
 * own guess goes by how often a character comes, which takes the decimal commas of `Apple;1,50` for delimiters.
 */
export function findDelimiter(sample: string, wanted: string[], isAll: boolean): string | undefined {
  let candidates = DELIMITERS.map((delimiter) => readAs(sample, delimiter));
  if (!isAll && candidates.some(({ rows }) => rows.length === 0)) return undefined;
  if (candidates.every(({ header }) => header.length <= 1)) return ",";
  const [headerLine = ""] = sample.split("\n", 1);
  // The comma of "Price, EUR" is punctuation.
  const isUnspaced = ({ delimiter }: Candidate): boolean => !headerLine.includes(`${delimiter} `);
  for (const sign of [...signsFor(wanted), isUnspaced]) if (candidates.some(sign)) candidates = candidates.filter(sign);
  const [best, rival] = candidates.map(({ delimiter }) => delimiter);
  if (!rival) return best;
  const advice = `Say which in a first line of its own, such as: sep=${rival}`;
  throw new AgentError("input", `The columns of the CSV could be divided by "${best}" or by "${rival}". ${advice}`);
}
