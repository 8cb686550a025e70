import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { baseOf, parseHost } from "../../src/system/address.ts";
import { answers, CACHE, ensureProgram, freePort, say, startServer, succeeds, Unavailable } from "./programs.ts";

async function serveOllama(path: string, env: object, port = freePort()): Promise<string> {
  const url = `http://127.0.0.1:${port}`;
  say(`Starting Ollama at ${url}`);
  await startServer([path, "serve"], `${url}/api/version`, {
    ...env,
    OLLAMA_HOST: url,
    OLLAMA_NO_CLOUD: "1",
    OLLAMA_MAX_LOADED_MODELS: "1",
  });
  return url;
}

/** The address of the Ollama that is running, or of one that is started now. */
export async function ensureOllama(): Promise<string> {
  const running = baseOf(parseHost(process.env.OLLAMA_HOST));
  if (await answers(`${running}/api/version`)) {
    say(`Using the Ollama at ${running}`);
    return running;
  }
  const path = await ensureProgram("ollama");
  return serveOllama(
    path,
    path.startsWith(CACHE) && !process.env.OLLAMA_MODELS ? { OLLAMA_MODELS: join(CACHE, "models") } : {},
  );
}

const NEW_OLLAMA = "0.40.4";

/** Builds an Ollama of the newer engine from its Go module, with conda-forge's llama-server as its helper, and starts it. */
export async function startNewOllama(port?: number): Promise<string> {
  const prefix = join(CACHE, `ollama-${NEW_OLLAMA}`);
  const path = join(prefix, "bin/ollama");
  const module = "github.com/ollama/ollama";
  if (!existsSync(path)) {
    say(`Building Ollama ${NEW_OLLAMA}`);
    const install = ["install", `-ldflags=-X ${module}/version.Version=${NEW_OLLAMA}`, `${module}@v${NEW_OLLAMA}`];
    if (!(await succeeds([await ensureProgram("go"), ...install], { env: { GOBIN: dirname(path) } })))
      throw new Unavailable(`Ollama ${NEW_OLLAMA} could not be built.`);
  }
  mkdirSync(join(prefix, "lib/ollama"), { recursive: true });
  copyFileSync(join(import.meta.dir, "llama-server.sh"), join(prefix, "lib/ollama/llama-server"));
  const env = { REAL_LLAMA_SERVER: await ensureProgram("llama-server"), OLLAMA_MODELS: join(prefix, "models") };
  return serveOllama(path, env, port);
}

/** Starts a llama-server on a GGUF file, and gives the address of its OpenAI-compatible API. */
export async function startLlamaServer(gguf: string, name: string, context: number): Promise<string> {
  const port = freePort();
  const flags = ["--model", gguf, "--alias", name, "--port", port, "--ctx-size", context, "--parallel", 1, "--jinja"];
  say(`Starting llama-server at port ${port}`);
  await startServer([await ensureProgram("llama-server"), ...flags.map(String)], `http://127.0.0.1:${port}/health`);
  return `http://127.0.0.1:${port}/v1`;
}
