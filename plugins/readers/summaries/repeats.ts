// Lines that come again: word for word, with other numbers, or with one other word.
import { breathe } from "#plugin-api";
import { Tally } from "../logs/tally.ts";
import { isTrouble, type Line, type Omission } from "./lines.ts";

const QUOTED = /^(?:\s*>)+ ?/;
/** A shorter line, such as "Agreed.", may mean something new each time. */
const SHORTEST_COPY = 60;
const FEWEST_ALIKE = 4;
/** With less, a person has written the text, and each line's place is part of what it says. */
const ROUTINE_SHARE = 0.3;
const FEWEST_WORDS = 3;
const MOST_VALUES = 2;
const MOST_WORDS = 30;
const BETWEEN = /([\s"'=,;()[\]{}<>|]+)/;
/** With a unit, or as a version. */
const IS_NUMBER = /^\W*v?\d[^\p{L}]*\p{L}{0,3}$|^\W*v?\d+\.\d/u;
const [NUMBER, SLOT] = ["\0", "\x01"];

/** Drops a mail that is quoted again, and a long line such as a footer. */
export function withoutCopies(lines: Line[], omissions: Set<Omission>): Line[] {
  const bodies = lines.map(({ text }) => text.replace(QUOTED, "").trim());
  const seen = new Set<string>();
  const isCopy = lines.map(({ text }, at) => {
    const body = bodies[at] as string;
    const isKnown = seen.has(body);
    seen.add(body);
    const isFooter = (): boolean => body.length >= SHORTEST_COPY && /^\S.*\.$/.test(text) && !isTrouble(body);
    return isKnown && (QUOTED.test(text) || isFooter());
  });
  if (isCopy.includes(true)) omissions.add("repeated lines");
  const introducesCopy = (at: number): boolean =>
    !!isCopy[at + 1] && QUOTED.test(lines[at + 1]?.text ?? "") && /\d.*:$/.test(bodies[at] as string);
  return lines.filter((_, at) => !isCopy[at] && !introducesCopy(at));
}

interface Parsed {
  line: Line;
  at: number;
  /** Words and what stands between them, in turn. */
  pieces: string[];
  /** The same with a mark for each number. */
  shape: string[];
}

function parse(line: Line, at: number): Parsed {
  const pieces = (line.message ?? line.text.replace(line.time ?? "", "")).split(BETWEEN);
  const shape = pieces.map((piece) => (IS_NUMBER.test(piece) ? NUMBER : piece.replace(/(?<=\/)\d+(?=\/|$)/g, NUMBER)));
  return { line, at, pieces, shape };
}

interface Group {
  members: Parsed[];
  /** The place of the word in which they differ. */
  slot?: number;
}

/** Lines that differ only in their numbers, or also in one word that takes many values. Trouble stays apart from the rest. */
async function groupsOf(all: Parsed[], signal: AbortSignal): Promise<Group[]> {
  const keyOf = ({ shape, line }: Parsed): string => `${isTrouble(line.message ?? line.text)} ${shape.join("")}`;
  const kinds = [...Map.groupBy(all, keyOf)];
  const frames = new Map<string, { kinds: Parsed[][]; slot: number }>();
  for (const [index, [key, kind]] of kinds.entries()) {
    if (index % 512 === 0) await breathe(signal);
    const { shape } = kind[0] as Parsed;
    for (let slot = 0; slot < shape.length && shape.length <= 2 * MOST_WORDS; slot += 2) {
      const frame = shape.with(slot, SLOT).join("");
      if (shape[slot] === NUMBER || !/\p{L}{2}/u.test(frame)) continue;
      frames.get(key[0] + frame)?.kinds.push(kind) ?? frames.set(key[0] + frame, { kinds: [kind], slot });
    }
  }
  const left = new Set(kinds.map(([, kind]) => kind));
  const lists = [...frames.values()]
    .filter(({ kinds }) => kinds.length >= FEWEST_WORDS)
    .sort((a, b) => b.kinds.length - a.kinds.length)
    .flatMap(({ kinds: given, slot }) => {
      const free = given.filter((kind) => left.has(kind));
      if (free.length < FEWEST_WORDS || free.flat().length < FEWEST_ALIKE) return [];
      for (const kind of free) left.delete(kind);
      return { members: free.flat().sort((a, b) => a.at - b.at), slot };
    });
  return [...[...left].flatMap((members) => (members.length < FEWEST_ALIKE ? [] : { members })), ...lists];
}

/** What an item is called, without the folder and the version that one line gives it and the next does not. */
const nameOf = (item: string): string =>
  /\p{L}[\p{L}\d]*(?:[-_]\p{L}[\p{L}\d]*)*/u
    .exec(item.slice(item.lastIndexOf("/") + 1))?.[0]
    .toLowerCase()
    .replaceAll("_", "-") ?? item;

/** `listed` has the lists that were given so far. */
function listOf(members: Parsed[], slot: number, listed: string[], omissions: Set<Omission>): string {
  const items = members.map(({ pieces, shape }) => {
    const item = (shape[slot] as string).replaceAll(NUMBER, "…");
    const shown = /[-_]\d+\.\d/.test(item) ? nameOf(item) : item;
    if (shown !== pieces[slot]) omissions.add("numbers that vary");
    return shown;
  });
  const names = items.map(nameOf).sort().join();
  if (names === listed.at(-1)) return "<each of those>";
  listed.push(names);
  const counts = [...Map.groupBy(items, String)].map(([item, { length }]) =>
    length > 1 ? `${item} ×${length}` : item,
  );
  return `<${counts.join(", ")}>`;
}

function lineFor({ members, slot }: Group, listed: string[], omissions: Set<Omission>): Line {
  const [first, last] = [members[0], members.at(-1)] as [Parsed, Parsed];
  const pieces = first.pieces.map((piece, place) => {
    if (place === slot) return listOf(members, slot, listed, omissions);
    if (!first.shape[place]?.includes(NUMBER)) return piece;
    const tally = new Tally();
    for (const { pieces } of members) tally.add(pieces[place] ?? "");
    if (tally.counts.size > MOST_VALUES + 1) omissions.add("numbers that vary");
    return tally.describe(MOST_VALUES);
  });
  const { time, stamp } = first.line;
  if (time) omissions.add("times");
  const isOngoing = stamp && isTrouble(first.line.text);
  const span = time && !stamp ? `, from ${time} to ${last.line.time}` : isOngoing ? `, last ${last.line.time}` : "";
  const message = `${pieces.join("").replace(/(?<=\S) +/g, " ")} (${members.length} times${span})`;
  return stamp ? { text: `${stamp} ${message}`, time, stamp, message } : { text: message };
}

/** Where a program has written the text, alike lines become one. Those that run all through it go to its end. */
export async function withRoutineMerged(lines: Line[], omissions: Set<Omission>, signal: AbortSignal): Promise<Line[]> {
  const all = lines.map(parse).filter(({ line }) => !line.isKept);
  const groups = (await groupsOf(all, signal)).sort((a, b) => (a.members[0]?.at ?? 0) - (b.members[0]?.at ?? 0));
  const routine = groups.flatMap(({ members }) => members.map(({ line }) => line));
  const sizeOf = (some: Line[]): number => some.reduce((sum, { text }) => sum + text.length, 0);
  if (sizeOf(routine) < sizeOf(lines) * ROUTINE_SHARE) return lines;
  omissions.add("repeated lines");
  const kept: (Line | undefined)[] = [...lines];
  const [throughout, listed] = [[] as Line[], [] as string[]];
  for (const group of groups) {
    const { members, slot } = group;
    const [first = 0, last = 0] = [members[0]?.at, members.at(-1)?.at];
    for (const { at } of members) kept[at] = undefined;
    const line = lineFor(group, listed, omissions);
    const isHeader = slot === undefined && last - first > lines.length / 2 && !line.stamp;
    if (isHeader) throughout.push(line);
    else kept[first] = line;
  }
  const heading = throughout.length > 0 ? [{ text: "\nRepeated all through:" }] : [];
  return [...kept.filter((line) => line !== undefined), ...heading, ...throughout];
}
