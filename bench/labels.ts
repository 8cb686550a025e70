// bench:labels RECORDS.jsonl EXAMPLES.jsonl [--model NAME] [--tune] [--no-examples]. A line is { text, label }.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../build.ts";
import { readRowFile } from "../src/config/row-file.ts";
import { AGENT, scratchFolder, timeRun } from "./support/measure.ts";

/** With `--tune`, one in so many examples is labelled from the others, and the records stay unseen. */
const HELD_OUT = 4;

const { values, positionals } = parseArgs({
  options: {
    model: { type: "string", default: "smollm3" },
    tune: { type: "boolean" },
    "no-examples": { type: "boolean" },
  },
  allowPositionals: true,
});
const [given = [], all = []] = await Promise.all(positionals.map((path) => readRowFile(path, console.error)));
const records = values.tune ? all.filter((_row, at) => at % HELD_OUT === 0) : given;
const asLines = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const examples = join(scratchFolder(), "examples.jsonl");
await Bun.write(examples, asLines(all.filter((row) => !records.includes(row))));
const teaching = values["no-examples"]
  ? ["--choice", [...new Set(all.map(({ label }) => label))].join()]
  : ["--examples", examples];

await compile();
const { stdout, ms } = await timeRun({
  command: [AGENT, "script", "label", "--no-config", "--model", values.model, "--output", "jsonl", ...teaching],
  stdin: new Blob(records.map(({ text }) => `${text}\n`)),
});
const answers = (Bun.JSONL.parse(stdout) as { answer: string; confidence?: number }[]).map((row, at) => ({
  ...row,
  isRight: row.answer === records[at]?.label,
}));
const { right = [], wrong = [] } = Object.groupBy(answers, ({ isRight }) => (isRight ? "right" : "wrong"));
if (values.tune) for (const row of wrong) console.error(JSON.stringify(row), records[answers.indexOf(row)]?.label);
console.log(`${right.length} of ${records.length} right, ${(ms / 1000 / records.length).toFixed(1)} s a record.`);

if (answers.every(({ confidence }) => confidence !== undefined)) {
  const pairs = right.flatMap((a) =>
    wrong.map((b) => (Math.sign(Number(a.confidence) - Number(b.confidence)) + 1) / 2),
  );
  const sure = answers.filter(({ confidence = 0 }) => confidence >= 0.9);
  console.log(
    `A right answer has more confidence than a wrong one in ${((100 * pairs.reduce((sum, won) => sum + won, 0)) / pairs.length).toFixed(0)}% of pairs.`,
  );
  console.log(
    `Of the ${sure.length} with a confidence of 0.9 or more, ${sure.filter(({ isRight }) => isRight).length} are right.`,
  );
}
