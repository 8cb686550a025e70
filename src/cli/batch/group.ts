// `--group`: `sort | uniq -c` by meaning. The model names the groups and sorts each record, and code counts.
import { OutFile } from "../../agent/batch/out-file.ts";
import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import type { Host } from "../../agent/host.ts";
import { AgentError } from "../../base/errors.ts";
import { shorten, visible } from "../../base/text.ts";
import { readPath } from "../../input/files/index.ts";
import type { BatchRecord } from "../../input/records.ts";
import { SizeLimit } from "../../input/text.ts";
import type { Shell } from "../shell.ts";
import type { BatchMode } from "./mode.ts";

const OTHER = "other";
const SPREAD = { records: 40, characters: 160 };
const LONGEST_NAME = 60;
const LONGEST_EXAMPLE = 80;
const PROPOSAL = {
  type: "object",
  properties: { groups: { type: "array", items: { type: "string" }, minItems: 2, maxItems: 8 } },
  required: ["groups"],
};

const oneLine = (text: string, length: number): string =>
  shorten(
    text
      .slice(0, 10 * length)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );

/** Evenly from first to last, since a file is often sorted. */
async function spreadOf(records: BatchRecord[], { kind, signal }: BatchOptions, { config }: Host): Promise<string[]> {
  const all = [...new Set(records.flatMap(({ text, fault }) => (text && !fault ? text : [])))];
  const count = Math.min(all.length, SPREAD.records);
  const texts = Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)] as string);
  for (const [at, path] of kind === "files" ? texts.entries() : []) {
    const reading = { limit: new SizeLimit(config.maxInput), notice() {}, signal, converters: config.converters };
    texts[at] = (await readPath(path, reading).catch(() => []))[0]?.text ?? "";
  }
  return texts.filter(Boolean).map((text) => oneLine(text, SPREAD.characters));
}

async function proposed(question: string, spread: string[], options: BatchOptions): Promise<string[]> {
  const { host, signal } = options;
  const run = host.newRun({ publish() {}, signal, timeout: host.config.timeout });
  const prompt = `${spread.map((text) => `- ${text}`).join("\n")}\n\nQuestion: ${question}\nName a few groups that these records fall into, by their answer to the question. Each name has one to three words, and no two groups overlap.`;
  const { data } = await run.complete(() =>
    host.answer(run, { prompt, attachments: [] }, { settings: { schema: PROPOSAL } }),
  );
  if (run.failure) throw new AgentError(run.failure.code, `The model proposed no groups. ${run.failure.message}`);
  return (data as { groups?: string[] } | undefined)?.groups?.map((name) => oneLine(name, LONGEST_NAME)) ?? [];
}

export async function grouping(
  options: BatchOptions,
  { stdout, log }: Shell,
  given: AsyncIterable<BatchRecord>,
): Promise<BatchMode> {
  const { host, out } = options;
  const { group: question = "", choice, json, output, maxInput } = host.config;
  const limit = new SizeLimit(maxInput);
  const records = await Array.fromAsync(given, (record) => {
    limit.add(record.text.length, "stdin");
    return record;
  });
  const spread = await spreadOf(records, options, host);
  log.waitFor("the model to propose groups");
  const names =
    choice ??
    (out && (await OutFile.groupsIn(out))) ??
    (spread.length > 0 ? await proposed(question, spread, options) : []);
  const distinct = new Map([...(names || []), OTHER].filter(Boolean).map((name) => [name.toLowerCase(), name]));
  const groups = [...distinct.values()];
  log.line("info", "note", `The groups are: ${groups.join(", ")}. --choice sets others.`);

  const counts = new Map<string, { count: number; example: string; confidence: number }>();
  return {
    options: { prompt: `${question}\nWhich group does the input belong to?`, settings: { choice: groups }, groups },
    records: (async function* (): AsyncGenerator<BatchRecord> {
      yield* records;
    })(),
    take({ data, confidence = 0 }, { text }) {
      if (typeof data !== "string") return true;
      const { count = 0, ...best } = counts.get(data) ?? { example: text, confidence };
      counts.set(data, { count: count + 1, ...(confidence > best.confidence ? { example: text, confidence } : best) });
      return true;
    },
    finish() {
      const rows = [...counts].sort(
        ([a, first], [b, second]) => Number(a === OTHER) - Number(b === OTHER) || second.count - first.count,
      );
      for (const [name, { count, example }] of json || output ? [] : rows)
        stdout.write(visible(`${count}\t${name}\t${oneLine(example, LONGEST_EXAMPLE)}\n`));
    },
  };
}
