// What form a text has, by a sample of it. These run on every input, so they load no parser.
import type { Attachment } from "../core/messages.ts";
import { tableHeader } from "./pieces.ts";

const SAMPLE_CHARACTERS = 40_000;
const SAMPLES = 8;
const FEWEST_LOG_LINES = 10;
const MOST_TITLE_LINES = 6;
const LONGEST_STAMPED_START = 300;
const ROUTINE_SHARE = 0.6;
const PROSE_WORDS = 8;

const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?`;
const TIME = new RegExp(
  [
    String.raw`\d{4}[-/]\d\d[-/]\d\d[T _-]\d\d[:.]\d\d[:.]\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d\b| UTC)?`,
    String.raw`\d\d[/ ][A-Z][a-z]{2}[/ ]\d{4}[: ]${CLOCK}(?: [+-]\d{4})?`,
    String.raw`(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d? ${CLOCK}(?: \d{4}\b)?`,
    String.raw`(?:\d[\d/.-]{3,9} )?${CLOCK}`,
    String.raw`^\[ *\d+\.\d{6}\]`,
    String.raw`\b1\d{9}(?:\d{3}|\.\d+)?\b`,
  ].join("|"),
);

/** The time that a line of a log is stamped with, as it is written. */
export const timeIn = (line: string): string | undefined => TIME.exec(line.slice(0, LONGEST_STAMPED_START))?.[0];

/** Whole lines from all through the text, since a log's start is unlike the rest of it. */
function sampleOf(text: string): string[] {
  const size = SAMPLE_CHARACTERS / SAMPLES;
  const starts = Array.from({ length: SAMPLES }, (_, at) => Math.floor((text.length * at) / SAMPLES));
  const lines =
    text.length <= SAMPLE_CHARACTERS
      ? text.split("\n")
      : starts.flatMap((start) =>
          text
            .slice(start, start + size)
            .split("\n")
            .slice(1, -1),
        );
  return lines.filter((line) => line.trim());
}

/** The share of the lines that have a time. Indented ones belong to another. */
export function stampedShare(text: string): number {
  const lines = sampleOf(text).filter((line) => !/^\s/.test(line));
  return lines.filter(timeIn).length / (lines.length || 1);
}

/** A log has a time on most lines, or else most lines come again once the numbers and paths are out. */
export function isLog({ name, text }: Attachment): boolean {
  const lines = sampleOf(text);
  if (lines.length < FEWEST_LOG_LINES) return false;
  if (/\.log(\.\d+)?$/i.test(name)) return true;
  const shapes = [...Map.groupBy(lines, (line) => line.replace(/\S*[\d/]\S*/g, "").trim()).values()];
  const routine = shapes.flatMap((alike) => (alike.length > 1 ? alike : alike.filter(timeIn)));
  return (
    stampedShare(text) > 0.5 ||
    (routine.length > lines.length * ROUTINE_SHARE && lines.filter((line) => /\d/.test(line)).length > lines.length / 2)
  );
}

export type TableForm = { kind: "json" | "jsonl" } | { kind: "csv"; titleLines: number };

export function tableForm({ name, text }: Attachment): TableForm | undefined {
  const start = text.slice(0, SAMPLE_CHARACTERS).trimStart();
  if (/^\[\s*\{\s*"/.test(start)) return { kind: "json" };
  if (/^\{\s*".*\}\s*\n\s*\{\s*"/.test(start)) return { kind: "jsonl" };
  const lines = `${text.slice(0, SAMPLE_CHARACTERS)}\n`.split("\n");
  for (let titleLines = 0; titleLines <= MOST_TITLE_LINES; titleLines++) {
    const [header = "", ...rows] = lines.slice(titleLines);
    const cells = header.split(/[,;\t|]/);
    const isNamed = cells.filter((cell) => cell.trim()).length * 2 > cells.length;
    const rest = [header, ...rows.filter((row) => /[^\s,;|]/.test(row)), ""].join("\n");
    if (isNamed && !timeIn(header) && tableHeader({ name: "", text: rest })) return { kind: "csv", titleLines };
  }
  return /\.[ct]sv$/i.test(name) ? { kind: "csv", titleLines: 0 } : undefined;
}

/** Whether most rows have a cell that must be read, and cannot be counted. */
export function hasProse({ text }: Attachment): boolean {
  const lines = sampleOf(text).slice(1);
  const prose = new RegExp(String.raw`(?:\p{L}[\p{L}'’-]*[.,!]? ){${PROSE_WORDS - 1}}\p{L}|\p{sc=Han}{16}`, "u");
  return lines.filter((line) => prose.test(line)).length > lines.length / 3;
}

/** JSON lines with a level and a message. */
export const isStructuredLog = ({ text }: Attachment): boolean =>
  [/"(level|severity|priority|lvl)" ?:/i, /"(msg|message|event)" ?:/i].every((key) => key.test(text.slice(0, 2000))) &&
  text.trimStart().startsWith("{");
