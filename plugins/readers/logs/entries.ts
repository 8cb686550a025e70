// A log as entries. A stack trace is one, and a line that only happens to lack a time is its own.
import type { Attachment } from "#plugin-api";
import { stampedShare } from "../detect.ts";
import { type Level, levelOf } from "./levels.ts";
import { timeIn } from "./timestamps.ts";

export interface Entry {
  source: Attachment;
  start: number;
  end: number;
  line: number;
  /** Of a trace, which has a level whether or not it says so. */
  level?: Level;
}

/** IIS and Zeek name their columns in a line of their own. */
export const COLUMNS = /^#fields:?\s+(.*)/im;
const MOST_ENTRY_CHARACTERS = 100_000;
const THROWN = String.raw`(?:Caused by: |Uncaught |Unhandled exception\. )?[\w.$\\:]{0,200}(?:Error|Exception|Interrupt|Exit)\b(?: \[\w+\])?(?::|$)`;
export const NAMES_EXCEPTION = new RegExp(`^${THROWN}`);
const OPENS_TRACE =
  /Traceback \(most recent call last\):|panic: |fatal error: |thread '.{0,80}'.{0,12} panicked at |Exception in thread "/;
/** What stands at the margin within a trace of Java, Python, Go, Rust, PHP or .NET. */
const WITHIN_TRACE =
  /^(Caused by|Suppressed:|During handling|The above exception|goroutine \d|created by |\[signal |runtime stack:|\[?stack ?(back)?trace\]?:?$|note: run with|#\d+ |-{3,} ?End of|[}"\])]{1,3};? *$|\.\.\. \d+ )/i;

export const textOf = ({ source, start, end }: Entry): string => source.text.slice(start, end);

export const withoutTime = (line: string, time = timeIn(line)): string => (time ? line.replace(time, "") : line);

const isBad = (level?: Level): boolean => level === "fatal" || level === "error";

/** The entry that is being read. */
class Open {
  /** What each line of a trace starts with, where each has a time or a name before it. */
  #prefix?: RegExp;
  #isTrace = false;
  #awaitsException = false;
  #last: string;
  #lines = 1;

  constructor(
    readonly entry: Entry,
    private readonly first: string,
    private readonly isStamped: boolean,
  ) {
    this.#last = first;
    const at = first.search(OPENS_TRACE);
    if (at < 0 || (at > 0 && /[\w"]$/.test(first.slice(0, at)))) return;
    this.#isTrace = true;
    entry.level = /^(panic|fatal|thread)/.test(first.slice(at)) ? "fatal" : "error";
    if (at > 0)
      this.#prefix = new RegExp(
        `^${first
          .slice(0, at)
          .split(/\d+/)
          .map((text) => text && RegExp.escape(text))
          .join("\\d+")
          .replace(/\\x20$/, " ?")}`,
      );
  }

  /** Adds the line if it goes on from the others. `next` is the one after it. */
  takes(whole: string, next: string, isStamped: boolean): boolean {
    const prefix = this.#prefix;
    const isPrefixed = prefix?.test(whole) === true;
    if (isStamped && !isPrefixed) return false;
    const [line, following] = isPrefixed
      ? [whole.replace(prefix as RegExp, ""), next.replace(prefix as RegExp, "")]
      : [whole, next];
    if (line.trim() === "") return this.#isTrace;
    if (!this.#goesOn(line, following)) return false;
    if (this.#lines === 1 && /^\s+(at|from) /.test(line) && !this.isStamped && !levelOf(this.first))
      this.entry.level = "error";
    this.#isTrace ||=
      /^\s+(at|from|File) |^\[?[Ss]tack ?trace|^#\d+ |^\s+\S+\.go:\d+/.test(line) ||
      OPENS_TRACE.test(line) ||
      NAMES_EXCEPTION.test(line);
    this.#awaitsException = /^\s/.test(line) && (this.#awaitsException || /^\s+File "/.test(line));
    [this.#last, this.#lines] = [line, this.#lines + 1];
    return true;
  }

  #goesOn(line: string, next: string): boolean {
    const isSevere = (): boolean => isBad(this.entry.level ?? levelOf(withoutTime(this.first)));
    if (/^\s/.test(line))
      return this.#isTrace || ((this.isStamped || /^\S/.test(this.first)) && (isSevere() || !isBad(levelOf(line))));
    const followsFrame = /^\s/.test(this.#last) && this.#lines > 1;
    const isIntroduced = this.#last.trimEnd().endsWith(":");
    if (WITHIN_TRACE.test(line)) return this.#isTrace || followsFrame || /trace/i.test(line) || isSevere();
    const isThrown = NAMES_EXCEPTION.test(line);
    // Python names its exception below the frames, and the others name it above them.
    if (followsFrame && this.#awaitsException) return true;
    // A trace is the detail of a failure that was just logged, and of nothing else.
    if (isThrown || /^(Traceback|Exception in)/.test(line))
      return this.#isTrace
        ? isIntroduced
        : this.isStamped && (isSevere() || levelOf(withoutTime(this.first)) === "warning");
    if (isBad(levelOf(line))) return false;
    // Go writes each frame as a function at the margin, with its file indented below.
    const isFrame = /^\s+\S+\.go:\d+/.test(next);
    return this.#isTrace ? isIntroduced || isFrame || /^\[?stack ?trace/i.test(next) : isFrame && isSevere();
  }
}

export function* entriesOf(given: Attachment): Generator<Entry> {
  const source = given.text.includes("\x1b") ? { ...given, text: Bun.stripANSI(given.text) } : given;
  const { text } = source;
  const hasStamps = stampedShare(text) > 0.1;
  const hasColumns = COLUMNS.test(text.slice(0, 2000));
  const endAfter = (start: number): number => (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
  let open: Open | undefined;
  for (let [start, end, line] = [0, endAfter(0), 1]; start < text.length; line++) {
    const nextEnd = endAfter(end + 1);
    const own = text.slice(start, end);
    if (own.trim() && !(hasColumns && own.startsWith("#"))) {
      const isStamped = hasStamps && !/^\s/.test(own) && !NAMES_EXCEPTION.test(own) && timeIn(own) !== undefined;
      if (
        open &&
        end - open.entry.start < MOST_ENTRY_CHARACTERS &&
        open.takes(own, text.slice(end + 1, nextEnd), isStamped)
      )
        open.entry.end = end;
      else {
        if (open) yield open.entry;
        const entry: Entry = { source, start, end, line, level: NAMES_EXCEPTION.test(own) ? "error" : undefined };
        open = new Open(entry, own, isStamped);
      }
    }
    [start, end] = [end + 1, nextEnd];
  }
  if (open) yield open.entry;
}
