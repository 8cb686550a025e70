// The values that an entry of a log carries, by name.
import { isObject, parseJson } from "#plugin-api";
import { once } from "../detect.ts";
import { flatten } from "../tables/rows.ts";
import { COLUMNS, type Entry, textOf } from "./entries.ts";
import { type Folded, type Pattern, piecesOf, VARIES } from "./patterns.ts";
import { asMoment, timeIn, yearFirstIn } from "./timestamps.ts";

export type Fields = Map<string, string>;

const LONGEST_LINE = 4000;
const ACCESS =
  /"([A-Z]{3,8}) (\S+)[^"]*" (?:status: )?(\d{3})(?: (?:len: )?(\d+|-))?(?: "([^"]*)" "([^"]*)")?(?: (\d+\.\d+)$)?/;
const PAIR = /(?<![^\s,;([{])([A-Za-z_][\w.-]{0,40})=("(?:[^"\\]|\\.)*"|[^\s,;)\]}]*)/g;
const PROGRAM = /^(?:[A-Z][a-z]{2} +\d+|\S+T)[ \d:.+Z-]+ \S+ ([^\s:[(]+)[^\s:]*: /;
const FOUND = {
  ip: /(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)|^([\da-f]{0,4}(?::[\da-f]{0,4}){3,7}) - /,
  duration:
    /(?<![\w.:/-])(\d+(?:\.\d+)? ?(?:ns|[µμu]s|ms|msecs?|milliseconds?|s|secs?|seconds?|min|minutes?)|(?:\d+h)?\d+m[\d.]+s)(?![\w/])/,
  size: /(?<![\w.:/-])(\d+(?:\.\d+)? ?(?:bytes|[kKMGT]i?B|B))(?![\w/])/,
};
/** These say what the table's own columns do. */
const REDUNDANT = /^(time|level|ts|t|@?timestamp|lvl|msg|message|__.*)$/i;
const OWN_NAME = /^(line|text|pattern|file)$/i;
const TIME_KEYS = /"(?:time|ts|t|@?timestamp|__REALTIME_TIMESTAMP|\$date)" ?: ?"?([^",}]{8,40})/;

/** `1m30s`, as Go writes it, in one unit. */
const plainDuration = (text: string): string =>
  text.replace(
    /^(?:(\d+)h)?(\d+)m([\d.]+)s$/,
    (_all, hours = 0, minutes, seconds) => `${hours * 3600 + minutes * 60 + Number(seconds)}s`,
  );

export const yearFirstOf = once(({ text }) => yearFirstIn(text));

export function timeOf(entry: Entry): string {
  const text = textOf(entry);
  const line = text.slice(0, LONGEST_LINE).split("\n", 1)[0] ?? "";
  return asMoment(
    timeIn((line.startsWith("{") && TIME_KEYS.exec(line)?.[1]) || line) ?? "",
    () => !!yearFirstOf(entry.source),
  );
}

const headingsOf = once(({ text }) => [...text.matchAll(new RegExp(COLUMNS, "gim"))]);

const columnsAbove = ({ source, start }: Entry): string[] | undefined =>
  headingsOf(source)
    .findLast(({ index }) => index < start)?.[1]
    ?.split(/\s+/);

const slotsByPattern = new WeakMap<Pattern, [name: string, at: number][]>();

/** The places of a pattern that a word names: the value after `user`, or after `time:`. */
function slotsOf(pattern: Pattern): [name: string, at: number][] {
  const { pieces } = pattern;
  let slots = slotsByPattern.get(pattern);
  slots ??= pieces.flatMap((piece, at): [string, number][] => {
    const name = /^([a-z][a-z_]{2,20}):?$/i.exec(pieces[at - 2] ?? "")?.[1];
    const follows =
      /^[ "']+$/.test(pieces[at - 1] ?? "") &&
      !/^(from|the|and|for|with|was|took|after|than|not|into|has|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$/i.test(
        name ?? "",
      );
    return piece === VARIES && name && follows && name !== name.toUpperCase()
      ? [[name === "time" ? "time_taken" : name.toLowerCase(), at]]
      : [];
  });
  slotsByPattern.set(pattern, slots);
  return slots;
}

/** An entry's fields: JSON keys, an access log's columns, `key=value`, and values that a word or their own form names. */
export function fieldsOf(entry: Folded, isWanted: (name: string) => boolean = () => true): Fields {
  const fields: Fields = new Map();
  const put = (key: string, value?: string): void => {
    const name = OWN_NAME.test(key) ? `${key} field` : key;
    if (value && !fields.has(name) && !REDUNDANT.test(name) && isWanted(name)) fields.set(name, plainDuration(value));
  };
  const first = textOf(entry).split("\n", 1)[0] ?? "";
  const record = first.endsWith("}") ? parseJson(first.slice(Math.max(0, first.search(/\{\s*"/)))) : undefined;
  if (isObject(record)) flatten(record, put);
  const line = first.slice(0, LONGEST_LINE);
  const names = entry.source.text.startsWith("#") ? columnsAbove(entry) : undefined;
  for (const [at, value] of (names ? line.split(line.includes("\t") ? "\t" : " ") : []).entries())
    if (value !== "-") put(names?.[at] ?? `column ${at + 1}`, value);
  const [, method, path, status, bytes, referrer, agent, seconds] = (line.includes('" ') && ACCESS.exec(line)) || [];
  if (method)
    for (const [name, value] of Object.entries({
      method,
      path,
      status,
      size: bytes === "-" ? "" : bytes && `${bytes} B`,
      referrer,
      agent,
      duration: seconds && `${seconds}s`,
    }))
      put(name, value);
  if (line.includes("=") && !method && !line.startsWith("{"))
    for (const [, key = "", value] of line.matchAll(PAIR)) put(key, value?.replace(/^"(.*)"$/, "$1"));
  if (isWanted("program")) put("program", PROGRAM.exec(line)?.[1]);
  for (const [name, form] of Object.entries(FOUND)) {
    const value =
      isWanted(name) && !fields.has(name) && (!method || name === "ip")
        ? form.exec(line)?.findLast(Boolean)
        : undefined;
    // A key that holds it is the better name.
    if (value && (name === "ip" || !line.includes(`=${value}`))) put(name, value);
  }
  const slots = isObject(record) ? [] : slotsOf(entry.pattern).filter(([name]) => isWanted(name));
  const pieces = slots.length > 0 ? piecesOf(entry) : [];
  for (const [name, at] of slots) put(name, pieces[at]?.replace(/[.:]$/, ""));
  return fields;
}
