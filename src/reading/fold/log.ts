// A log as entries, each with the pattern that it follows.
import { breathe } from "../../base/abort.ts";
import type { Attachment } from "../../core/messages.ts";
import { stampedShare, timeIn } from "../forms.ts";
import { type Severity, severityOf } from "./severity.ts";

/** A line, with the lines that go on from it, such as a stack trace. */
export interface Entry {
  source: Attachment;
  start: number;
  end: number;
  line: number;
}

export interface Pattern {
  severity: Severity;
  /** Words and what stands between them, in turn. A word that varies is `VARIES`. */
  pieces: string[];
  entries: Entry[];
}

export const VARIES = "\0";

const BETWEEN = /([\s"'=,;()[\]{}<>|]+)/;
const WITH_DIGIT = /[^\s"'=,;()[\]{}<>|\d]{0,64}\d[^\s"'=,;()[\]{}<>|]*/g;
const GOES_ON =
  /^(\s|Caused by|Traceback |During handling|The above exception|goroutine \d|[\w.$]+(Error|Exception)\b)/;
const LONGEST_PATTERN = 600;
const MOST_ENTRY_CHARACTERS = 20_000;
const FEWEST_VARIANTS = 4;
const FEWEST_FIXED_WORDS = 3;
/** So many variants are values, even in a line with hardly another word. */
const SURE_VARIANTS = 12;
/** A text with more is hardly a log, and merging takes time for each. */
const MOST_MERGED = 20_000;

export const textOf = ({ source, start, end }: Entry): string => source.text.slice(start, end);

/** The first line without its time. A trace adds the line that names its exception, which may be the last. */
function headOf(text: string): string {
  const [first = "", ...others] = text.includes("\n") ? text.split("\n") : [text];
  const thrown = others.findLast((line) => /^(Caused by: )?[\w.$]*(Error|Exception)\b/.test(line));
  const time = timeIn(first);
  return `${time ? first.replace(time, "") : first}${thrown ? ` … ${thrown}` : ""}`.slice(0, LONGEST_PATTERN).trim();
}

/** An entry's pieces, in the places that its pattern has them. */
export const piecesOf = (entry: Entry): string[] => headOf(textOf(entry)).split(BETWEEN);

function* entriesOf(source: Attachment): Generator<Entry> {
  const { text } = source;
  const isStamped = stampedShare(text) > 0.5;
  let open: Entry | undefined;
  let hasTime = false;
  for (let [start, line] = [0, 1]; start < text.length; line++) {
    const end = (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
    const own = text.slice(start, end);
    if (own.trim()) {
      const time = isStamped && timeIn(own) !== undefined;
      const goesOn = isStamped ? !time && (hasTime || GOES_ON.test(own)) : GOES_ON.test(own);
      if (open && goesOn && end - open.start < MOST_ENTRY_CHARACTERS && (isStamped || /^\S/.test(textOf(open))))
        open.end = end;
      else {
        if (open) yield open;
        [open, hasTime] = [{ source, start, end, line }, time];
      }
    }
    start = end + 1;
  }
  if (open) yield open;
}

/** Joins patterns that differ in one word with no digit, such as a user's name, where that takes many values. */
function merged(patterns: Pattern[], order: (a: Entry, b: Entry) => number): Pattern[] {
  let left = patterns;
  const longest = patterns.reduce((most, { pieces }) => Math.max(most, pieces.length), 0);
  for (let at = 0; at < longest; at += 2) {
    const groups = Map.groupBy(left, (pattern) =>
      at < pattern.pieces.length ? `${pattern.severity} ${pattern.pieces.with(at, VARIES).join("")}` : pattern,
    );
    left = [...groups.values()].flatMap((group) => {
      const [first] = group;
      if (!first || group.length < FEWEST_VARIANTS) return group;
      const pieces = first.pieces.with(at, VARIES);
      const fixed = pieces.filter((piece, place) => place % 2 === 0 && /^\p{L}/u.test(piece)).length;
      if (fixed < (group.length < SURE_VARIANTS ? FEWEST_FIXED_WORDS : 1)) return group;
      return { severity: first.severity, pieces, entries: group.flatMap(({ entries }) => entries).sort(order) };
    });
  }
  return left;
}

export async function patternsOf(sources: Attachment[], signal: AbortSignal): Promise<Pattern[]> {
  const byShape = new Map<string, Pattern>();
  let count = 0;
  for (const source of sources)
    for (const entry of entriesOf(source)) {
      if (count++ % 1024 === 0) await breathe(signal);
      const head = headOf(textOf(entry));
      // An HTTP status and a numbered level are all that tells a failure from its neighbours.
      const code = /(?:" |\b(?:status|code)\W{1,3})([45])\d\d\b|"level":([3-6])0\b/.exec(head);
      const shape = head.replace(WITH_DIGIT, VARIES).replace(/ {2,}/g, " ");
      const key = code ? `${code[1]} ${code[2]} ${shape}` : shape;
      const pattern = byShape.get(key);
      if (pattern) pattern.entries.push(entry);
      else {
        const pieces = shape.split(BETWEEN).map((piece) => (piece.includes(VARIES) ? VARIES : piece));
        byShape.set(key, { severity: severityOf(head, code?.[1], code?.[2]), pieces, entries: [entry] });
      }
    }
  const patterns = [...byShape.values()];
  const places = new Map(sources.map((source, place) => [source, place]));
  const order = (a: Entry, b: Entry): number =>
    (places.get(a.source) ?? 0) - (places.get(b.source) ?? 0) || a.start - b.start;
  return patterns.length > MOST_MERGED ? patterns : merged(patterns, order);
}
