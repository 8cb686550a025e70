import type { ChatRequest, Options } from "ollama/browser";
import { AgentError, messageOf } from "../../base/errors.ts";
import { trace } from "../../base/trace.ts";
import { type Model, type ModelReply, type ModelRequest, Repeating, type Think, willThink } from "../../core/model.ts";
import { restoreLongNumbers } from "../../system/exact-numbers.ts";
import type { ModelOptions } from "../backend.ts";
import { explainChatFailure } from "../failures.ts";
import { type Endpoint, HttpError } from "../http.ts";
import { DEFAULT_MAX_TOKENS, ReplyStream } from "../reply-stream.ts";
import { nearestThink, samplingFor } from "../sampling.ts";
import { fromLogprob, joinUserMessages, toWireTool } from "../wire.ts";
import { type ModelFacts, notSignedIn } from "./catalog.ts";
import { createClient } from "./client.ts";
import { fromWireCall, toWireMessage } from "./wire.ts";

const LOOP_CHUNKS = 25;

/** What every request of a process repeats. A change to the context would reload the model. */
export interface ChatSettings {
  endpoint: Endpoint;
  context: number;
  /** There is nothing to load. */
  isLoaded: boolean;
}

export function ollamaModel(facts: ModelFacts, given: ModelOptions, settings: ChatSettings): Model {
  const { name, supports, traits, parameters, system, hasOwnTemperature } = facts;
  const { endpoint, context } = settings;
  const model: Model = { name, supports, traits, parameters, system, contextSize: context, reply, preload };
  let hasLogprobs = true;

  const optionsFor = (think?: Think, request: Partial<ModelRequest> = {}): Partial<Options> => ({
    num_ctx: context,
    num_predict: request.maxTokens ?? given.maxTokens ?? DEFAULT_MAX_TOKENS,
    ...samplingFor(given, request, {
      thinks: willThink(model, think),
      hasOwnTemperature,
      repeatPenalty: "repeat_penalty",
    }),
    top_p: given.topP,
    top_k: given.topK,
    stop: given.stopSequences,
    main_gpu: given.mainGpu,
  });

  function bodyOf(request: ModelRequest): ChatRequest & { stream: true; truncate: false } {
    const { messages, tools, format, logprobs } = request;
    const think = format && traits.formNeedsThinking && !request.think ? undefined : request.think;
    return {
      model: name,
      messages: joinUserMessages(messages).map((message) => toWireMessage(message, traits)),
      tools: tools.length > 0 ? tools.map(toWireTool) : undefined,
      format,
      think: supports.thinking ? (nearestThink(think, facts.thinkValues) as ChatRequest["think"]) : undefined,
      options: optionsFor(think, request),
      ...(logprobs !== undefined && hasLogprobs && { logprobs: true, top_logprobs: logprobs }),
      stream: true,
      // Otherwise Ollama drops what does not fit, and answers anyway.
      truncate: false,
    };
  }

  async function read(request: ModelRequest, stream: ReplyStream): Promise<ModelReply> {
    const { reply } = stream;
    const body = bodyOf(request);
    trace("to ollama", body);
    for await (const chunk of await createClient(endpoint, stream.caller).chat(body)) {
      const { content, thinking, tool_calls: calls } = chunk.message ?? {};
      if (!stream.add(content, thinking)) break;
      reply.calls.push(...restoreLongNumbers(calls ?? []).map(fromWireCall));
      if (chunk.logprobs)
        reply.tokens = [...(reply.tokens ?? []), ...restoreLongNumbers(chunk.logprobs).map(fromLogprob)];
      if (!chunk.done) continue;
      const { prompt_eval_count: input = 0, eval_count: output = 0 } = chunk;
      request.listener.usage({ input, output, cached: Reflect.get(chunk, "prompt_eval_cached_count") });
      // Past the context, Ollama forgets the start and writes on. `shift: false` would stop that, but reloads the model.
      reply.isCut = chunk.done_reason === "length" || input + output > context;
      // Whole, since a secret that is spread over chunks could not be masked.
      trace("from ollama", { ...chunk, logprobs: undefined, message: { ...reply, tokens: undefined } });
    }
    return reply;
  }

  async function reply(request: ModelRequest): Promise<ModelReply> {
    using stream = new ReplyStream(request.listener, endpoint.name, {
      ...given,
      maxTokens: request.maxTokens ?? given.maxTokens,
    });
    try {
      return await read(request, stream);
    } catch (error) {
      stream.caller.signal.throwIfAborted();
      if (hasLogprobs && request.logprobs !== undefined && /logprobs/i.test(messageOf(error))) {
        hasLogprobs = false;
        return await reply(request);
      }
      // An older Ollama just ends the stream.
      if (/token repeat limit/.test(messageOf(error)) || stream.repeats >= LOOP_CHUNKS) throw new Repeating();
      if (error instanceof HttpError && error.status === 404)
        throw new AgentError("model_missing", `The model ${name} is not installed. Run: ollama pull ${name}`);
      if (facts.isRemote && error instanceof AgentError && error.code === "ollama_unauthorized")
        throw notSignedIn(name);
      throw explainChatFailure(error, endpoint.name, context);
    }
  }

  function preload(signal: AbortSignal): void {
    const body = { model: name, messages: [], options: optionsFor(false) };
    if (!settings.isLoaded)
      createClient(endpoint, { signal, notice() {} })
        .chat(body)
        .catch(() => {});
  }

  return model;
}
