// The entries of a log, by the pattern that each follows.
import { type Attachment, breathe, isObject, parseJson } from "#plugin-api";
import { type Entry, entriesOf, textOf, withoutTime } from "./entries.ts";
import { type Level, levelOf, type Severity, severityOf } from "./levels.ts";

export interface Pattern {
  level?: Level;
  severity: Severity;
  /** Words and what stands between them, in turn. A word that varies is `VARIES`. */
  pieces: string[];
  entries: Folded[];
  /** The wording of the lines below the first, unless they are a trace. */
  body: string;
  /** The words that vary, where patterns were merged. */
  variants?: string[];
}

export interface Folded extends Entry {
  pattern: Pattern;
}

export const VARIES = "\0";

const BETWEEN = /([\s"'=,;()[\]{}<>|]+)/;
const WITH_DIGIT = /[^\s"'=,;()[\]{}<>|\d]{0,64}\d[^\s"'=,;()[\]{}<>|]*/g;
/** A status, a numbered level or an exit code is all that tells a failure from its neighbours. */
const TELLING_DIGITS =
  /(?:" |\b(?:status|code)\W{1,3})[45](?=\d\d\b)|"level" ?: ?\d\d|"PRIORITY" ?: ?"?\d|^<\d+>|^[FEWI](?= )|[Ee]xit\w* (?:with )?(?:code|status)\W{1,3}0\b/g;
const NAMES_EXCEPTION = /(?:^|\s)(?:Caused by: )?[\w.$]{0,200}(?:Error|Exception)(?::|$)/;
const FRAME = /^\s+(at|File|from) |^#\d+ |\.go:\d/m;
const LONGEST_PATTERN = 600;
const FEWEST_VARIANTS = 4;
const FEWEST_FIXED_WORDS = 3;
/** So many variants are values, even in a line with hardly another word. */
const SURE_VARIANTS = 12;
/** A variant that is this much rarer than most is unlike its neighbours. */
const RARER = 8;
/** A text with more is hardly a log, and merging takes time for each. */
const MOST_MERGED = 20_000;

/** The journal writes a line's message among a kilobyte of its own fields. */
function fromJournal(line: string): string {
  const record = line.startsWith("{") && line.includes('"MESSAGE"') ? parseJson(line) : undefined;
  if (!isObject(record)) return line;
  const { __REALTIME_TIMESTAMP: time, PRIORITY, SYSLOG_IDENTIFIER, _COMM, MESSAGE } = record;
  return JSON.stringify({ time, PRIORITY, program: SYSLOG_IDENTIFIER ?? _COMM, MESSAGE });
}

/** An entry as the model is shown it. */
export const shownText = (entry: Entry): string => fromJournal(textOf(entry));

/** The first line without its time. A trace adds the line that names its exception, which may be the last. */
function headOf(entry: Entry): string {
  const text = shownText(entry);
  if (!text.includes("\n")) return withoutTime(text).slice(0, LONGEST_PATTERN).trim();
  const [first = "", ...others] = text.split("\n");
  const thrown = others.findLast((line) => !/^\s/.test(line) && NAMES_EXCEPTION.test(line));
  return `${withoutTime(first)}${thrown ? ` … ${withoutTime(thrown).trim()}` : ""}`.slice(0, LONGEST_PATTERN).trim();
}

/** The frames of a trace say nothing of their own, but other lines below the first do. */
function bodyOf(entry: Entry): string {
  const text = shownText(entry);
  const body = text.slice(text.indexOf("\n") + 1 || text.length);
  return !body || entry.level || FRAME.test(body) ? "" : body.replace(WITH_DIGIT, VARIES);
}

/** An entry's pieces, in the places that its pattern has them. */
export const piecesOf = (entry: Entry): string[] => headOf(entry).split(BETWEEN);

/** The patterns of a group that differ only in a value. One that is severe, or far rarer than the others, stays its own. */
function mergeable(group: Pattern[], pieces: string[]): Pattern[] {
  const counts = group.map(({ entries }) => entries.length).sort((a, b) => a - b);
  const usual = counts[counts.length >> 1] ?? 0;
  const alike = group.filter(({ entries }) => entries.length * RARER > usual);
  const fixed = pieces.filter((piece, place) => place % 2 === 0 && /^\p{L}/u.test(piece)).length;
  const isSevere = /fatal|error|dire/.test(group[0]?.severity ?? "");
  const isMany = alike.length >= SURE_VARIANTS && fixed > 0;
  return isMany || (alike.length >= FEWEST_VARIANTS && fixed >= FEWEST_FIXED_WORDS && !isSevere && usual > 1)
    ? alike
    : [];
}

/** Joins patterns that differ in one word with no digit, such as a user's name, where that takes many values. */
function merged(patterns: Pattern[], order: (a: Entry, b: Entry) => number): Pattern[] {
  let left = patterns;
  const longest = patterns.reduce((most, { pieces }) => Math.max(most, pieces.length), 0);
  for (let at = 0; at < longest; at += 2) {
    const groups = Map.groupBy(left, (pattern) =>
      at < pattern.pieces.length
        ? `${pattern.level} ${pattern.severity} ${pattern.pieces.with(at, VARIES).join("")} ${pattern.body}`
        : pattern,
    );
    left = [...groups.values()].flatMap((group) => {
      if (group.length < FEWEST_VARIANTS) return group;
      const pieces = (group[0] as Pattern).pieces.with(at, VARIES);
      const alike = new Set(mergeable(group, pieces));
      if (alike.size === 0) return group;
      const entries = [...alike].flatMap(({ entries }) => entries).sort(order);
      const variants = [...alike].flatMap((one) => [one.pieces[at] as string, ...(one.variants ?? [])]);
      return [
        { ...(group[0] as Pattern), pieces, entries, variants },
        ...group.filter((pattern) => !alike.has(pattern)),
      ];
    });
  }
  return left;
}

export interface Log {
  /** In the order of the input. */
  entries: Folded[];
  patterns: Pattern[];
}

export async function readLog(sources: Attachment[], signal: AbortSignal): Promise<Log> {
  const byShape = new Map<string, Pattern>();
  const entries: Folded[] = [];
  const places = new Map<Attachment, number>();
  for (const [place, source] of sources.entries())
    for (const entry of entriesOf(source) as Generator<Folded>) {
      if (entries.push(entry) % 1024 === 0) await breathe(signal);
      places.set(entry.source, place);
      const head = headOf(entry);
      // A long record may have its level past the part that makes its pattern.
      const late =
        head.length > LONGEST_PATTERN - 2 ? levelOf(withoutTime(textOf(entry).split("\n", 1)[0] ?? "")) : undefined;
      const shape = head.replace(WITH_DIGIT, VARIES).replace(/ {2,}/g, " ");
      const body = bodyOf(entry);
      const key = `${head.match(TELLING_DIGITS)} ${entry.level} ${late} ${/:(ERROR|WARN|FATAL|CRITICAL)/.exec(head)?.[1]} ${shape} ${body}`;
      const pattern = byShape.get(key);
      if (pattern) pattern.entries.push(entry);
      else {
        const pieces = shape.split(BETWEEN).map((piece) => (piece.includes(VARIES) ? VARIES : piece));
        const marked = late ?? levelOf(head.split(" … ", 1)[0] as string);
        const level = marked === "fatal" || marked === "error" ? marked : (entry.level ?? marked);
        byShape.set(key, { level, severity: severityOf(head, level), pieces, body, entries: [entry] });
      }
    }
  const patterns = [...byShape.values()];
  const order = (a: Entry, b: Entry): number =>
    (places.get(a.source) ?? 0) - (places.get(b.source) ?? 0) || a.start - b.start;
  const folded = patterns.length > MOST_MERGED ? patterns : merged(patterns, order);
  for (const pattern of folded) for (const entry of pattern.entries) entry.pattern = pattern;
  return { entries, patterns: folded };
}
