import type { Backend, Caller, ModelOptions } from "./backend.ts";
import { ollamaBackend } from "./ollama/index.ts";

/** The back end for the server that the options name. */
export const backendFor = async (options: ModelOptions, caller: Caller): Promise<Backend> =>
  ollamaBackend(options, caller);
