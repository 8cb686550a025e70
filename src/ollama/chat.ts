import type { ChatRequest, Options } from "ollama/browser";
import { AbortScope } from "../core/abort.ts";
import { AgentError, messageOf } from "../core/errors.ts";
import type { Model, ModelReply, ModelRequest, ReplyListener } from "../core/model.ts";
import { restoreLongNumbers } from "../system/exact-numbers.ts";
import { trace } from "../system/trace.ts";
import { createClient, type Endpoint } from "./client.ts";
import { hasControlToken } from "./control-tokens.ts";
import { explainChatFailure } from "./failures.ts";
import { fromWireCall, fromWireOdds, toWireMessages, toWireTool } from "./wire.ts";

/** What every request of a process repeats. A change to `num_ctx` or `shift` would reload the model. */
export interface ChatSettings {
  endpoint: Endpoint;
  /** It was in memory with this context when the process began. */
  isLoaded: boolean;
  options: Partial<Options> & { num_ctx: number; num_predict: number };
  shift?: false;
  lowersSchemas: boolean;
  /** With `think: false`, this model on this Ollama would ignore `format`. */
  formatNeedsThinking: boolean;
  /** Seconds without a byte after which Ollama counts as stuck. */
  silenceLimit?: number;
}

export class OllamaModel implements Model {
  readonly contextSize: number;
  #tellsOdds = true;

  constructor(
    readonly name: string,
    readonly supports: Model["supports"],
    private readonly settings: ChatSettings,
  ) {
    this.contextSize = settings.options.num_ctx;
  }

  /** Has Ollama load the model while stdin is read and servers start. If that fails, the first reply says why. */
  preload(signal: AbortSignal): void {
    const { endpoint, isLoaded, options, shift } = this.settings;
    if (isLoaded) return;
    const body = { model: this.name, messages: [], options, shift };
    createClient(endpoint, { signal, notice() {} })
      .chat(body)
      .catch(() => {});
  }

  async reply(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    using scope = new AbortScope(listener.signal);
    try {
      return await this.#stream(request, listener, scope);
    } catch (error) {
      scope.signal.throwIfAborted();
      if (this.#tellsOdds && request.rivals !== undefined && /logprobs/i.test(messageOf(error))) {
        this.#tellsOdds = false;
        return await this.reply(request, listener);
      }
      throw explainChatFailure(error, this.name, this.contextSize);
    } finally {
      // Leaving the stream does not close its connection, and Ollama would go on generating.
      scope.abort();
    }
  }

  async #stream(request: ModelRequest, listener: ReplyListener, scope: AbortScope): Promise<ModelReply> {
    const { endpoint, options, silenceLimit } = this.settings;
    const expectMore = (): void => {
      if (silenceLimit) scope.abortAfter(silenceLimit, () => silentFor(silenceLimit));
    };
    const unseen = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    if (unseen.some(({ text }) => hasControlToken(text))) {
      listener.notice(
        "control_tokens",
        "The text holds a chat template's control tokens. Each got a space, so that it stays text.",
      );
    }
    expectMore();
    const client = createClient(endpoint, { signal: scope.signal, notice: listener.notice });
    const reply: ModelReply = { text: "", thinking: "", calls: [], isCut: false };
    let chunks = 0;
    const body = this.#body(request);
    trace("to ollama", body);
    for await (const chunk of await client.chat(body)) {
      expectMore();
      const { content = "", thinking = "", tool_calls: calls } = chunk.message ?? {};
      reply.thinking += thinking;
      listener.thinking(thinking);
      reply.text += content;
      listener.text(content);
      reply.calls.push(...restoreLongNumbers(calls ?? []).map(fromWireCall));
      reply.firstToken ??= chunk.logprobs?.[0] && fromWireOdds(restoreLongNumbers(chunk.logprobs[0]));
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

  #body(request: ModelRequest): ChatRequest & { stream: true; truncate: false; shift?: false } {
    const { messages, tools, think, format, maxTokens, rivals } = request;
    const { options } = this.settings;
    return {
      model: this.name,
      messages: toWireMessages(messages),
      tools: tools.length > 0 ? tools.map((tool) => toWireTool(tool, this.settings.lowersSchemas)) : undefined,
      format,
      think: this.supports.thinking && !(format && this.settings.formatNeedsThinking) ? think : undefined,
      options: { ...options, num_predict: maxTokens ?? options.num_predict },
      ...(rivals !== undefined && this.#tellsOdds && { logprobs: true, top_logprobs: rivals }),
      stream: true,
      // Otherwise Ollama drops what does not fit, and answers anyway.
      truncate: false,
      shift: this.settings.shift,
    };
  }
}

const silentFor = (seconds: number): AgentError =>
  new AgentError("timeout", `Ollama sent nothing for ${seconds / 60} minutes. To wait longer, set --timeout.`);
