import type { Ollama } from "ollama/browser";
import { AgentError } from "../../base/errors.ts";
import type { Model } from "../../core/model.ts";
import type { Caller, ModelOptions } from "../backend.ts";
import type { Endpoint } from "../http.ts";
import { bareModelName } from "../names.ts";
import { noteThinking } from "../sampling.ts";
import { chooseModel, loadedContexts, type ModelFacts } from "./catalog.ts";
import { ollamaModel } from "./chat.ts";
import { knownFacts } from "./known-facts.ts";

const DEFAULT_CONTEXT = 8192;
/** It does not depend on `--think`, since a change of the context reloads the model. */
const THINKING_CONTEXT = 16_384;
/** For a cloud model that does not say. */
const REMOTE_CONTEXT = 131_072;
/** On these, `shift: false` also switches the prompt cache off. */
const SHIFT_BREAKS_CACHE = /^0\.30\.[0-7](\D|$)/;

export async function openModel(
  client: Ollama,
  endpoint: Endpoint,
  options: ModelOptions,
  caller: Caller,
): Promise<Model> {
  const named = options.model && bareModelName(options.model);
  const asksVersion = client.version().then(({ version }) => version, String);
  const [facts, loadedContext, version] = await Promise.all([
    named ? knownFacts(client, endpoint.url.host, named, asksVersion) : chooseModel(client),
    // A proxy may pass on only the routes that chat needs.
    loadedContexts(client).catch(() => undefined),
    asksVersion,
  ]);

  const { name, isRemote, parser } = facts;
  if (!options.model) caller.notice("model_chosen", `Using ${name}. Choose another with --model.`);
  if (!facts.isChat) throw new AgentError("model_failed", `${name} is not a chat model. Choose another with --model.`);
  if (isRemote) caller.notice("model_remote", `${name} runs in Ollama's cloud, so the text leaves this machine.`);

  const context = settleContext(facts, options.numCtx, loadedContext?.(name), caller);
  const model = ollamaModel(facts, options, {
    endpoint,
    context,
    isLoaded: isRemote || loadedContext?.(name) === context,
    shift: SHIFT_BREAKS_CACHE.test(version) ? undefined : false,
    // A build from source calls itself 0.0.0.
    formatNeedsThinking: !!parser && parser !== "gemma4" && Bun.semver.satisfies(version, ">0.0.0 <0.31.2"),
  });
  noteThinking(model, options.think, facts.thinkValues, caller);
  return model;
}

/** A larger context that the user has set elsewhere is kept. Keeping the loaded one also spares a reload. */
function settleContext(facts: ModelFacts, asked: number | undefined, loaded = 0, caller: Caller): number {
  const { name, maxContext = Infinity, ownContext, supports, isRemote } = facts;
  if (asked && asked > maxContext)
    caller.notice("context_capped", `${name} takes at most ${maxContext} tokens, not the ${asked} of --num-ctx.`);
  const least = isRemote
    ? (facts.maxContext ?? REMOTE_CONTEXT)
    : supports.thinking
      ? THINKING_CONTEXT
      : DEFAULT_CONTEXT;
  return Math.min(
    asked ?? Math.max(least, loaded, ownContext, Number(process.env.OLLAMA_CONTEXT_LENGTH) || 0),
    maxContext,
  );
}
