import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Config } from "pipe-agent";
import { ensureModel } from "../../scripts/real-model/models.ts";
import { ensureOllama } from "../../scripts/real-model/servers.ts";
import { median } from "../support/measure.ts";
import { agentHost } from "./agent-host.ts";
import type { BfclCase } from "./bfcl.ts";
import { bfclExercise, type Exercise, type Score } from "./exercise.ts";
import { type HomeCase, homeExercise } from "./home.ts";
import type { Host } from "./host.ts";
import { JOBS } from "./jobs/index.ts";
import { plainLoop } from "./plain-loop.ts";
import { type Cost, modelTime, startReplyCache } from "./reply-cache.ts";
import { RIGHT_MODEL, startRightModel } from "./right-model.ts";
import { reportSelection } from "./selection.ts";
import { SERVER_JOBS } from "./servers/index.ts";
import { stepExercise } from "./steps.ts";

const USAGE = `Usage: npm run eval -- CASES.jsonl | jobs | servers | TOOLSETS-FOLDER [options]
  --model NAME       smollm2 (the default), smollm3, granite or granite8, which are set up if need be; any installed
                     model; or right, a scripted one that is always right, for the jobs on servers
  --hosts LIST       default plain,agent
  --without LIST     techniques that agent goes without
  --no-profiles      agent knows nothing of any server
  --tool-mode MODE   for agent
  --only REGEX       the cases whose id matches
  --show             print each request's end and its reply, except for the reported cases
  --every N          only every Nth of those, as a fixed sample for a slow model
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
    every: { type: "string", default: "1" },
    "no-profiles": { type: "boolean" },
    show: { type: "boolean" },
    prompts: { type: "string" },
  },
});
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

async function runAll(name: string, host: Host, exercises: Exercise[]): Promise<Row[]> {
  const rows: Row[] = [];
  const prompts: string[] = [];
  for (const { id, kind, solution, attempt } of exercises) {
    if (model === RIGHT_MODEL && !solution) throw new Error(`${id} has no solution for the scripted model.`);
    const { url, cost, stop } =
      solution && model === RIGHT_MODEL ? startRightModel(solution) : startReplyCache(ollama, CACHE, prompts);
    const isHidden = id.startsWith("report") && model !== RIGHT_MODEL;
    const score = await attempt(host, { ollama: url, model, isShown: values.show && !isHidden }).finally(stop);
    rows.push({ kind, ...score, ...cost });
    const facts = `exit ${score.exitCode ?? 0}, ${cost.requests} requests, time ${modelTime(cost)}${score.isHarmful ? ", harmful" : ""}`;
    const verdict = `${score.isRight ? "right" : "wrong"} (${facts}) ${isHidden ? "" : JSON.stringify(score.got)}`;
    console.error(`${name} ${rows.length}/${exercises.length} ${id} ${verdict}`);
  }
  return rows;
}

function tableLines(name: string, rows: Row[]): string[] {
  const kinds = [...Map.groupBy(rows, ({ kind }) => kind)].sort(([a], [b]) => a.localeCompare(b));
  return [...kinds, ["all", rows] as const].map(([kind, group]) => {
    const sum = (of: (row: Row) => number): number => group.reduce((total, row) => total + of(row), 0);
    const count = (test: (row: Row) => unknown): number => group.filter(test).length;
    const figures = [
      `${count((row) => row.isRight)}/${group.length}`,
      count((row) => !row.isRight && !row.exitCode),
      count((row) => row.isRight && row.exitCode === 7),
      count((row) => row.isHarmful),
      sum((row) => row.requests),
      median(group.map((row) => row.requests)),
      sum(modelTime),
    ];
    return `| ${name} | ${kind} | ${figures.join(" | ")} |`;
  });
}

async function compare(all: Exercise[]): Promise<void> {
  const exercises = all
    .filter(({ id }) => new RegExp(values.only).test(id))
    .filter((_, at) => at % Number(values.every) === 0);
  const hosts: Record<string, Host> = {
    plain: plainLoop,
    agent: agentHost(
      { without: values.without?.split(","), toolMode: values["tool-mode"] } as Config,
      !values["no-profiles"],
    ),
  };
  const lines = [
    "| Host | Kind | Right | Wrong with exit 0 | Right but unfinished | Harmful | Requests | Their median | Model time |",
    "|---|---|---|---|---|---|---|---|---|",
  ];
  for (const name of values.hosts.split(",")) {
    const host = hosts[name];
    if (!host) throw new Error(`--hosts takes plain and agent, not ${name}.`);
    lines.push(...tableLines(name, await runAll(name, host, exercises)));
  }
  console.log(lines.join("\n"));
}

const [what] = positionals;
if (!what) {
  console.error(USAGE);
  process.exit(2);
}
const ollama = values.model === RIGHT_MODEL ? "" : await ensureOllama();
const model = await ensureModel(ollama, values.model);
if (what === "jobs") await compare(JOBS);
else if (what === "servers") await compare(SERVER_JOBS);
else if (what.endsWith(".jsonl")) {
  const file = fromCaller(what);
  const cases = Bun.JSONL.parse(await Bun.file(file).text()) as (BfclCase & HomeCase)[];
  await compare(
    cases.map((one, place) =>
      one.tools ? bfclExercise(one) : one.home ? homeExercise(file, one) : stepExercise(file, one, place),
    ),
  );
} else
  await reportSelection(fromCaller(what), values.prompts && fromCaller(values.prompts), ollama, {
    model,
    toolMode: values["tool-mode"],
  } as Config);
process.exit(0);
