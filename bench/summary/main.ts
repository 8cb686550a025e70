// Summaries on a real model: what they name, what they make up, and what they cost.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../../build.ts";
import { modelTime } from "../eval/reply-cache.ts";
import { AGENT } from "../support/measure.ts";
import { CASES, type Case } from "./cases.ts";
import { executable, measured, plainRequest, type Summarizer } from "./hosts.ts";
import { rouge } from "./rouge.ts";

const USAGE = `Usage: npm run bench:summary -- texts | meetings FOLDER | logs FOLDER [options]
  --model NAME     default smollm3
  --hosts LIST     of agent, plain, release and rtk
  --release PATH   the executable of an earlier release
  --only REGEX     the texts whose id matches
  --show           prints the summaries of the texts for tuning`;
/** The ten shortest of QMSum (Zhong and others, 2021; MIT), from its folder data/Product/all. */
const MEETINGS = "ES2005a TS3010a IS1004a ES2010a ES2013a IS1005a ES2003a IS1003a IS1001d IS1001a".split(" ");
/** What is wrong in each of Loghub's samples (Zhu and others, 2023), model-labelled. */
const CAUSES: Record<string, RegExp> = {
  "tune-OpenSSH": /failed (password|log|auth)|authentication fail|brute/i,
  "tune-Hadoop": /no ?route ?to ?host|contacting (the )?(RM|resource)|network/i,
  "tune-Apache": /mod_jk|workerEnv/i,
  "report-Linux": /authentication fail|failed (log|auth)/i,
  "report-Zookeeper": /connection.{0,12}(broke|break)|broken connection|cannot open channel/i,
  "report-HDFS": /exception.{0,20}serving|serving.{0,40}exception/i,
  "report-BGL": /TLB|storage interrupt|ciod/i,
  "report-OpenStack": /unknown base file/i,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "smollm3" },
    hosts: { type: "string", default: "agent,plain" },
    release: { type: "string", default: "" },
    only: { type: "string", default: "" },
    show: { type: "boolean" },
  },
});
const [what = "", folder = ""] = positionals;
const pathOf = (...names: string[]): string => resolve(process.env.INIT_CWD ?? ".", ...names);
const isChosen = (id: string): boolean => new RegExp(values.only).test(id);

const HOSTS: Record<string, Summarizer> = {
  agent: executable(AGENT),
  plain: plainRequest,
  rtk: plainRequest,
  release: executable(pathOf(values.release)),
};

/** Figures to add up, by the heading of their column. */
type Row = Record<string, number>;

interface Trial {
  id: string;
  prompt: string;
  text: string;
  score(summary: string, promptTokens: number): Row;
}

/** Where rtk has no filter, it passes the output on as it is. */
async function textTrial({ id, prompt, isOutput, points, claims }: Case, host: string): Promise<Trial> {
  const [own, filtered] = ["txt", "rtk.txt"].map((end) => Bun.file(join(import.meta.dir, "texts", `${id}.${end}`)));
  const text = (await (host === "rtk" && (await filtered?.exists()) ? filtered : own)?.text()) ?? "";
  const score = (summary: string, promptTokens: number): Row => ({
    Points: points.length,
    Named: points.filter((point) => point.test(summary)).length,
    "With a false claim": Number(
      summary.split(/(?<=[.!?])\s|[\n。]/).some((sentence) => claims.some((claim) => claim.test(sentence))),
    ),
    "Prompt tokens for commands": isOutput ? promptTokens : 0,
  });
  return { id, prompt, text, score };
}

async function meetingTrial(id: string): Promise<Trial> {
  const { meeting_transcripts: turns, general_query_list: queries } = await Bun.file(
    pathOf(folder, `${id}.json`),
  ).json();
  const text = turns.map(({ speaker, content }: Record<string, string>) => `${speaker}: ${content}\n`).join("");
  const score = (summary: string): Row =>
    Object.fromEntries([1, 2].map((size) => [`ROUGE-${size}, summed`, 100 * rouge(summary, queries[0].answer, size)]));
  return { id, prompt: "summarize", text, score };
}

async function logTrial([id, cause]: [string, RegExp]): Promise<Trial> {
  const text = await Bun.file(pathOf(folder, `${id.split("-")[1]}_2k.log`)).text();
  return { id, prompt: "summarize", text, score: (summary) => ({ "Cause named": Number(cause.test(summary)) }) };
}

const TRIALS: Record<string, (host: string) => Promise<Trial>[]> = {
  texts: (host) => CASES.filter(({ isOutput }) => isOutput || host !== "rtk").map((one) => textTrial(one, host)),
  meetings: () => MEETINGS.map(meetingTrial),
  logs: () => Object.entries(CAUSES).map(logTrial),
};

async function totalOf(host: string, summarize: Summarizer, trials: Trial[]): Promise<Row> {
  const total: Row = {};
  for (const { id, prompt, text, score } of trials.filter(({ id }) => isChosen(id))) {
    const { summary, ...cost } = await measured(summarize, values.model, prompt, text);
    const { promptTokens } = cost;
    const row = { Texts: 1, ...score(summary, promptTokens), Read: promptTokens, "Model time": modelTime(cost) };
    for (const [name, value] of Object.entries(row)) total[name] = (total[name] ?? 0) + value;
    console.error(`${host} ${id}: ${Object.values(row).slice(1).map(Math.round).join(" ")}`);
    if (values.show && !id.startsWith("report")) console.error(`${summary}\n`);
  }
  return total;
}

const [hosts, trialsOf] = [values.hosts.split(","), TRIALS[what]];
if (!trialsOf || !hosts.every((host) => HOSTS[host]) || (hosts.includes("release") && !values.release)) {
  console.error(USAGE);
  process.exit(2);
}
await compile();
for (const [at, host] of hosts.entries()) {
  const total = await totalOf(host, HOSTS[host] as Summarizer, await Promise.all(trialsOf(host)));
  const headings = ["Host", ...Object.keys(total)];
  if (at === 0) console.log(`| ${headings.join(" | ")} |\n|${"---|".repeat(headings.length)}`);
  console.log(`| ${[host, ...Object.values(total).map(Math.round)].join(" | ")} |`);
}
