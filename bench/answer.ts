// Time to the answer on a real model with 35 real tools, beside the Python loop, and how well Ollama's cache holds.

import { parseArgs } from "node:util";
import { compile } from "../build.ts";
import { baseOf, parseHost } from "../src/system/address.ts";
import { pythonPeers } from "./peers/python.ts";
import { AGENT, scratchFolder, timeRun } from "./support/measure.ts";
import { type Exchange, startRecorder } from "./support/recorder.ts";
import { setUpServers } from "./support/three-servers.ts";

await compile();

const { values } = parseArgs({
  options: {
    model: { type: "string", default: "smollm3" },
    "tool-mode": { type: "string", default: "auto" },
    "no-peers": { type: "boolean" },
  },
});
const { model } = values;
const cwd = scratchFolder();
const recorder = startRecorder(baseOf(parseHost(process.env.OLLAMA_HOST)));
const env = { ...process.env, OLLAMA_HOST: recorder.url, XDG_CONFIG_HOME: cwd, XDG_CACHE_HOME: scratchFolder() };

/** A model wrote these, one for each server. */
const QUESTIONS: [prompt: string, answer: RegExp][] = [
  [`Read the file ${cwd}/door.txt. What is the door code?`, /4821/],
  [`Check the status of the git repository ${cwd}. Which branch is it on?`, /harbour/],
  ["Search the knowledge graph for Ada. Where does she live?", /Tromso/],
];
const RECORDS = ["It crashes on start", "How do I log in?", "The export is empty", "Is there a dark mode?"];

const sum = (exchanges: Exchange[], key: "promptTokens" | "promptMs"): number =>
  exchanges.reduce((total, exchange) => total + exchange[key], 0);
const seconds = (ms: number): string => (ms / 1000).toFixed(1);

/** A run that fails has taken its time too, and counts as wrong. */
async function ask(host: string, command: string[], answer: RegExp): Promise<void> {
  const started = performance.now();
  const { stdout } = await timeRun({ command, cwd, env }).catch((error) => ({
    stdout: "",
    said: console.error(error.message),
  }));
  const [ms, exchanges] = [performance.now() - started, recorder.take()];
  console.error(`${host}: ${stdout.trim()}`);
  const verdict = answer.test(stdout) ? "right" : "wrong";
  const loading = Math.max(...exchanges.map(({ loadMs }) => loadMs));
  const cells = [seconds(ms), exchanges.length, sum(exchanges, "promptTokens"), seconds(sum(exchanges, "promptMs"))];
  console.log(`| ${host} | ${verdict} | ${cells.join(" | ")} | ${seconds(loading)} |`);
}

const config = await setUpServers(cwd);
const agent = [
  AGENT,
  "--config",
  config,
  "-m",
  model,
  "--max-tokens",
  "256",
  "--max-steps",
  "4",
  "--no-ask",
  "--no-think",
  "--tool-mode",
  values["tool-mode"],
];
const loop = values["no-peers"] ? undefined : (await pythonPeers()).loop;
// Not timed: uvx installs the git server.
await timeRun({ command: [AGENT, "tools", "--config", config], cwd, env });

console.log(
  "| Run | Answer | Seconds | Requests | Prompt tokens | Seconds on the prompt | Seconds loading |\n|---|---|---|---|---|---|---|",
);
for (const [host, command] of Object.entries({ ...(loop && { "Python loop": [...loop, config, model] }), agent })) {
  await recorder.unload(model);
  for (const [index, [prompt, answer]] of QUESTIONS.entries())
    await ask(`${host}, ${index === 0 ? "cold" : "the next job"}`, [...command, prompt], answer);
}

await recorder.unload(model);
const instruction =
  "You sort support tickets. A bug says that something is broken; a question asks how or whether. Label this one.";
const each = [...agent, "--no-tools", "--each", "--choice", "bug,question", instruction];
await timeRun({ command: each, cwd, env, stdin: new Blob([RECORDS.join("\n")]) });
const readings = recorder
  .take()
  .map(({ promptMs, promptTokens }) => `${seconds(promptMs)} s for ${promptTokens} tokens`);
console.log(`--each spends on each record's prompt: ${readings.join(", ")}.`);
await recorder.stop();
