// Tells a table or a log from prose, by a sample of the text.
import { type Attachment, type Context, type Input, isObject, parseJson, type Suitability } from "#plugin-api";
import { findLayout, isTable, kindOf } from "../lib/table/layout.ts";
import { openingOf } from "../lib/table/reader.ts";
import { levelOf } from "./logs/levels.ts";
import { timeIn } from "./logs/timestamps.ts";

const SAMPLE_CHARACTERS = 40_000;
const SAMPLES = 8;
const FEWEST_LOG_LINES = 10;
const FEWEST_STAMPS = 2;
const ROUTINE_SHARE = 0.6;
const NESTED_SHARE = 0.15;
const PROSE_WORDS = 8;
const LONGEST_READ_TABLE_TOKENS = 150;
const DEEPEST_LIST = 5;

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

/** For what is asked of a text several times in a run. */
export function once<Result>(work: (source: Attachment) => Result): (source: Attachment) => Result {
  const known = new WeakMap<Attachment, Result>();
  return (source) => {
    if (!known.has(source)) known.set(source, work(source));
    return known.get(source) as Result;
  };
}

/** The lists of objects in a JSON document, the longest first. */
export function listsIn(value: unknown, path = "", depth = 0): { path: string; records: unknown[] }[] {
  if (Array.isArray(value)) return value.some(isObject) ? [{ path, records: value }] : [];
  if (!isObject(value) || depth === DEEPEST_LIST) return [];
  return Object.entries(value)
    .flatMap(([key, inner]) => listsIn(inner, path ? `${path}.${key}` : key, depth + 1))
    .sort((a, b) => b.records.length - a.records.length);
}

function isMostlyLists(text: string): boolean {
  const document = parseJson(text);
  const lists = new Set<unknown>(listsIn(document).flatMap(({ records }) => (records.length > 1 ? [records] : [])));
  const rest = JSON.stringify(document ?? null, (_key, value) => (lists.has(value) ? undefined : value));
  return lists.size > 0 && rest.length < text.length / 2;
}

/** JSON lines with a level and a message. */
const isStructuredLog = (start: string): boolean =>
  start.split("\n", 3).some((line) => levelOf(line) && /"(msg|message|event|log)" ?:/i.test(line));

