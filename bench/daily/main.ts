// The commands of every day, as whole processes on a real model.
import { parseArgs } from "node:util";
import type { ResultEvent } from "pipe-agent";
import { compile } from "../../build.ts";
import { AGENT, scratchFolder } from "../support/measure.ts";
import { FOLDER, TASKS } from "./commands.ts";
import { FIELDS } from "./fields.ts";
import { PROMPTS } from "./prompts.ts";

const USAGE = `Usage: npm run bench:daily -- brief | wordy | shell | fields | filter RECORDS.jsonl | group RECORDS.jsonl [options]
  --model NAME   default smollm3
  --first N      only the first N prompts, tasks or labels`;
/** A wordy answer is cut here, so the saving is at least what is reported. */
const MOST_TOKENS = 150;
const DESCRIPTIONS = {
  routing: "asks for a routing number",
  report_fraud: "reports fraud",
  pin_change: "is about a PIN",
  bill_due: "asks when a bill is due",
  transfer: "asks to transfer money",
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: "string", default: "smollm3" }, first: { type: "string", default: "Infinity" } },
});
const [what = "", path = ""] = positionals;
const first = <T>(all: T[]): T[] => all.slice(0, Number(values.first));
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const asLines = (texts: string[]): string => texts.map((text) => `${text}\n`).join("");

async function results(flags: string[], input?: string, config = {}): Promise<ResultEvent[]> {
  const file = `${scratchFolder()}/config.json`;
  await Bun.write(file, JSON.stringify(config));
  const child = Bun.spawn([AGENT, "--json", "--config", file, "--model", values.model, ...flags], {
    stdio: [input ? new Blob([input]) : "ignore", "pipe", "ignore"],
    env: { ...process.env, SHELL: "/bin/bash", XDG_CONFIG_HOME: scratchFolder() },
  });
  return (Bun.JSONL.parse(await child.stdout.text()) as ResultEvent[]).filter(({ type }) => type === "result");
}

async function answers(without: string[]): Promise<void> {
  let [tokens, right, cut] = [0, 0, 0];
  for (const [prompt, wanted, input] of first(PROMPTS)) {
    const [result] = await results(["--max-tokens", String(MOST_TOKENS), prompt], input, { without });
    const isRight = wanted.every((pattern) => pattern.test(result?.text ?? ""));
    console.error(`${prompt}: ${result?.usage.output} tokens, ${isRight ? "right" : "wrong"}`);
    [tokens, right, cut] = [
      tokens + (result?.usage.output ?? 0),
      right + Number(isRight),
      cut + Number(result?.exitCode === 5),
    ];
  }
  console.log(
    `${right} of ${first(PROMPTS).length} are right, in ${tokens} tokens. ${cut} were cut at ${MOST_TOKENS}.`,
  );
}

/** A model's command may do anything, so it sees the disk read-only but for its folder, and has no network. */
async function commands(): Promise<void> {
  if (!Bun.which("bwrap")) throw new Error("The commands run under bubblewrap. Install it: apt install bubblewrap");
  let [right, refused, broken] = [0, 0, 0];
  for (const [task, check] of first(TASKS)) {
    const [{ text = "" } = {}] = await results(["--shell", "--max-tokens", String(MOST_TOKENS), task]);
    const cwd = scratchFolder();
    const script = `${FOLDER}\nout=$(timeout 5 bash -c "$1" 2>/dev/null)\n${check}`;
    const jail = [
      "bwrap",
      "--ro-bind",
      "/",
      "/",
      "--dev",
      "/dev",
      "--bind",
      cwd,
      cwd,
      "--unshare-all",
      "--die-with-parent",
    ];
    const isRight = !!text && Bun.spawnSync([...jail, "bash", "-c", script, "bash", text], { cwd }).success;
    console.error(`${task}: ${isRight ? "right" : "wrong"}`);
    [right, refused] = [right + Number(isRight), refused + Number(!text)];
    broken += Number(!Bun.spawnSync(["bash", "-n", "-c", text]).success);
  }
  console.log(`${right} of ${first(TASKS).length} are right, ${refused} gave no command, and ${broken} do not parse.`);
}

async function fields(): Promise<void> {
  const verdicts: boolean[] = [];
  let lost = 0;
  for (const [schema, rows] of first(FIELDS)) {
    const names = schema.split(", ").map((field) => field.split(" ")[0] as string);
    const all = await results(
      ["--each", "--schema", schema, "extract the fields"],
      asLines(rows.map(([text]) => text)),
    );
    for (const [at, [, ...wanted]] of rows.entries())
      for (const [place, name] of names.entries()) {
        const value = Object(all[at]?.data)[name];
        verdicts.push(String(value).toLowerCase() === String(wanted[place]).toLowerCase());
        lost += Number(value === null && wanted[place] !== null);
      }
  }
  console.log(
    `${verdicts.filter(Boolean).length} of ${verdicts.length} fields are right. ${lost} are empty that the text has.`,
  );
}

const labelled = async (): Promise<Record<"text" | "label", string>[]> =>
  Bun.JSONL.parse(await Bun.file(path).text()) as Record<"text" | "label", string>[];

async function filter(): Promise<void> {
  const rows = await labelled();
  let [hits, kept, wanted, tokens, records] = [0, 0, 0, 0, 0];
  for (const [label, description] of first(Object.entries(DESCRIPTIONS))) {
    const all = await results(["--filter", description], asLines(rows.map(({ text }) => text)));
    const fitting = all.filter(({ data }) => data === "yes");
    const own = fitting.filter(({ line = 0 }) => rows[line - 1]?.label === label).length;
    console.error(`${label}: ${fitting.length} kept, ${own} rightly`);
    [hits, kept, wanted] = [
      hits + own,
      kept + fitting.length,
      wanted + rows.filter((row) => row.label === label).length,
    ];
    [tokens, records] = [tokens + sum(all.map(({ usage }) => usage.output)), records + all.length];
  }
  console.log(
    `${kept} kept, ${hits} of the ${wanted} that fit: F1 ${((2 * hits) / (kept + wanted)).toFixed(2)}. ${(tokens / records).toFixed(2)} tokens a record.`,
  );
}

async function group(): Promise<void> {
  const rows = await labelled();
  const all = await results(["--group", "what do they want?"], asLines(rows.map(({ text }) => text)));
  const pairs = rows.map(({ label }, at) => ({ label, group: String(all[at]?.data) }));
  const inMajority = (by: "label" | "group", of: "label" | "group"): number =>
    sum(
      [...Map.groupBy(pairs, (pair) => pair[by]).values()].map((own) =>
        Math.max(...[...Map.groupBy(own, (pair) => pair[of]).values()].map(({ length }) => length)),
      ),
    );
  console.log(
    [...Map.groupBy(pairs, ({ group }) => group)].map(([name, { length }]) => `${length} ${name}`).join(", "),
  );
  console.log(
    `${inMajority("label", "group")} of ${rows.length} are in the group of their label's majority, and ${inMajority("group", "label")} have their group's commonest label.`,
  );
}

const work = { brief: () => answers([]), wordy: () => answers(["brevity"]), shell: commands, fields, filter, group }[
  what
];
if (!work) {
  console.error(USAGE);
  process.exit(2);
}
await compile();
await work();
