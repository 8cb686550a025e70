import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { trace } from "../../base/trace.ts";
import { TooLong } from "../../core/context/too-long.ts";
import { type Model, type ModelReply, type ModelRequest, type ReplyListener, willThink } from "../../core/model.ts";
import { baseOf } from "../../system/address.ts";
import type { ModelOptions } from "../backend.ts";
import { explainChatFailure } from "../failures.ts";
import { authorization, type Endpoint, send } from "../http.ts";
import { DEFAULT_MAX_TOKENS, ReplyStream } from "../reply-stream.ts";
import { nearestThink, samplingFor } from "../sampling.ts";
import { fromLogprob, toWireTool } from "../wire.ts";
import { type Chunk, readChunks, textsOf } from "./chunks.ts";
import type { Facts, ServerKind } from "./servers.ts";
import { CallPieces, toWireMessages } from "./wire.ts";

/** A request goes out again without one of these if the server's error names it. */
const OPTIONAL_FIELDS = Object.entries({ logprobs: /logprobs/i, reasoning_effort: /reasoning.(effort|value)/i });

export function openAiModel(
  facts: Facts & { name: string; context: number },
  kind: ServerKind,
  endpoint: Endpoint,
  given: ModelOptions,
): Model {
  const { name, context, thinkValues, tools = true, vision = true } = facts;
  // Where the server does not say, a model counts as thinking if that can be switched, or once it has been seen to.
  const supports = { tools, vision, thinking: facts.thinking ?? (!!kind.takesTemplateArguments || !!given.think) };
  const { toolsHideLogprobs, repeatPenalty } = kind;
  const canStopThinking = thinkValues?.includes(false);
  const traits = { alwaysThinks: canStopThinking === false, toolsHideLogprobs, mayCut: !kind.refuses };
  const model: Model = { name, contextSize: context, parameters: facts.parameters, supports, traits, reply };
  const refused = new Set<string>();

  function bodyOf(request: ModelRequest, maxTokens?: number): JsonObject {
    const { messages, tools, format, logprobs } = request;
    const think = supports.thinking ? nearestThink(request.think, thinkValues) : undefined;
    const wanted = typeof think === "string" ? (thinkValues ? think : think.replace("max", "high")) : undefined;
    const isOff = request.think === false && kind.takesEffortNone && canStopThinking !== false;
    const level = refused.has("reasoning_effort") ? undefined : isOff ? "none" : wanted;
    const hasLogprobs = logprobs !== undefined && !refused.has("logprobs") && !(toolsHideLogprobs && tools.length > 0);
    return {
      model: name,
      messages: toWireMessages(messages, { takesThinking: kind.takesThinking, dropsCalls: facts.dropsCalls }),
      tools: tools.length > 0 ? tools.map(toWireTool) : undefined,
      // Otherwise a server puts its grammar for calls in the place of the form.
      tool_choice: format && tools.length > 0 ? "none" : undefined,
      response_format: format && { type: "json_schema", json_schema: { name: "reply", schema: format } },
      reasoning_effort: level,
      ...(think !== undefined &&
        kind.takesTemplateArguments && { chat_template_kwargs: { enable_thinking: !!think, reasoning_effort: level } }),
      max_tokens: maxTokens,
      ...samplingFor(given, request, { thinks: willThink(model, request.think), repeatPenalty }),
      top_p: given.topP,
      top_k: given.topK,
      stop: given.stopSequences,
      ...(hasLogprobs && { logprobs: true, top_logprobs: Math.max(logprobs, 1) }),
      stream: true,
      stream_options: { include_usage: true },
    };
  }

  async function read(body: JsonObject, stream: ReplyStream, listener: ReplyListener): Promise<ModelReply> {
    const { reply } = stream;
    trace("to the model", body);
    const headers = { "Content-Type": "application/json", ...authorization(endpoint) };
    const response = await send(endpoint, stream.caller, `${baseOf(endpoint.url)}/chat/completions`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    const pieces = new CallPieces();
    let [reason, usage]: [string?, Chunk["usage"]?] = [];
    for await (const chunk of readChunks(response)) {
      const { delta, message = delta, finish_reason, logprobs } = chunk.choices?.[0] ?? {};
      reason ||= finish_reason ?? undefined;
      usage = chunk.usage ?? usage;
      if (!stream.add(...textsOf(message))) return reply;
      for (const piece of message?.tool_calls ?? []) pieces.add(piece);
      if (logprobs?.content) reply.tokens = [...(reply.tokens ?? []), ...logprobs.content.map(fromLogprob)];
    }
    if (!reason) throw new Error("the stream ended early");
    if (!/^(stop|length|tool_calls|function_call|eos)/.test(reason)) throw new Error(`it ended with "${reason}"`);
    listener.usage({
      input: usage?.prompt_tokens ?? 0,
      output: usage?.completion_tokens ?? 0,
      cached: usage?.prompt_tokens_details?.cached_tokens,
    });
    if (reply.thinking && !supports.thinking)
      [supports.thinking, traits.alwaysThinks] = [true, !kind.takesEffortNone || body.reasoning_effort === "none"];
    reply.isCut = reason === "length";
    if (!reply.isCut) reply.calls = pieces.finish();
    trace("from the model", { finish_reason: reason, usage, message: { ...reply, tokens: undefined } });
    return reply;
  }

  async function reply(request: ModelRequest, isLimited = true): Promise<ModelReply> {
    const asked = request.maxTokens ?? given.maxTokens;
    const maxTokens = kind.countsReply ? (isLimited ? asked : undefined) : (asked ?? DEFAULT_MAX_TOKENS);
    using stream = new ReplyStream(request.listener, kind.name, { ...given, maxTokens: asked });
    const body = bodyOf(request, maxTokens);
    try {
      return await read(body, stream, request.listener);
    } catch (error) {
      stream.caller.signal.throwIfAborted();
      const [field] = OPTIONAL_FIELDS.find(([key, words]) => body[key] && words.test(messageOf(error))) ?? [];
      if (field) {
        refused.add(field);
        if (field === "reasoning_effort")
          request.listener.notice("no_thinking", `${name} is left to think as it will: ${messageOf(error)}`);
        return await reply(request, isLimited);
      }
      const failure = explainChatFailure(error, kind.name, context);
      // It may be only the room for the reply that does not fit. With no limit, the reply gets what is left.
      if (failure instanceof TooLong && kind.countsReply && maxTokens) return await reply(request, false);
      // The context ran out in mid-reply. Asking again would print the start twice.
      if (failure instanceof TooLong && stream.reply.text) return { ...stream.reply, isCut: true };
      throw failure;
    }
  }

  return model;
}
