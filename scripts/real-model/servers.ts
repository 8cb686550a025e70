import { join } from "node:path";
import { baseOf, parseHost } from "../../src/system/address.ts";
import { answers, CACHE, ensureProgram, freePort, say, startServer } from "./programs.ts";

/** The address of the Ollama that is running, or of one that is started now. */
export async function ensureOllama(): Promise<string> {
  const running = baseOf(parseHost(process.env.OLLAMA_HOST));
  if (await answers(`${running}/api/version`)) {
    say(`Using the Ollama at ${running}`);
    return running;
  }
  const path = await ensureProgram("ollama");
  const url = `http://127.0.0.1:${freePort()}`;
  say(`Starting Ollama at ${url}`);
  const models = path.startsWith(CACHE) && !process.env.OLLAMA_MODELS && { OLLAMA_MODELS: join(CACHE, "models") };
  const env = { ...models, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1", OLLAMA_MAX_LOADED_MODELS: "1" };
  await startServer([path, "serve"], `${url}/api/version`, env);
  return url;
}

/** Starts a llama-server on a GGUF file, and gives the address of its OpenAI-compatible API. */
export async function startLlamaServer(gguf: string, name: string, context: number): Promise<string> {
  const port = freePort();
  const flags = ["--model", gguf, "--alias", name, "--port", port, "--ctx-size", context, "--parallel", 1, "--jinja"];
  say(`Starting llama-server at port ${port}`);
  await startServer([await ensureProgram("llama-server"), ...flags.map(String)], `http://127.0.0.1:${port}/health`);
  return `http://127.0.0.1:${port}/v1`;
}