/** JSON as it is pasted, without a code block's fence or the comments above it. Its lines keep their numbers. */
export function bareJson(text: string): string {
  const [above = ""] = /^(?:[ \t]*(?:(?:```|#|\/\/).*)?\n)+/.exec(text.slice(0, 2000)) ?? [];
  if (!above.trim()) return text;
  const end = above.includes("```") ? text.lastIndexOf("\n```") : -1;
  return above.replace(/.+/g, "") + text.slice(above.length, end > above.length ? end : undefined);
}

/** Sentences stand around its table, as on a page of Markdown. */
const isPage = (text: string): boolean =>
  sampleOf(text).filter((line) => !/[|│┃]/.test(line) && (isProse(line) || /^#+ /.test(line))).length > 2;

export type TableForm = "csv" | "json" | "jsonl";

const formOf = once(({ text, kind }): TableForm | "log" | undefined => {
  if (kind) return kind === "sheet" ? "csv" : undefined;
  const start = bareJson(text.slice(0, SAMPLE_CHARACTERS)).trimStart();
  if (/^\[\s*\{\s*"/.test(start)) return "json";
  if (/^\{\s*".*\}\s*\n\s*\{\s*"/.test(start)) return isStructuredLog(start) ? "log" : "jsonl";
  if (/^\{\s*"/.test(start)) return /:\s*\[\s*\{/.test(start) && isMostlyLists(bareJson(text)) ? "json" : undefined;
  const layout = findLayout(Bun.stripANSI(openingOf(text)));
  if (!isTable(layout) || (layout.isFramed && isPage(text))) return undefined;
  if (layout.header) return "csv";
  // Lines of a log may have as many commas or bars each.
  const [first = []] = layout.rows;
  const isRow =
    layout.delimiter !== "|" &&
    first.some((cell) => kindOf(cell) === "number") &&
    !/:\d\d,\d{3}\b[^,]/.test(first.join());
  return isRow || stampedShare(text) <= 0.5 ? "csv" : undefined;
});

/** `isCalledOne` is for a text that the user has said to be a table, which may then have one column. */
export function tableForm(source: Attachment, isCalledOne = false): TableForm | undefined {
  const form = formOf(source);
  if (form) return form === "log" ? undefined : form;
  if (/\.[ct]sv(\.gz)?$/i.test(source.name)) return "csv";
  const layout = isCalledOne ? findLayout(openingOf(source.text)) : undefined;
  return layout && (layout.width > 1 || layout.rows.some(([cell]) => kindOf(cell) !== "text")) ? "csv" : undefined;
}

/** A field such as a commit's `Date:` is no entry of a log. */
function isStamped(line: string): boolean {
  const time = timeIn(line);
  return time !== undefined && !/^[\w-]+: +(\w{3}, )?\s*([+-]\d{4}|[A-Z]{3,4})?$/.test(line.replace(time, ""));
}

/** The share of the lines that have a time. Indented ones belong to another. */
export function stampedShare(text: string): number {
  const lines = sampleOf(text).filter((line) => !/^\s/.test(line));
  return lines.filter(isStamped).length / (lines.length || 1);
}

/** A log has a time on many lines, or else most lines come again once the numbers and paths are out. A table is none. */
export const isLog = once((source): boolean => {
  const { name, text } = source;
  if (formOf(source) === "log") return true;
  if (source.kind || tableForm(source)) return false;
  const lines = sampleOf(text);
  if (
    /\.log(\.\d+)?(\.gz)?$/i.test(name) ||
    stampedShare(text) * lines.length > Math.max(FEWEST_STAMPS, lines.length * 0.3)
  )
    return true;
  // What is indented, and no frame of a trace, is a tree or the body of a record.
  const nested = lines.filter((line) => /^\s(?!\s*(at|File|from) )/.test(line));
  if (lines.length < FEWEST_LOG_LINES || nested.length > lines.length * NESTED_SHARE) return false;
  const shapes = [
    ...Map.groupBy(lines, (line) => line.replace(/\S+/g, (word) => (/[\d/]/.test(word) ? "" : word)).trim()).values(),
  ];
  const routine = shapes.flatMap((alike) => (alike.length > 1 ? alike : alike.filter(timeIn)));
  return (
    routine.length > lines.length * ROUTINE_SHARE && lines.filter((line) => /\d/.test(line)).length > lines.length / 2
  );
});

/** Whether most rows have a cell that must be read, and cannot be counted. */
export function hasProse({ text }: Attachment): boolean {
  const lines = sampleOf(text).slice(1);
  return lines.filter(isProse).length > lines.length / 3;
}

const PROSE = new RegExp(
  String.raw`(?<!\p{L})(?:\p{L}[\p{L}'’-]{0,30}[.,!]? ){${PROSE_WORDS - 1}}\p{L}|\p{sc=Han}{16}`,
  "u",
);

export const isProse = (text: string): boolean => PROSE.test(text);

export function withHeader(source: Attachment): Attachment {
  if (tableForm(source) !== "csv") return source;
  const { header, headerStart, start } = findLayout(openingOf(source.text));
  return header ? { ...source, header: source.text.slice(headerStart, start).replace(/\n$/, "") } : source;
}

export const textsOf = ({ attachments }: Input): Attachment[] => attachments.filter(({ text }) => text.trim() !== "");

export const tokensIn = (ctx: Context, attachments: Attachment[]): number =>
  attachments.reduce((sum, { text }) => sum + ctx.countTokens(text), 0);

export function suitsQuery(input: Input, ctx: Context): Suitability | false {
  const texts = textsOf(input);
  if (!texts.every((text) => tableForm(text))) return false;
  if (texts.some(hasProse)) return { scopes: ["figure"], evenIfItFits: ["figure"] };
  // A model misreads a long table even for one fact, and takes longer to read it than to query it.
  const isLong = tokensIn(ctx, texts) > LONGEST_READ_TABLE_TOKENS;
  return { scopes: ["every", "figure", "overview", "fact"], evenIfItFits: isLong ? ["figure", "fact"] : ["figure"] };
}

export function suitsFolding(input: Input, ctx: Context): Suitability | false {
  const texts = textsOf(input);
  const isMostlyLogs = tokensIn(ctx, texts.filter(isLog)) > tokensIn(ctx, texts) * 0.9;
  return isMostlyLogs && { scopes: ["every", "figure", "overview", "fact"], evenIfItFits: ["figure"] };
}
