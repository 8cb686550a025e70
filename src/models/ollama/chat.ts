import type { ChatRequest, Options } from "ollama/browser";
import { AbortScope } from "../../base/abort.ts";
import { AgentError, messageOf } from "../../base/errors.ts";
import type { Model, ModelReply, ModelRequest } from "../../core/model.ts";
import { restoreLongNumbers } from "../../system/exact-numbers.ts";
import { trace } from "../../system/trace.ts";
import { createClient, type Endpoint } from "./client.ts";
import { explainChatFailure } from "./failures.ts";
import { fromLogprob, fromWireCall, toWireMessages, toWireTool } from "./wire.ts";

/** What every request of a process repeats. A change to `num_ctx` or `shift` would reload the model. */
export interface ChatSettings {
  endpoint: Endpoint;
  /** It was in memory with this context when the process began. */
  isLoaded: boolean;
  options: Partial<Options> & { num_ctx: number; num_predict: number };
  shift?: false;
  /** With `think: false`, this model on this Ollama would ignore `format`. */
  formatNeedsThinking: boolean;
  /** Seconds without a byte after which Ollama counts as stuck. */
  silenceLimit?: number;
}

export function ollamaModel(name: string, supports: Model["supports"], settings: ChatSettings): Model {
  const { endpoint, options, shift, silenceLimit } = settings;
  let hasLogprobs = true;

  function bodyOf(request: ModelRequest): ChatRequest & { stream: true; truncate: false; shift?: false } {
    const { messages, tools, think, format, maxTokens, logprobs } = request;
    return {
      model: name,
      messages: toWireMessages(messages),
      tools: tools.length > 0 ? tools.map(toWireTool) : undefined,
      format,
      think: supports.thinking && !(format && settings.formatNeedsThinking) ? think : undefined,
      options: { ...options, num_predict: maxTokens ?? options.num_predict },
      ...(logprobs !== undefined && hasLogprobs && { logprobs: true, top_logprobs: logprobs }),
      stream: true,
      // Otherwise Ollama drops what does not fit, and answers anyway.
      truncate: false,
      shift,
    };
  }

  async function stream(request: ModelRequest, scope: AbortScope): Promise<ModelReply> {
    const { listener } = request;
    const expectMore = (): void => void (silenceLimit && scope.abortAfter(silenceLimit, () => silentFor(silenceLimit)));
    expectMore();
    const client = createClient(endpoint, { signal: scope.signal, notice: listener.notice });
    const reply: ModelReply = { text: "", thinking: "", calls: [], isCut: false };
    let chunks = 0;
    const body = bodyOf(request);
    trace("to ollama", body);
    for await (const chunk of await client.chat(body)) {
      expectMore();
      const { content = "", thinking = "", tool_calls: calls } = chunk.message ?? {};
      reply.thinking += thinking;
      listener.thinking(thinking);
      reply.text += content;
      listener.text(content);
      reply.calls.push(...restoreLongNumbers(calls ?? []).map(fromWireCall));
      reply.firstToken ??= chunk.logprobs?.[0] && fromLogprob(restoreLongNumbers(chunk.logprobs[0]));
      if (chunk.done) {
        listener.usage({ input: chunk.prompt_eval_count ?? 0, output: chunk.eval_count ?? 0 });
        reply.isCut = chunk.done_reason === "length";
        // Whole, since a secret that is spread over chunks could not be masked.
        trace("from ollama", { ...chunk, logprobs: undefined, message: reply });
      } else if (++chunks > options.num_predict) {
        // A chunk holds at least one token, so this server is ignoring the limit.
        return { ...reply, isCut: true };
      }
    }
    return reply;
  }

  async function reply(request: ModelRequest): Promise<ModelReply> {
    using scope = new AbortScope(request.listener.signal);
    try {
      return await stream(request, scope);
    } catch (error) {
      scope.signal.throwIfAborted();
      if (!hasLogprobs || request.logprobs === undefined || !/logprobs/i.test(messageOf(error)))
        throw explainChatFailure(error, name, options.num_ctx);
      hasLogprobs = false;
      return await reply(request);
    } finally {
      // Leaving the stream does not close its connection, and Ollama would go on generating.
      scope.abort();
    }
  }

  function preload(signal: AbortSignal): void {
    const body = { model: name, messages: [], options, shift };
    if (!settings.isLoaded)
      createClient(endpoint, { signal, notice() {} })
        .chat(body)
        .catch(() => {});
  }

  return { name, supports, contextSize: options.num_ctx, reply, preload };
}

const silentFor = (seconds: number): AgentError =>
  new AgentError("timeout", `Ollama sent nothing for ${seconds / 60} minutes. To wait longer, set --timeout.`);
