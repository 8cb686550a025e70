// What goes from a line by itself: progress, padding, hashes, a passing test, and the time.
import { breathe, counted } from "#plugin-api";
import { levelOf, severityOf } from "../logs/levels.ts";
import { timeIn } from "../logs/timestamps.ts";

export type Omission =
  "hashes" | "progress" | "repeated lines" | "times" | "passing tests" | "unchanged lines" | "numbers that vary";

export interface Line {
  text: string;
  /** As it is written. */
  time?: string;
  /** Where the time opens the line: that opening, and the rest without a second time of the program's own. */
  stamp?: string;
  message?: string;
  /** The prompt may be about its time. */
  isKept?: boolean;
}

const HASH =
  /(?<![\w./-])(?:sha\d+[:=])?(?=[a-f]*\d)(?=\d*[a-f])(?:[\da-f]{32,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\b/g;
const BAR = /[━█▓▒░▉-▏]{5,}|\[[=#>. -]{10,}\]/;
const PERCENT = /\s\[ *\d{1,3}%\]$/;
const PADDING = /([-=_*#~^.─━═ ])\1{3,}|(?:_ ){4,}/g;
const LONGEST_PROGRESS_WORDS = 12;
const PASSED =
  /^\s*(?:--- PASS:|ok \d+ |[✓✔√] |\(pass\) |PASS \S+\.\w+)| PASSED\b(?<=::\S+ PASSED)|^test\S* .*\.\.\. ok$/;
const STARTED = /^(?:=== (?:RUN|PAUSE|CONT)|# Subtest:) /;
/** Without such a line, a tick may mark an item of any list. */
const TOTALS = /\b\d+ pass(ed|ing)?\b|^(?:# |ℹ )pass \d|^(?:ok|FAIL)\s+\S+\s+[\d.]+s$|^Ran \d+ tests?\b/;
const FEWEST_PASSED = 5;
const FEWEST_TIMED = 8;
const BEFORE_TIME = /^[[(]?(\d{1,4}[./-]\d\d?[./-]\d{1,4},? )?$/;
/** What a log writes ahead of a message, such as a host and a program. It has none of the time. */
const SOURCE = /^\S+ [\w./-]+(?:\[\d+\])?: /;

export const isTrouble = (text: string): boolean => severityOf(text, levelOf(text)) !== "other";

function withTime(text: string): Line {
  const time = timeIn(text);
  const at = time ? text.indexOf(time) : -1;
  if (!time || !BEFORE_TIME.test(text.slice(0, at))) return { text, time };
  const rest = text.slice(at + time.length).replace(/^[\])]? ?([-|] )? */, "");
  const own = timeIn(rest);
  const message = own ? rest.replace(own, "").replace(/ ?\[\]/, "") : rest;
  return { text, time, stamp: text.slice(0, text.length - rest.length).trimEnd(), message };
}

/** The lines that hold a letter or a digit, as a terminal would leave them. */
export async function linesOf(
  text: string,
  keepsHashes: boolean,
  omissions: Set<Omission>,
  signal: AbortSignal,
): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [at, written] of text.split("\n").entries()) {
    if (at % 1024 === 0) await breathe(signal);
    const whole = written.trimEnd();
    const last = whole.slice(whole.lastIndexOf("\r") + 1).replace(PERCENT, "");
    const isBar = BAR.test(last) && /\d(%|\/[\d.]+ ?[kMG]i?B)/.test(last) && /\/s\b|eta\b/i.test(last);
    if (isBar || last !== whole) omissions.add("progress");
    if (isBar && last.trim().split(/\s+/).length <= LONGEST_PROGRESS_WORDS) continue;
    const bare = keepsHashes ? last : last.replace(HASH, "");
    if (bare !== last) omissions.add("hashes");
    const body = bare.trim().replace(PADDING, (run) => (run[0] === " " ? " " : run.slice(0, 2)));
    if (/[\p{L}\p{N}\p{Extended_Pictographic}]|^```/u.test(body))
      lines.push(withTime(bare.slice(0, bare.search(/\S/)) + body));
  }
  return lines;
}

/** A count stands in the place of the first. */
export function withoutPassingTests(lines: Line[], omissions: Set<Omission>): Line[] {
  const passed = lines.filter(({ text }) => PASSED.test(text));
  if (passed.length < FEWEST_PASSED || !lines.some(({ text }) => TOTALS.test(text))) return lines;
  omissions.add("passing tests");
  return lines.flatMap((line) => {
    if (line === passed[0]) return { text: `(${counted(passed.length, "test")} passed.)` };
    return PASSED.test(line.text) || STARTED.test(line.text) ? [] : line;
  });
}

/** In a log or a chat, a time stays on the first and last lines, on a new day and on trouble. A source is named when it changes. */
export function withoutTimes(lines: Line[], omissions: Set<Omission>): string[] {
  const stamped = lines.filter(({ stamp }) => stamp);
  if (stamped.length < FEWEST_TIMED && !omissions.has("times")) return lines.map(({ text }) => text);
  let [lastDay, lastSource]: (string | undefined)[] = [];
  return lines.map((line) => {
    const { text, stamp, message = "" } = line;
    if (!stamp) return text;
    const [day, source] = [stamp.split(/\d\d?:\d\d:\d\d/, 1)[0], SOURCE.exec(message)?.[0]];
    const rest = source && source === lastSource ? message.slice(source.length) : message;
    const hasTime = line.isKept || day !== lastDay || line === stamped.at(-1) || isTrouble(message);
    [lastDay, lastSource] = [day, source];
    if (!hasTime) omissions.add("times");
    return hasTime ? `${stamp} ${rest}` : rest;
  });
}
