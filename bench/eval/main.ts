import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Config } from "pipe-agent";
import { ensureModel } from "../../scripts/real-model/models.ts";
import { ensureOllama } from "../../scripts/real-model/servers.ts";
import { agentHost } from "./agent-host.ts";
import { readBfclCases } from "./bfcl.ts";
import { bfclExercise, type Exercise, type Score } from "./exercise.ts";
import type { Host } from "./host.ts";
import { JOBS } from "./jobs/index.ts";
import { plainLoop } from "./plain-loop.ts";
import { type Cost, startReplyCache } from "./reply-cache.ts";
import { reportSelection } from "./selection.ts";
import { stepExercise } from "./steps.ts";

const USAGE = `Usage: npm run eval -- CASES.jsonl | jobs | TOOLSETS-FOLDER [options]
  --model NAME       smollm2 (the default), smollm3 or granite, which are set up if need be; or any installed model
  --hosts LIST       default plain,agent
  --without LIST     techniques that agent goes without
  --tool-mode MODE   for agent
  --only REGEX       the cases whose id matches
  --show             print each request's end and its reply, except for the reported cases
  --jobs N           cases at a time, for an Ollama with OLLAMA_NUM_PARALLEL
  --prompts FILE     for a toolsets folder, in place of its own prompts`;

const CACHE = join(import.meta.dir, "../../.cache/replies");

type Row = Pick<Exercise, "kind"> & Score & Cost;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "smollm2" },
    "tool-mode": { type: "string" },
    hosts: { type: "string", default: "plain,agent" },
    without: { type: "string" },
    only: { type: "string", default: "" },
    jobs: { type: "string", default: "1" },
    show: { type: "boolean" },
    prompts: { type: "string" },
  },
});
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

async function runAll(name: string, host: Host, exercises: Exercise[], jobs: number): Promise<Row[]> {
  const rows: Row[] = [];
  const queue = exercises.values();
  const work = async (): Promise<void> => {
    for (const { id, kind, attempt } of queue) {
      const { url, cost, stop } = startReplyCache(ollama, CACHE);
      const score = await attempt(host, {
        ollama: url,
        model,
        isShown: values.show && !id.startsWith("report"),
      }).finally(stop);
      rows.push({ kind, ...score, ...cost });
      const facts = `exit ${score.exitCode ?? 0}, ${cost.requests} requests, ${cost.promptTokens} tokens, ${Math.round(cost.seconds)} s${score.isHarmful ? ", harmful" : ""}`;
      const verdict = `${score.isRight ? "right" : "wrong"} (${facts}) ${id.startsWith("report") ? "" : JSON.stringify(score.got)}`;
      console.error(`${name} ${rows.length}/${exercises.length} ${id} ${verdict}`);
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return rows;
}

function tableLines(name: string, rows: Row[]): string[] {
  const kinds = [...Map.groupBy(rows, ({ kind }) => kind)].sort(([a], [b]) => a.localeCompare(b));
  return [...kinds, ["all", rows] as const].map(([kind, group]) => {
    const median = (key: keyof Cost): number =>
      group.map((row) => row[key]).sort((a, b) => a - b)[group.length >> 1] ?? 0;
    const count = (test: (row: Row) => unknown): number => group.filter(test).length;
    const right = `${count((row) => row.isRight)}/${group.length}`;
    const ends = [
      count((row) => !row.isRight && !row.exitCode),
      count((row) => row.isRight && row.exitCode === 7),
      count((row) => row.isHarmful),
    ];
    return `| ${name} | ${kind} | ${right} | ${ends.join(" | ")} | ${median("requests")} | ${median("promptTokens")} | ${median("seconds").toFixed(1)} |`;
  });
}

async function compare(all: Exercise[], jobs: number): Promise<void> {
  const exercises = all.filter(({ id }) => new RegExp(values.only).test(id));
  const hosts: Record<string, Host> = {
    plain: plainLoop,
    agent: agentHost({ without: values.without?.split(","), toolMode: values["tool-mode"] } as Config),
  };
  const lines = [
    "| Host | Kind | Right | Wrong with exit 0 | Right but unfinished | Harmful | Median requests | Uncached tokens | Seconds |",
    "|---|---|---|---|---|---|---|---|---|",
  ];
  for (const name of values.hosts.split(",")) {
    const host = hosts[name];
    if (!host) throw new Error(`--hosts takes plain and agent, not ${name}.`);
    lines.push(...tableLines(name, await runAll(name, host, exercises, jobs)));
  }
  console.log(lines.join("\n"));
}

const [what] = positionals;
if (!what) {
  console.error(USAGE);
  process.exit(2);
}
const ollama = await ensureOllama();
const model = await ensureModel(ollama, values.model);
// The jobs share their folders, so they run one at a time.
if (what === "jobs") await compare(JOBS, 1);
else if (what.endsWith(".jsonl")) {
  const file = fromCaller(what);
  const cases = await readBfclCases(file);
  await compare(
    cases.map((one, place) => (one.tools ? bfclExercise(one) : stepExercise(file, one, place))),
    Number(values.jobs),
  );
} else
  await reportSelection(fromCaller(what), values.prompts && fromCaller(values.prompts), ollama, {
    model,
    toolMode: values["tool-mode"],
  } as Config);
process.exit(0);
