// `--group`: `sort | uniq -c` by meaning. The model names the groups and sorts each record, and code counts.
import { OutFile } from "../../agent/batch/out-file.ts";
import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import { visible } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import type { BatchRecord } from "../../input/records.ts";
import { SizeLimit } from "../../input/text.ts";
import type { Log } from "../log.ts";
import type { Output } from "../output.ts";
import type { BatchMode } from "./mode.ts";
import { openingLine, proposeGroups } from "./propose-groups.ts";

const OTHER = "other";
const LONGEST_EXAMPLE = 80;

/** It reads all the records, since the groups are to cover them. */
export async function settleGroups(
  options: BatchOptions,
  log: Log,
  given: AsyncIterable<BatchRecord>,
): Promise<[Partial<BatchOptions>, BatchRecord[]]> {
  const { host, out } = options;
  const { group: question = "", choice, maxInput } = host.config;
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

  const prompt = `${question}\nWhich group does the input belong to?`;
  return [{ prompt, settings: { choice: groups }, groups }, records];
}

export function countingGroups({ json, output }: Config, stdout: Output): BatchMode {
  const counts = new Map<string, { count: number; example: string; confidence: number }>();
  return {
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
        stdout.write(visible(`${count}\t${name}\t${openingLine(example, LONGEST_EXAMPLE)}\n`));
    },
  };
}
