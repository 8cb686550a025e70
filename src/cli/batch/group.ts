// `--group`: `sort | uniq -c` by meaning. The model names the groups and sorts each record, and code counts.
import { OutFile } from "../../agent/batch/out-file.ts";
import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import { visible } from "../../base/text.ts";
import type { BatchRecord } from "../../input/records.ts";
import { SizeLimit } from "../../input/text.ts";
import type { Shell } from "../shell.ts";
import type { BatchMode } from "./mode.ts";
import { oneLine, proposeGroups } from "./propose-groups.ts";

const OTHER = "other";
const LONGEST_EXAMPLE = 80;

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
  log.waitFor("the model to propose groups");
  const names = choice ?? (out && (await OutFile.groupsIn(out))) ?? (await proposeGroups(question, records, options));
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
