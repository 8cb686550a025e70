// Does the main job on a real model, getting Ollama and a model first if need be.

import { join } from "node:path";
import { Ollama } from "ollama/browser";
import { compile } from "../build.ts";
import { messageOf } from "../src/base/errors.ts";
import { chooseModel } from "../src/models/ollama/catalog.ts";
import { ensureModel } from "./real-model/models.ts";
import { say } from "./real-model/programs.ts";
import { ensureOllama } from "./real-model/servers.ts";

await compile();

const SMALL_MODEL = "qwen3:1.7b";
const DIST = join(import.meta.dir, "../dist");
const PIPELINES = [
  'cat notes.txt | agent "summarize in two sentences"',
  'agent --dir . "Open notes.txt. What is the gate code number?"',
  'agent --plugin calculator --json "What is 1234 * 5678?" | grep -v \'"type":"text"\'',
];

async function pull(client: Ollama): Promise<string> {
  say(`Pulling ${SMALL_MODEL}`);
  let shown = "";
  for await (const { status, completed = 0, total } of await client.pull({ model: SMALL_MODEL, stream: true })) {
    const line = total ? `  ${status} ${Math.floor((completed / total) * 10) * 10}%` : `  ${status}`;
    if (line !== shown) say(line);
    shown = line;
  }
  return SMALL_MODEL;
}

async function findModel(url: string): Promise<string> {
  const client = new Ollama({ host: url });
  const installed = await chooseModel(client).catch(() => undefined);
  if (installed?.supports.tools) return installed.name;
  return pull(client).catch(() => {
    say("Ollama's library cannot be reached.");
    return ensureModel(url, "smollm2");
  });
}

async function demonstrate(): Promise<void> {
  const url = await ensureOllama();
  const model = await findModel(url);
  say(`Using ${model}. On a CPU, each answer may take a minute.`);
  const env = { ...process.env, PATH: `${DIST}:${process.env.PATH}`, OLLAMA_HOST: url, AGENT_MODEL: model };
  for (const pipeline of PIPELINES) {
    console.log(`\n$ ${pipeline}`);
    const script = `agent() { command agent --no-config --temperature 0 "$@"; }; ${pipeline}`;
    const cwd = join(import.meta.dir, "../examples");
    const code = await Bun.spawn(["bash", "-o", "pipefail", "-c", script], { cwd, env, stdout: "inherit" }).exited;
    if (code !== 0) throw new Error(`That ended with exit code ${code}.`);
  }
  console.log(`\nTo put agent on your PATH:\n  mkdir -p ~/.local/bin && cp "${DIST}/agent" ~/.local/bin/`);
}

await demonstrate().catch((error) => {
  say(messageOf(error));
  process.exit(1);
});
process.exit(0);
