import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Ollama } from "ollama/browser";
import { CACHE, ensureProgram, say, succeeds, Unavailable } from "./programs.ts";

interface Checkpoint {
  repository: string;
  gigabytes: number;
  files: string[];
  /** The Ollama models that are made of it, each from the Modelfile of its name. The last is the one to use. */
  imports: string[];
  quantization?: string;
}

const TOKENIZER = ["config.json", "tokenizer.json", "tokenizer_config.json"];
const SMOLLM2 = [...TOKENIZER, "generation_config.json", "special_tokens_map.json", "model.safetensors"];
const shards = (count: number): string[] =>
  Array.from({ length: count }, (_, at) => `model-0000${at + 1}-of-0000${count}.safetensors`);
const TWO_SHARDS = [...TOKENIZER, ...shards(2)];
const PROGRESS_STEP = 250e6;

/** By Hugging Face and IBM, all under Apache-2.0. */
const CHECKPOINTS: Record<string, Checkpoint> = {
  smollm2: {
    repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    gigabytes: 3.4,
    files: SMOLLM2,
    imports: ["smollm2-plain", "smollm2-tools"],
    quantization: "q4_0",
  },
  smollm3: {
    repository: "HuggingFaceTB/SmolLM3-3B",
    gigabytes: 6.2,
    files: [...TWO_SHARDS, "chat_template.jinja"],
    imports: ["smollm3"],
    quantization: "q4_0",
  },
  granite: {
    repository: "ibm-granite/granite-3.3-2b-instruct",
    gigabytes: 5.1,
    files: TWO_SHARDS,
    imports: ["granite"],
    quantization: "q4_0",
  },
  granite8: {
    repository: "ibm-granite/granite-3.3-8b-instruct",
    gigabytes: 16.3,
    files: [...TOKENIZER, ...shards(4)],
    imports: ["granite8"],
    quantization: "q4_0",
  },
  tiny: { repository: "HuggingFaceTB/SmolLM2-135M-Instruct", gigabytes: 0.3, files: SMOLLM2, imports: ["tiny"] },
};

function checkpointOf(name: string): [family: string, Checkpoint] | undefined {
  return Object.entries(CHECKPOINTS).find(([family, { imports }]) => family === name || imports.includes(name));
}

async function download(repository: string, name: string, folder: string): Promise<void> {
  const path = join(folder, name);
  if (existsSync(path)) return;
  const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${name}`).catch((error) => {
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

async function ensureWeights(family: string, { repository, gigabytes, files }: Checkpoint): Promise<string> {
  const folder = join(CACHE, family, "weights");
  mkdirSync(folder, { recursive: true });
  say(`Downloading ${repository} (${gigabytes} GB) from Hugging Face`);
  for (const name of files) await download(repository, name, folder);
  return folder;
}

function dropWeights(family: string, { files }: Checkpoint): void {
  for (const name of files.filter((name) => name.endsWith(".safetensors")))
    rmSync(join(CACHE, family, "weights", name));
}

/** The path of the model as a GGUF file. */
export async function ensureGguf(name: string): Promise<string> {
  const [family, checkpoint] = checkpointOf(name) ?? [];
  if (!family || !checkpoint) throw new Error(`${name} is none of ${Object.keys(CHECKPOINTS).join(", ")}.`);
  const [path, full, small] = ["model", "f16", "quantized"].map((file) => join(CACHE, family, `${file}.gguf`)) as [
    string,
    string,
    string,
  ];
  if (existsSync(path)) return path;
  const weights = await ensureWeights(family, checkpoint);
  const { quantization } = checkpoint;
  say(`Converting ${family}`);
  const isMade =
    (await succeeds([
      await ensureProgram("uv"),
      "run",
      "--quiet",
      join(import.meta.dir, "to_gguf.py"),
      weights,
      full,
    ])) &&
    (!quantization || (await succeeds([await ensureProgram("llama-quantize"), full, small, quantization])));
  if (!isMade) throw new Error(`${family} could not be converted.`);
  renameSync(quantization ? small : full, path);
  rmSync(full, { force: true });
  dropWeights(family, checkpoint);
  return path;
}

/** SmolLM3 is told of its tools in the words that it was trained on, which its checkpoint's template has. */
async function modelfileOf(name: string, folder: string): Promise<string> {
  const modelfile = await Bun.file(join(import.meta.dir, `Modelfile.${name === "granite8" ? "granite" : name}`)).text();
  if (!modelfile.includes("@BEFORE_TOOLS@")) return modelfile;
  const template = await Bun.file(join(folder, "weights/chat_template.jinja")).text();
  const [before, after] = [...template.matchAll(/xml_tool_string(?:=| \+ )(".+")/g)].map(([, quoted = ""]) =>
    JSON.parse(quoted),
  );
  return modelfile.replace("@BEFORE_TOOLS@", before).replace("@AFTER_TOOLS@", after);
}

async function create(url: string, name: string, folder: string): Promise<void> {
  say(`Importing ${name}`);
  await Bun.write(join(folder, "Modelfile"), await modelfileOf(name, folder));
  const child = Bun.spawn([await ensureProgram("ollama"), "create", name], {
    cwd: folder,
    env: { ...process.env, OLLAMA_HOST: url },
    // Its progress display is thousands of lines anywhere but on a terminal.
    stderr: process.stderr.isTTY ? "inherit" : "pipe",
  });
  const [code, log] = await Promise.all([child.exited, child.stderr?.text()]);
  if (code !== 0) throw new Error(`Ollama could not import ${name}. ${log?.trim().split("\n").at(-1) ?? ""}`);
}

/** Sets up `smollm2`, `smollm3`, `granite`, `granite8` or `tiny` in the Ollama at `url`, and gives its name there. Any other name stays. */
export async function ensureModel(url: string, wanted: string): Promise<string> {
  const [family, checkpoint] = checkpointOf(wanted) ?? [];
  if (!family || !checkpoint) return wanted;
  const name = checkpoint.imports.includes(wanted) ? wanted : (checkpoint.imports.at(-1) as string);
  const { models } = await new Ollama({ host: url }).list();
  if (models.some((model) => model.name === `${name}:latest`)) return name;
  // A newer Ollama imports safetensors only with MLX.
  await ensureGguf(family);
  for (const made of checkpoint.imports) await create(url, made, join(CACHE, family));
  return name;
}
