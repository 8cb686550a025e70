import { AbortScope } from "../base/abort.ts";
import { AgentError } from "../base/errors.ts";
import { capitalized } from "../base/text.ts";
import { type ModelReply, type ReplyListener, replyWith } from "../core/model.ts";
import type { Caller, ModelOptions } from "./backend.ts";

export const DEFAULT_MAX_TOKENS = 8192;
const SILENCE_MINUTES = 30;

/** One reply as it streams. Disposing of it closes the connection, without which a server would go on generating. */
export class ReplyStream implements Disposable {
  readonly reply: ModelReply = replyWith();
  readonly caller: Caller;
  readonly #scope: AbortScope;
  #chunks = 0;
  #last = "";
  /** How many chunks in a row have said the same. */
  repeats = 0;

  constructor(
    private readonly listener: ReplyListener,
    private readonly server: string,
    private readonly options: ModelOptions,
  ) {
    this.#scope = new AbortScope(listener.signal);
    this.caller = { signal: this.#scope.signal, notice: listener.notice };
    this.#expectMore();
  }

  /** Takes a chunk. Gives false once there are more than the limit has tokens, so that the server must be ignoring it. */
  add(text = "", thinking = ""): boolean {
    this.#expectMore();
    const said = (text + thinking).trim();
    [this.repeats, this.#last] = [said === this.#last ? this.repeats + 1 : 0, said];
    this.reply.thinking += thinking;
    this.listener.thinking(thinking);
    this.reply.text += text;
    this.listener.text(text);
    // A few chunks hold no token.
    this.reply.isCut ||= ++this.#chunks > (this.options.maxTokens ?? DEFAULT_MAX_TOKENS) + 4;
    return !this.reply.isCut;
  }

  #expectMore(): void {
    if (this.options.timeout) return;
    const message = `${capitalized(this.server)} sent nothing for ${SILENCE_MINUTES} minutes. To wait longer, set --timeout.`;
    this.#scope.abortAfter(SILENCE_MINUTES * 60, () => new AgentError("timeout", message));
  }

  [Symbol.dispose](): void {
    this.#scope.abort();
    this.#scope[Symbol.dispose]();
  }
}
