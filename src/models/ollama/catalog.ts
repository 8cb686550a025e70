import type { Ollama } from "ollama/browser";
import { AgentError } from "../../base/errors.ts";
import { suggestion } from "../../base/text.ts";
import { DEFAULT_MODEL } from "../names.ts";
import { HttpError } from "./client.ts";

export interface ModelFacts {
  name: string;
  capabilities: string[];
  maxContext?: number;
  /** The built-in parser of its replies, if it has one. */
  parser?: string;
  /** The options that its Modelfile sets. */
  ownOptions: string[];
}

export const withTag = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

export async function describeModel(client: Ollama, name: string): Promise<ModelFacts> {
  const shown = await client.show({ model: name }).catch(async (error) => {
    if (!(error instanceof HttpError && error.status === 404)) throw error;
    const installed = (await client.list()).models.map((model) => model.name);
    const others = installed.length > 0 ? `\nInstalled: ${installed.join(", ")}.${suggestion(name, installed)}` : "";
    throw new AgentError("model_missing", `The model ${name} is not installed. Run: ollama pull ${name}${others}`);
  });
  // The library types this plain object as a Map.
  const info = (shown.model_info ?? {}) as unknown as Record<string, unknown>;
  const maxContext = Number(info[`${info["general.architecture"]}.context_length`]) || undefined;
  return {
    name,
    maxContext,
    capabilities: shown.capabilities ?? ["completion", "tools"],
    parser: /^PARSER (\S+)/m.exec(shown.modelfile ?? "")?.[1],
    ownOptions: shown.parameters?.match(/^\w+/gm) ?? [],
  };
}

/** An installed local model, tool-capable first, and the same one each time. */
export async function chooseModel(client: Ollama): Promise<ModelFacts> {
  const names = (await client.list()).models
    .filter((model) => !("remote_host" in model && model.remote_host) && !/[:-]cloud$/.test(model.name))
    .map((model) => model.name)
    .sort();
  let fallback: ModelFacts | undefined;
  for (const name of names.includes(DEFAULT_MODEL) ? [DEFAULT_MODEL, ...names] : names) {
    const facts = await describeModel(client, name);
    if (facts.capabilities.includes("tools")) return facts;
    if (facts.capabilities.includes("completion")) fallback ??= facts;
  }
  if (fallback) return fallback;
  throw new AgentError("model_missing", `No local chat model is installed. Run: ollama pull ${DEFAULT_MODEL}`);
}

/** The context that each model in memory was loaded with. */
export async function loadedContexts(client: Ollama): Promise<(name: string) => number | undefined> {
  const loaded = (await client.ps()).models as { name: string; context_length?: number }[];
  return (name) => loaded.find((model) => withTag(model.name) === withTag(name))?.context_length;
}
