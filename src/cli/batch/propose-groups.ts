// Shown many records at once, a small model proposes groups that hold everything. So it names each, and merges the names.

import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import { AgentError } from "../../base/errors.ts";
import { oneLine, shorten } from "../../base/text.ts";
import { fileReadingOf } from "../../config/file-reading.ts";
import { Conversation } from "../../core/conversation.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Message } from "../../core/messages.ts";
import { readPath } from "../../input/files.ts";
import type { BatchRecord } from "../../input/records.ts";

const SPREAD = { records: 40, characters: 400 };
const LONGEST_NAME = 60;
const MOST_GROUPS = 12;

/** A record may be a whole file, so only its start is looked at. */
export const openingLine = (text: string, length: number): string =>
  shorten(oneLine(text.slice(0, 10 * length)), length);

/** Evenly from first to last, since a file is often sorted. */
async function spreadOf(records: BatchRecord[], { kind, signal, host: { config } }: BatchOptions): Promise<string[]> {
  const all = [...new Set(records.flatMap(({ text, fault }) => (text && !fault ? text : [])))];
  const count = Math.min(all.length, SPREAD.records);
  const texts = Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)] as string);
  for (const [at, path] of kind === "files" ? texts.entries() : []) {
    const reading = fileReadingOf(config, { notice() {}, signal });
    texts[at] = (await readPath(path, reading).catch(() => []))[0]?.text ?? "";
  }
  return texts.filter(Boolean).map((text) => openingLine(text, SPREAD.characters));
}

const about = (record: string, question: string): string => `Record: "${record}"\nQuestion: ${question}`;

const toMerge = (topics: string[]): string =>
  `${topics.map((topic) => `- ${topic}`).join("\n")}\n\nMerge these topics into at most ${MOST_GROUPS} groups that cover them all.`;

const NAMING: Message[] = [
  {
    role: "system",
    text: "Name the category of a record by the question, in one to three general words. Leave out names and details.",
  },
  {
    role: "user",
    text: about("The courier left my new shoes in the rain on Tuesday", "what do they complain about?"),
  },
  { role: "assistant", text: "delivery" },
  { role: "user", text: about("Can I move my 3pm slot with the dentist to Friday?", "why do they write?") },
  { role: "assistant", text: "reschedule appointment" },
];

const MERGING: Message[] = [
  { role: "system", text: "Reply with only the names of the groups, one on each line, of one to three words." },
  {
    role: "user",
    text: toMerge(["late parcel", "price complaint", "slow shipping", "broken lid", "too expensive", "cracked screen"]),
  },
  { role: "assistant", text: "late delivery\nprice\ndamaged goods" },
];

async function ask(
  { host, signal }: BatchOptions,
  prompt: string,
  [system, ...turns]: Message[],
): Promise<ResultEvent> {
  const conversation = Object.assign(new Conversation(), { messages: turns });
  const options = { conversation, settings: { systemPrompt: system?.text } };
  const run = host.newRun({ publish() {}, signal, timeout: host.config.timeout });
  const result = await run.complete(() => host.answer(run, { prompt, attachments: [] }, options));
  if (run.failure) throw new AgentError(run.failure.code, `The model proposed no groups. ${run.failure.message}`);
  return result;
}

export async function proposeGroups(
  question: string,
  records: BatchRecord[],
  options: BatchOptions,
): Promise<string[]> {
  const topics: string[] = [];
  for (const text of await spreadOf(records, options)) {
    const named = await ask(options, about(text, question), NAMING);
    topics.push(openingLine(named.text, LONGEST_NAME).toLowerCase());
  }
  // The commonest come first, since a model that runs out of room drops the last.
  const distinct = [...Map.groupBy(topics, String)].sort(([, a], [, b]) => b.length - a.length).map(([topic]) => topic);
  if (distinct.length < 2) return distinct;
  const { text } = await ask(options, toMerge(distinct), MERGING);
  const names = text.split("\n").map((line) => openingLine(line.replace(/^\s*([-*]|\d+\.) /, ""), LONGEST_NAME));
  return names.filter(Boolean).slice(0, MOST_GROUPS);
}
