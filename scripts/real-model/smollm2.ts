import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Ollama } from "ollama/browser";
import { CACHE, type RealOllama, say, Unavailable } from "./ollama.ts";

/** SmolLM2-1.7B-Instruct by Hugging Face, Apache-2.0. */
const SOURCE = "https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/main";
const FILES = [
  ...["config", "generation_config", "special_tokens_map", "tokenizer", "tokenizer_config"].map(
    (name) => `${name}.json`,
  ),
  "model.safetensors",
];
const PROGRESS_STEP = 250e6;

async function download(name: string, folder: string): Promise<void> {
  const path = join(folder, name);
  if (existsSync(path)) return;
  const response = await fetch(`${SOURCE}/${name}`).catch((error) => {
    throw new Unavailable(`Hugging Face cannot be reached: ${error.message}`);
  });
  if (!response.ok || !response.body) throw new Unavailable(`Hugging Face answered ${response.status} for ${name}.`);
  rmSync(`${path}.part`, { force: true });
  const writer = Bun.file(`${path}.part`).writer();
  let bytes = 0;
  for await (const chunk of response.body) {
    writer.write(chunk);
    await writer.flush();
    bytes += chunk.length;
    if (bytes % PROGRESS_STEP < chunk.length) say(`  ${name}: ${Math.round(bytes / 1e6)} MB`);
  }
  await writer.end();
  renameSync(`${path}.part`, path);
}

/** Makes `smollm2-tools`, which calls tools natively, and `smollm2-plain`, the same weights with no tool support. */
export async function ensureSmolLm2({ url, program }: RealOllama): Promise<string> {
  const { models } = await new Ollama({ host: url }).list();
  if (models.some(({ name }) => name === "smollm2-tools:latest")) return "smollm2-tools";

  const folder = join(CACHE, "smollm2");
  mkdirSync(join(folder, "weights"), { recursive: true });
  say("Downloading SmolLM2-1.7B-Instruct (3.4 GB) from Hugging Face");
  for (const name of FILES) await download(name, join(folder, "weights"));
  for (const kind of ["plain", "tools"]) {
    say(`Importing smollm2-${kind}`);
    await Bun.write(join(folder, "Modelfile"), Bun.file(join(import.meta.dir, `Modelfile.${kind}`)));
    const create = Bun.spawn([await program(), "create", `smollm2-${kind}`], {
      cwd: folder,
      env: { ...process.env, OLLAMA_HOST: url },
      // Its progress display is thousands of lines anywhere but on a terminal.
      stderr: process.stderr.isTTY ? "inherit" : "pipe",
    });
    const [code, log] = await Promise.all([create.exited, create.stderr?.text()]);
    if (code !== 0) throw new Error(`Ollama could not import smollm2-${kind}. ${log?.trim().split("\n").at(-1) ?? ""}`);
  }
  rmSync(folder, { recursive: true });
  return "smollm2-tools";
}
