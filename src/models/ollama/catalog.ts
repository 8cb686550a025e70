import type { Ollama, ShowResponse } from "ollama/browser";
import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";
import type { Model, Traits } from "../../core/model.ts";
import type { Listed } from "../backend.ts";
import { HttpError } from "../http.ts";
import { DEFAULT_MODEL, isCloud } from "../names.ts";

export interface ModelFacts {
  name: string;
  isChat: boolean;
  supports: Model["supports"];
  traits: Traits;
  /** The values that its `think` takes, where that is known. */
  thinkValues?: unknown[];
  parameters?: number;
  maxContext?: number;
  /** The built-in parser of its replies, if it has one. */
  parser?: string;
  /** What its Modelfile sets. */
  ownContext: number;
  system?: string;
  hasOwnTemperature: boolean;
  isRemote: boolean;
}

/** What the library's types lack, or have as a Map. */
type Shown = Omit<ShowResponse, "model_info"> & {
  model_info?: JsonObject;
  thinking?: { values?: unknown[] };
  remote_host?: string;
};

/** A smaller model makes its last call again, unless it is told what to do with a result. */
const FEWEST_STEADY_PARAMETERS = 2e9;

export const notSignedIn = (name: string): AgentError =>
  new AgentError("ollama_unauthorized", `Ollama's cloud refused the request for ${name}. Run: ollama signin`);

function factsOf(name: string, shown: Shown): ModelFacts {
  const { capabilities = ["completion", "tools"], model_info: info = {}, modelfile = "", parameters = "" } = shown;
  const architecture = info["general.architecture"];
  const isBuiltIn = /^RENDERER /m.test(modelfile) || architecture === "gptoss";
  const goTemplate = !isBuiltIn && /\.Messages\b/.test(shown.template ?? "") ? shown.template : "";
  // An older Ollama does not say. There, a template that never reads `.Think` cannot turn thinking off.
  const guessed =
    architecture === "gptoss"
      ? ["low", "medium", "high"]
      : goTemplate && !/\.Think\b/.test(goTemplate)
        ? [true]
        : undefined;
  const thinking = capabilities.includes("thinking");
  const thinkValues = thinking ? (shown.thinking?.values ?? guessed) : undefined;
  return {
    name,
    isChat: capabilities.includes("completion"),
    supports: { tools: capabilities.includes("tools"), thinking, vision: capabilities.includes("vision") },
    traits: {
      alwaysThinks: thinkValues?.includes(false) === false,
      mayThinkInText: thinking && !thinkValues && !goTemplate && !isBuiltIn,
      // Llama's and Mistral's templates show the tools only inside the last message, and only if that is the user's.
      needsFollowUp:
        /\bif and [^}]*\$\.Tools/.test(goTemplate) ||
        Number(info["general.parameter_count"]) < FEWEST_STEADY_PARAMETERS,
      textHidesCalls: /\belse if \.ToolCalls/.test(goTemplate) || (!shown.template && !isBuiltIn),
      garblesTools: /\{\{-? *\.Function *-?\}\}/.test(goTemplate),
    },
    thinkValues,
    parameters: Number(info["general.parameter_count"]) || undefined,
    maxContext: Number(info[`${architecture}.context_length`]) || undefined,
    parser: /^PARSER (\S+)/m.exec(modelfile)?.[1],
    ownContext: Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? 0),
    system: shown.system || undefined,
    hasOwnTemperature: /^temperature\s/m.test(parameters),
    isRemote: isCloud(name, shown),
  };
}

export const withTag = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

export async function describeModel(client: Ollama, name: string): Promise<ModelFacts> {
  const shown = await client.show({ model: name }).catch(async (error) => {
    if (error.code === "ollama_unauthorized" && isCloud(name)) throw notSignedIn(name);
    if (!(error instanceof HttpError && error.status === 404)) throw error;
    const installed = (await client.list()).models.map((model) => model.name);
    const others = installed.length > 0 ? `\nInstalled: ${installed.join(", ")}.${suggestion(name, installed)}` : "";
    throw new AgentError("model_missing", `The model ${name} is not installed. Run: ollama pull ${name}${others}`);
  });
  return factsOf(name, shown as unknown as Shown);
}

export async function listModels(client: Ollama): Promise<Listed[]> {
  const listing = (await client.list()).models.map(async (model): Promise<Listed> => {
    const facts = await describeModel(client, model.name).catch(() => undefined);
    return {
      name: model.name,
      bytes: model.size,
      context: facts?.maxContext,
      ...facts?.supports,
      isRemote: isCloud(model.name, model as object),
    };
  });
  return Promise.all(listing);
}

/** A local model: one that is loaded if it can do the job, and else the same one each time, tool-capable first. */
export async function chooseModel(client: Ollama, loaded: string[] = [], hasTools = false): Promise<ModelFacts> {
  const names = (await client.list()).models
    .filter((model) => !isCloud(model.name, model as object))
    .map((model) => model.name)
    .sort();
  for (const name of names.filter((name) => loaded.includes(withTag(name)))) {
    const facts = await describeModel(client, name);
    if (!facts.isRemote && facts.isChat && (facts.supports.tools || !hasTools)) return facts;
  }
  let fallback: ModelFacts | undefined;
  for (const name of names.includes(DEFAULT_MODEL) ? [DEFAULT_MODEL, ...names] : names) {
    const facts = await describeModel(client, name);
    if (facts.isRemote) continue;
    if (facts.supports.tools) return facts;
    if (facts.isChat) fallback ??= facts;
  }
  if (fallback) return fallback;
  throw new AgentError("model_missing", `No local chat model is installed. Run: ollama pull ${DEFAULT_MODEL}`);
}

/** The context that each model in memory was loaded with. */
export async function loadedContexts(client: Ollama): Promise<Map<string, number | undefined>> {
  const loaded = (await client.ps()).models as { name: string; context_length?: number }[];
  return new Map(loaded.map((model) => [withTag(model.name), model.context_length]));
}
