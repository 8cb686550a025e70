// A log as a table. The model sees the columns of a sample, and only those that its query names are read from all entries.

import { Database } from "bun:sqlite";
import { type Context, type ReadRequest, type ReadResult, rank, shorten, wordsApart } from "#plugin-api";
import { partsOf, tokenize } from "../../lib/sql/tokens.ts";
import { hasProse, textsOf } from "../detect.ts";
import { LOG_EXAMPLES } from "../tables/examples.ts";
import { type Column, loadTable, type Table } from "../tables/load.ts";
import { describeColumn } from "../tables/profile.ts";
import type { Store } from "../tables/run.ts";
import { resultOf, unlessGuessed, writeQuery } from "../tables/write.ts";
import { fieldsOf, timeOf, yearFirstOf } from "./fields.ts";
import { byRelevance } from "./overview.ts";
import { type Folded, type Log, type Pattern, piecesOf, readLog, shownText, VARIES } from "./patterns.ts";

const SAMPLED_ENTRIES = 2000;
const MOST_FIELDS = 200;
const SHOWN_FIELDS = 7;
const KINDS_TOKENS = 480;
const MOST_RELEVANT = 6;
const TALK_SHARE = 0.8;
const MOST_KINDS = 30;
const LONGEST_KIND = 130;
const COUNT_TOKENS = 4;
/** The host, the thread and the logger, which no question is about. */
const PREAMBLE = /^[^"{}]{0,160}?(?:\S: |\] -? ?)(?=\S+ \S+)/;

const OWN: Record<string, (entry: Folded) => string> = {
  line: ({ line }) => String(line),
  time: timeOf,
  level: ({ pattern }) => pattern.level ?? "",
  text: shownText,
  pattern: ({ pattern }) => pattern.pieces.join("").replaceAll(VARIES, "*"),
  file: ({ source }) => source.name,
};

/** A table with these of the entries' own columns and fields. They are read anew in each pass, since a large log leaves no room to hold them. */
function load(
  database: Database,
  entries: Folded[],
  labels: string[],
  signal: AbortSignal,
  names = labels,
): Promise<Table> {
  const isWanted = (name: string): boolean => labels.includes(name);
  const readers = labels.map((label) => (Object.hasOwn(OWN, label) ? OWN[label] : undefined));
  function* walk(): Generator<string[]> {
    for (const entry of entries) {
      const fields = readers.includes(undefined) ? fieldsOf(entry, isWanted) : undefined;
      yield labels.map((label, at) => readers[at]?.(entry) ?? fields?.get(label) ?? "");
    }
  }
  return loadTable(database, "log", { labels: names, walk }, () => {}, signal);
}

/** The fields that the question speaks of, and then those that most entries have and that tell them apart. */
async function fieldsByWorth(sample: Folded[], question: string, signal: AbortSignal): Promise<string[]> {
  const values = new Map<string, string[]>();
  for (const entry of sample)
    for (const [name, value] of fieldsOf(entry)) values.get(name)?.push(value) ?? values.set(name, [value]);
  const worth = ([name, all]: [string, string[]]): number =>
    all.length *
    Number(new Set(all).size > 1 || all.length < 3) *
    (/^(ip|duration|size|status|user)$/.test(name) ? 5 : 1);
  const common = [...values]
    .map((field) => ({ name: field[0], worth: worth(field) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_FIELDS);
  const ranked = await rank(common, ({ name }) => wordsApart(name), question, signal);
  return [...new Set([...ranked.slice(0, 3).flatMap(({ item, score }) => (score > 0 ? item : [])), ...common])].map(
    ({ name }) => name,
  );
}

/** An entry's wording, with the name of each field in the place of its value. What the question has stays. */
function wordingOf(entry: Folded, shown: string[], question: string): string {
  const all = fieldsOf(entry);
  const fields = [...all].filter(([name]) => shown.includes(name));
  // All that an access log says is in its columns.
  if (all.has("method") && all.has("status") && shownText(entry).includes('" '))
    return `${all.get("method")} request: ${fields
      .map(([name]) => `{${name}}`)
      .sort()
      .join(" ")}`;
  const pieces = piecesOf(entry).map((piece, at) => {
    const isNamed = piece.length > 2 && question.includes(piece);
    if (entry.pattern.pieces[at] !== VARIES || isNamed) return piece;
    const [name] = fields.find(([, value]) => piece === value || (value.length > 3 && piece.includes(value))) ?? [];
    return name ? `{${name}}` : /\d/.test(piece) ? "…" : piece;
  });
  return shorten(
    pieces
      .join("")
      .replace(PREAMBLE, "")
      .replace(/…[\s…,[\]-]*…/g, "…")
      .replace(/\s+/g, " ")
      .trim(),
    LONGEST_KIND,
  );
}

/** How the entries are worded: the patterns that the question speaks of, and then the commonest and the rarest in turn. */
async function kindsOf(
  ctx: Context,
  { patterns }: Log,
  shown: string[],
  question: string,
  budget: number,
): Promise<string[]> {
  const relevant = (await byRelevance(patterns, question, ctx.signal)).slice(0, MOST_RELEVANT);
  const frequent = patterns.toSorted((a, b) => b.entries.length - a.entries.length);
  const others = frequent.slice(0, MOST_KINDS).flatMap((pattern, at) => [pattern, frequent.at(-at - 1) as Pattern]);
  const counts = new Map<string, number>();
  const seen = new Set<Pattern>();
  for (const entry of [...relevant, ...others.map(({ entries }) => entries[0] as Folded)]) {
    const [wording, { pattern }] = [wordingOf(entry, shown, question), entry];
    const tokens = counts.has(wording) ? 0 : ctx.countTokens(wording) + COUNT_TOKENS;
    if (seen.has(pattern) || tokens > budget) continue;
    budget -= tokens;
    seen.add(pattern);
    counts.set(wording, (counts.get(wording) ?? 0) + pattern.entries.length);
  }
  return [...counts].sort(([, a], [, b]) => b - a).map(([wording, count]) => `${count}× ${wording}`);
}

export async function queryLog(ctx: Context, input: ReadRequest, given?: Log): Promise<ReadResult | undefined> {
  const room = input.maxTokens;
  const { prompt } = input;
  const log = given ?? (await readLog(textsOf(input), ctx.signal));
  const rows = log.entries;
  const stride = Math.ceil(rows.length / SAMPLED_ENTRIES);
  const firsts = new Set(log.patterns.slice(0, SAMPLED_ENTRIES).map(({ entries }) => entries[0]));
  const sample = rows.filter((entry, at) => at % stride === 0 || firsts.has(entry));
  const fields = await fieldsByWorth(sample, prompt, ctx.signal);

  using database = new Database(":memory:");
  const { columns } = await load(database, sample, [...Object.keys(OWN), ...fields], ctx.signal);
  // Shown a level that few entries have, a model filters by it.
  const levelled = log.patterns.filter(({ level }) => level);
  const hasLevels =
    levelled.reduce((sum, { entries }) => sum + entries.length, 0) * 2 > rows.length ||
    levelled.some(({ level = "" }) => prompt.toLowerCase().includes(level));
  const shown = [
    "time",
    ...(hasLevels ? ["level"] : []),
    ...(textsOf(input).length > 1 ? ["file"] : []),
    ...fields.slice(0, SHOWN_FIELDS),
  ];
  const lines = columns
    .filter(({ label }) => shown.includes(label))
    .map((column) => describeColumn(database, column, prompt, column.label === "time" ? 1 : 2))
    .filter((line) => !line.endsWith("always NULL"));
  const kinds = await kindsOf(ctx, log, shown, prompt, Math.min(KINDS_TOKENS, room / 3));
  const description = [
    `Table log, ${rows.length} rows`,
    "text (text): the entry",
    ...lines,
    "Kinds of entry:",
    ...kinds,
  ].join("\n");
  if (input.purpose === "estimate") return { text: description, note: "Its entries would be queried.", isWhole: true };

  async function storeFor(sql: string): Promise<Store> {
    const tokens = (tokenize(sql) as string[]).flat(Infinity);
    const named = new Set(tokens.map((token) => partsOf(token).at(-1)?.toLowerCase()));
    const isNamed = ({ name, written, unitColumn }: Column): boolean =>
      [name, written ?? name, unitColumn ?? name].some((one) => named.has(one));
    const hasStar = tokens.some((token, at) => token === "*" && /^(select|,)$/i.test(tokens[at - 1] ?? ""));
    const wanted = columns.filter((column) => isNamed(column) || (hasStar && /^(line|text)$/.test(column.label)));
    if (wanted.length === 0) wanted.push(...columns.slice(0, 1));
    using all = new Database(":memory:");
    const table = await load(
      all,
      rows,
      wanted.map(({ label }) => label),
      ctx.signal,
      wanted.map(({ name }) => name),
    );
    return { tables: [table], bytes: all.serialize() };
  }
  const columnNames = columns.flatMap(({ label, name }) => (label === "text" || shown.includes(label) ? name : []));
  const mend = (sql: string): string =>
    sql.replace(/(?<=LIKE )'[^']*'/gi, (pattern) => pattern.replace(/\{[^{}]+\}|…/g, "%"));
  const query = await writeQuery(
    ctx,
    { fewShot: LOG_EXAMPLES, description, columnNames, storeFor, mend },
    prompt,
    room,
  );
  const digest = await resultOf(ctx, query, prompt, room, `Its ${rows.length} entries were loaded into SQLite`);
  if (query.uses.some(({ label }) => label === "time") && textsOf(input).some((one) => yearFirstOf(one) === "assumed"))
    ctx.notice("The log's dates, such as 17/06/09, are read year first, as Spark writes them.", "table_assumed");
  // A conversation has times too, but what was said in it cannot be counted by a word.
  const isTalk =
    log.patterns.length > rows.length * TALK_SHARE && levelled.length === 0 && textsOf(input).every(hasProse);
  if (!isTalk || !query.uses.some(({ label }) => label === "text")) return digest;
  return unlessGuessed(ctx, input, digest, "The query counts lines by their words.");
}
