// Whole processes against a model that answers at once, beside other hosts. The runs are interleaved.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile, QUICK_START } from "../build.ts";
import { pythonPeers } from "./peers/python.ts";
import { instantOllama } from "./support/instant-ollama.ts";
import { AGENT, type Launch, median, scratchFolder, timeRun, weighRun } from "./support/measure.ts";

await compile();

interface Scenario {
  name: string;
  /** The start-up delay of each server, in milliseconds. */
  delays: number[];
  prompt: string;
  answer: string;
}

interface Contender {
  name: string;
  command: string[];
  env?: typeof env;
  /** It takes seconds, so it sits out most rounds. */
  isSlow?: boolean;
}

const SCENARIOS: Scenario[] = [
  { name: "No server", delays: [], prompt: "Say hello", answer: "The answer" },
  { name: "One server, one call", delays: [0], prompt: "Add 1200 and 34", answer: "1234" },
  { name: "Five slow servers", delays: Array(5).fill(1000), prompt: "Say hello", answer: "The answer" },
];
const MODEL = "instant";
const LAUNCHER = join(import.meta.dir, "../bin/agent.mjs");
const SLOW_EVERY = 8;

const { values } = parseArgs({
  options: { rounds: { type: "string", default: "33" }, "no-peers": { type: "boolean" } },
});
const folder = scratchFolder();
const ollama = instantOllama();
const env = { PATH: process.env.PATH, HOME: folder, OLLAMA_HOST: ollama.url.origin };

async function compileHelper(source: string, name: string): Promise<string> {
  const outfile = join(folder, name);
  const entrypoints = [join(import.meta.dir, source)];
  await Bun.build({ entrypoints, compile: { outfile }, ...QUICK_START });
  return outfile;
}

async function write(name: string, text: string): Promise<string> {
  await Bun.write(join(folder, name), text);
  return join(folder, name);
}

const [floor, server] = [
  await compileHelper("peers/floor.ts", "floor"),
  await compileHelper("support/instant-server.ts", "server"),
];
const withPackages = { ...env, HOME: join(folder, "with-packages") };
for (const name of ["one", "two", "three"])
  await Bun.$`${AGENT} plugins new ${name} && ${AGENT} plugins add --yes ${name}`.cwd(folder).env(withPackages).quiet();
const python = values["no-peers"] ? undefined : await pythonPeers();
const mcphost = !values["no-peers"] && Bun.which("mcphost");

async function contendersFor({ delays, prompt }: Scenario): Promise<Contender[]> {
  const entries = delays.map((delay, index) => [`s${index}`, { command: server, args: [String(delay)] }]);
  const servers = JSON.stringify({ mcpServers: Object.fromEntries(entries) });
  const config = await write("servers.json", servers);
  const typed = await write(
    "servers.ts",
    `import { defineConfig } from "pipe-agent";
    import { audit, confirm, truncate } from "pipe-agent/plugins";
    const plugins = [confirm({ deny: ["rm"] }), truncate({ maxTokens: 1000 }), audit({ file: "calls.jsonl" })];
    export default defineConfig({ ...${servers}, plugins });`,
  );
  const agent = [AGENT, "-m", MODEL, prompt];
  const flags = delays.flatMap((delay) => ["--mcp", `'${server}' ${delay}`]);
  const toolbox = delays.length > 0 ? ["-T", `MCP(${JSON.stringify(config)})`] : [];
  return [
    { name: "floor", command: [floor, config, MODEL, prompt] },
    { name: "agent", command: [...agent, ...flags] },
    { name: "agent, TypeScript config", command: [...agent, "--config", typed] },
    { name: "agent, three installed plugins", command: [...agent, ...flags], env: withPackages },
    delays.length > 1 && { name: "agent --lazy", command: [...agent, ...flags, "--lazy"] },
    delays.length === 0 && { name: "agent, from npm", command: ["node", LAUNCHER, ...agent.slice(1)] },
    mcphost && {
      name: "mcphost",
      command: [mcphost, "--config", config, "-m", `ollama/${MODEL}`, "--quiet", "-p", prompt],
      isSlow: delays.length > 1,
    },
    python && { name: "Python loop", command: [...python.loop, config, MODEL, prompt], isSlow: true },
    python && { name: "llm", command: [python.llm, "-m", `ollama/${MODEL}`, ...toolbox, prompt], isSlow: true },
  ].flatMap((contender) => contender || []);
}

async function compare(scenario: Scenario): Promise<void> {
  const rows = (await contendersFor(scenario)).map((contender) => {
    const launch: Launch = { command: contender.command, cwd: folder, env: contender.env ?? env };
    return { ...contender, launch, times: [] as number[], peaks: [] as number[] };
  });
  const rounds = Number(values.rounds) / (scenario.delays.length > 1 ? 2 : 1);
  // Not timed: it fills every host's caches.
  for (const { launch } of rows) await timeRun(launch);
  for (let round = 0; round < rounds; round++) {
    for (const { name, launch, isSlow, times, peaks } of rows) {
      if (isSlow && round % SLOW_EVERY > 0) continue;
      const { ms, stdout } = await timeRun(launch);
      if (!stdout.includes(scenario.answer)) throw new Error(`${name} gave a wrong answer: ${stdout}`);
      times.push(ms);
      if (round === 0 || (!isSlow && round % SLOW_EVERY === 0)) peaks.push((await weighRun(launch)).mib);
    }
  }
  const results = rows.map(({ name, times, peaks }) => ({ name, ms: median(times), mib: median(peaks) }));
  const [base = { ms: NaN, mib: NaN }] = results;
  for (const { name, ms, mib } of results) {
    const cells = [
      scenario.name,
      name,
      ms.toFixed(1),
      (ms / base.ms).toFixed(2),
      mib.toFixed(0),
      (mib / base.mib).toFixed(2),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

if (!values["no-peers"] && !mcphost) console.error("mcphost is not on PATH, so it is left out.");
console.log("| Case | Host | ms | × floor | MiB | × floor |\n|---|---|---|---|---|---|");
for (const scenario of SCENARIOS) await compare(scenario);
await ollama.stop(true);
