import type { Backend, Caller, ModelOptions } from "./backend.ts";
import { endpointOf } from "./http.ts";
import { ollamaBackend } from "./ollama/index.ts";

/** The back end for the server that the options name. Ollama's is the one that is always loaded. */
export async function backendFor(options: ModelOptions, caller: Caller): Promise<Backend> {
  const { api = /\/v1\/*$/.test(endpointOf(options).url.pathname) ? "openai" : "ollama" } = options;
  return api === "ollama"
    ? ollamaBackend(options, caller)
    : (await import("./openai/index.ts")).openAiBackend(options, caller);
}
