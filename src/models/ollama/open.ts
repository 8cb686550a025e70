import type { Ollama } from "ollama/browser";
import { AgentError } from "../../base/errors.ts";
import type { Model } from "../../core/model.ts";
import { parseHost } from "../../system/address.ts";
import type { Caller, ModelOptions } from "../backend.ts";
import { bareModelName } from "../names.ts";
import { chooseModel, describeModel, loadedContexts, type ModelFacts } from "./catalog.ts";
import { ollamaModel } from "./chat.ts";
import type { Endpoint } from "./client.ts";

const DEFAULT_CONTEXT = 8192;
const DEFAULT_MAX_TOKENS = 8192;
const DEFAULT_SILENCE_SECONDS = 30 * 60;
/** On these, `shift: false` also switches the prompt cache off. */
const SHIFT_BREAKS_CACHE = /^0\.30\.[0-7](\D|$)/;

export const endpointOf = ({ host, apiKey }: ModelOptions): Endpoint => ({
  url: parseHost(host ?? process.env.OLLAMA_HOST),
  apiKey: (apiKey ?? process.env.AGENT_API_KEY)?.trim(),
});

export async function openModel(
  client: Ollama,
  endpoint: Endpoint,
  options: ModelOptions,
  caller: Caller,
): Promise<Model> {
  const named = options.model && bareModelName(options.model);
  const [facts, loadedContext, version] = await Promise.all([
    named ? describeModel(client, named) : chooseModel(client),
    // A proxy may pass on only the routes that chat needs.
    loadedContexts(client).catch(() => undefined),
    client.version().then(({ version }) => version, String),
  ]);

  const { name, capabilities } = facts;
  if (!options.model) caller.notice("model_chosen", `Using ${name}. Choose another with --model.`);
  if (!capabilities.includes("completion")) {
    throw new AgentError("model_failed", `${name} is not a chat model. Choose another with --model.`);
  }
  const supports = {
    tools: capabilities.includes("tools"),
    thinking: capabilities.includes("thinking"),
    vision: capabilities.includes("vision"),
  };
  if (options.think && !supports.thinking)
    caller.notice("no_thinking", `${name} cannot think, so --think does nothing.`);

  const context = settleContext(facts, options.numCtx, loadedContext?.(name), caller);
  return ollamaModel(name, supports, {
    endpoint,
    isLoaded: loadedContext?.(name) === context,
    options: {
      num_ctx: context,
      num_predict: options.maxTokens ?? DEFAULT_MAX_TOKENS,
      // Ollama's own default of 0.8 is for conversation. A filter should give the same output twice.
      temperature: options.temperature ?? (facts.ownOptions.includes("temperature") ? undefined : 0),
      seed: options.seed,
      top_p: options.topP,
      top_k: options.topK,
      stop: options.stopSequences,
      main_gpu: options.mainGpu,
    },
    shift: SHIFT_BREAKS_CACHE.test(version) ? undefined : false,
    formatNeedsThinking: !!facts.parser && facts.parser !== "gemma4" && Bun.semver.satisfies(version, "<0.31.2"),
    silenceLimit: options.timeout ? undefined : DEFAULT_SILENCE_SECONDS,
  });
}

/** Keeping the loaded context spares a reload. */
function settleContext(facts: ModelFacts, asked: number | undefined, loaded = 0, caller: Caller): number {
  const { name, maxContext = Infinity } = facts;
  if (asked && asked > maxContext) {
    caller.notice("context_capped", `${name} takes at most ${maxContext} tokens, not the ${asked} of --num-ctx.`);
  }
  return Math.min(asked ?? Math.max(loaded, DEFAULT_CONTEXT), maxContext);
}
