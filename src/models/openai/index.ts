import { capitalized } from "../../base/text.ts";
import { baseOf } from "../../system/address.ts";
import type { Backend, Caller, ModelOptions } from "../backend.ts";
import { explainSetupFailure } from "../failures.ts";
import { type Endpoint, endpointOf } from "../http.ts";
import { remoteNotice } from "../names.ts";
import { noteThinking } from "../sampling.ts";
import { type Catalog, findModel, readCatalog } from "./catalog.ts";
import { openAiModel } from "./chat.ts";
import { type ServerKind, UNKNOWN_KIND } from "./servers.ts";

/** The least that any of these servers gives a model by default. */
const ASSUMED_CONTEXT = 4096;

function endpointAt({ url, apiKey }: Pick<Endpoint, "url" | "apiKey">): Endpoint {
  return {
    url: url.pathname === "/" ? new URL("/v1", url) : url,
    apiKey,
    name: UNKNOWN_KIND.name,
    startAdvice: "Start it",
  };
}

function settleContext(
  name: string,
  real: number | undefined,
  asked: number | undefined,
  kind: ServerKind,
  caller: Caller,
): number {
  if (real && asked && asked > real)
    caller.notice(
      "context_capped",
      `${capitalized(kind.name)} gives ${name} ${real} tokens, not the ${asked} of --num-ctx. ${kind.contextAdvice}`,
    );
  if (!real && !asked) {
    const advice = `Give the real one with --num-ctx.${kind === UNKNOWN_KIND ? "" : ` Or: ${kind.contextAdvice}`}`;
    caller.notice(
      "context_assumed",
      `${capitalized(kind.name)} does not tell the context of ${name}, so ${ASSUMED_CONTEXT} tokens are assumed. ${advice}`,
    );
  }
  return Math.min(real ?? asked ?? ASSUMED_CONTEXT, asked ?? Infinity);
}

export function openAiBackend(options: ModelOptions, caller: Caller): Backend {
  const endpoint = endpointAt(endpointOf(options));
  let reading: Promise<Catalog> | undefined;
  function catalog(): Promise<Catalog> {
    reading ??= readCatalog(endpoint, caller).catch((error) => {
      caller.signal.throwIfAborted();
      throw explainSetupFailure(
        error,
        endpoint,
        "Check --host or OLLAMA_HOST. An OpenAI-compatible server's address ends in /v1, and Ollama's own has no /v1.",
      );
    });
    return reading;
  }
  return {
    name: "model server",
    async open() {
      const found = await catalog();
      const { kind } = found;
      const facts = findModel(found, options.model);
      const { name } = facts;
      if (!options.model && found.models.length > 1)
        caller.notice("model_chosen", `Using ${name}. Choose another with --model.`);
      if (facts.isRemote) caller.notice(...remoteNotice(name));
      const context = settleContext(name, facts.context, options.numCtx, kind, caller);
      const model = openAiModel({ ...facts, context }, kind, { ...endpoint, name: kind.name }, options);
      noteThinking(model, options.think, facts.thinkValues, caller);
      return model;
    },
    list: async () =>
      (await catalog()).models.map(({ name, bytes, context, tools, thinking, vision, isRemote }) => ({
        name,
        bytes,
        context,
        tools,
        thinking,
        vision,
        isRemote,
      })),
    async diagnose(model) {
      const found = await catalog();
      if (!model)
        return [
          [
            "ok",
            `${found.kind === UNKNOWN_KIND ? "an OpenAI-compatible server" : found.kind.name} at ${baseOf(endpoint.url)}`,
          ],
        ];
      if (findModel(found, model).context || options.numCtx) return [];
      return [
        [
          "warn",
          `The server does not tell the context, so ${ASSUMED_CONTEXT} tokens are assumed. Give the real one with --num-ctx.`,
        ],
      ];
    },
  };
}
