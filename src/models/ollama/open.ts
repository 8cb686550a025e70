import type { Ollama } from "ollama/browser";
import { AgentError } from "../../base/errors.ts";
import { type Model, thinkFor } from "../../core/model.ts";
import type { Caller, ModelOptions } from "../backend.ts";
import type { Endpoint } from "../http.ts";
import { bareModelName, isCloud, remoteNotice } from "../names.ts";
import { noteThinking } from "../sampling.ts";
import { chooseModel, loadedContexts, type ModelFacts, withTag } from "./catalog.ts";
import { ollamaModel } from "./chat.ts";
import { knownFacts } from "./known-facts.ts";

const DEFAULT_CONTEXT = 8192;
const THINKING_CONTEXT = 16_384;
/** For a cloud model that does not say. */
const REMOTE_CONTEXT = 131_072;

export async function openModel(
  client: Ollama,
  endpoint: Endpoint,
  options: ModelOptions,
  caller: Caller,
): Promise<Model> {
  const named = options.model && bareModelName(options.model);
  const asksVersion = client.version().then(({ version }) => version, String);
  // A proxy may pass on only the routes that chat needs.
  const asksLoaded = loadedContexts(client).catch(() => new Map<string, number | undefined>());
  const [facts, loaded, version] = await Promise.all([
    named
      ? knownFacts(client, endpoint.url.host, named, asksVersion)
      : asksLoaded.then((loaded) => chooseModel(client, [...loaded.keys()], options.hasTools)),
    asksLoaded,
    asksVersion,
  ]);

  const { name, isRemote, parser } = facts;
  if (!options.model) caller.notice("model_chosen", `Using ${name}. Choose another with --model.`);
  if (!facts.isChat) throw new AgentError("model_failed", `${name} is not a chat model. Choose another with --model.`);
  if (isRemote || isCloud(name)) caller.notice(...remoteNotice(name));

  // A build from source calls itself 0.0.0.
  const formNeedsThinking =
    facts.supports.thinking && !!parser && parser !== "gemma4" && Bun.semver.satisfies(version, ">0.0.0 <0.31.2");
  const loadedContext = loaded.get(withTag(name));
  const thinks = facts.supports.thinking && (facts.traits.alwaysThinks || thinkFor(options) !== false);
  const context = settleContext(facts, { asked: options.numCtx, loaded: loadedContext, thinks }, caller);
  const model = ollamaModel({ ...facts, traits: { ...facts.traits, formNeedsThinking } }, options, {
    endpoint,
    context,
    isLoaded: isRemote || loadedContext === context,
  });
  noteThinking(model, options.think, facts.thinkValues, caller);
  return model;
}

/** A larger context that the user has set elsewhere is kept. Keeping the loaded one also spares a reload. */
function settleContext(
  facts: ModelFacts,
  { asked, loaded = 0, thinks }: { asked?: number; loaded?: number; thinks: boolean },
  caller: Caller,
): number {
  const { name, maxContext = Infinity, ownContext, isRemote } = facts;
  if (asked && asked > maxContext)
    caller.notice("context_capped", `${name} takes at most ${maxContext} tokens, not the ${asked} of --num-ctx.`);
  const least = isRemote ? (facts.maxContext ?? REMOTE_CONTEXT) : thinks ? THINKING_CONTEXT : DEFAULT_CONTEXT;
  return Math.min(
    asked ?? Math.max(least, loaded, ownContext, Number(process.env.OLLAMA_CONTEXT_LENGTH) || 0),
    maxContext,
  );
}
