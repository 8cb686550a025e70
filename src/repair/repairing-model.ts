import { newCallId } from "../core/calls.ts";
import { parseJson } from "../core/json.ts";
import type { Message } from "../core/messages.ts";
import { type Model, type ModelReply, type ModelRequest, type ReplyListener, UnreadableCall } from "../core/model.ts";
import type { Uses } from "../core/techniques.ts";
import { callsInJson, type WrittenCall } from "./call-forms.ts";
import { CallHolder } from "./call-starts.ts";
import { findLeak } from "./leaks.ts";
import { constrainedRequest, wasJustMade, withoutCalls } from "./prompted.ts";
import { isMisfit, mayDoubt } from "./second-opinion.ts";
import { ThinkSplitter } from "./think.ts";

const MAX_RETRIES = 2;
const HINTS = {
  noTool: "You have no tool for this. Answer briefly from what you know, or say that you cannot.",
  empty: "Your reply was empty. Give your answer, or make a valid tool call.",
  emptyAnswer: "Your reply was empty. Give your answer.",
  garbled: "Your tool call could not be read. Make it again, with a listed tool's name and valid JSON arguments.",
};

const withIds = (calls: WrittenCall[]): ModelReply["calls"] => calls.map((call) => ({ id: newCallId(), ...call }));
const isEmpty = ({ text, calls, isCut }: ModelReply): boolean => text.trim() === "" && calls.length === 0 && !isCut;

/** Wraps a model and mends what small ones get wrong, so that the loop sees only answers and calls. */
export class RepairingModel implements Model {
  readonly name: string;
  readonly contextSize: number;
  readonly supports: Model["supports"];

  constructor(
    private readonly inner: Model,
    /** Tools go in the prompt, not in Ollama's `tools`. */
    private readonly isPrompted: boolean,
    private readonly uses: Uses,
  ) {
    ({ name: this.name, contextSize: this.contextSize, supports: this.supports } = inner);
  }

  async reply(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    if (!this.uses("doubt") || !mayDoubt(request)) return this.#withRetries(request, listener);
    const reply = await this.#withRetries({ ...request, rivals: 0 }, listener);
    if (reply.isCut || !(await isMisfit(this.inner, request, reply, this.isPrompted, listener))) return reply;
    const name = reply.calls[0]?.name;
    listener.retry(
      "call_dropped",
      `The model began a call of ${name}, then judged that it does not fit. It answers without tools.`,
    );
    const messages: Message[] = [...request.messages, { role: "user", text: HINTS.noTool }];
    return this.#withRetries({ ...request, messages, tools: [] }, listener);
  }

  async #withRetries(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    const canConstrain = request.tools.length > 0 && this.uses("grammar");
    let isConstrained = typeof request.decoding === "object" || (canConstrain && request.decoding === "constrained");
    let hint: Message[] = [];
    let firstToken: ModelReply["firstToken"];
    for (let retries = 0; ; retries++) {
      // A model that cannot stop calling is shown no calls to imitate.
      const history = retries > 0 && request.tools.length === 0 ? withoutCalls(request.messages) : request.messages;
      const asked = { ...request, messages: [...history, ...hint], ...(retries > 0 && { rivals: undefined }) };
      const usesGrammar = isConstrained || (this.isPrompted && request.tools.length > 0);
      const outcome = await (usesGrammar ? this.#constrained(asked, listener) : this.#free(asked, listener)).catch(
        (error) => (error instanceof UnreadableCall && request.tools.length > 0 ? error : Promise.reject(error)),
      );
      const isGarbled = outcome instanceof UnreadableCall;
      if (!isGarbled) firstToken ??= outcome.firstToken;
      if (!isGarbled && !isEmpty(outcome)) return { ...outcome, firstToken };
      if (retries === MAX_RETRIES || !this.uses("retries")) return isGarbled ? Promise.reject(outcome) : outcome;

      // Ollama swallows a call that it cannot parse, so an empty reply to a request was most likely one.
      const wasCalling = isGarbled || request.messages.at(-1)?.role !== "tool";
      isConstrained = canConstrain && !isConstrained && (wasCalling || retries > 0);
      const fault = isGarbled ? `call could not be read (${outcome.reason})` : "reply was empty";
      listener.retry("model_retry", `The model's ${fault}. Asking again${isConstrained ? ", under a grammar" : ""}.`);
      hint = [
        { role: "user", text: isGarbled ? HINTS.garbled : request.tools.length > 0 ? HINTS.empty : HINTS.emptyAnswer },
      ];
    }
  }

  /** Lets the model write what it likes, and takes thinking and leaked calls out of its text. */
  async #free(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    const hasTools = request.tools.length > 0;
    const mayLeak = this.uses("leaks") && (hasTools || request.messages.some(({ role }) => role === "tool"));
    const holder = new CallHolder(listener.text);
    const messages = !this.isPrompted ? request.messages : withoutCalls(request.messages);
    const pass = mayLeak ? (delta: string): void => holder.push(delta) : listener.text;
    const reply = await this.#withoutThinking({ ...request, messages }, listener, pass);
    return mayLeak ? this.#takeLeak(request, reply, holder, listener) : reply;
  }

  async #withoutThinking(
    request: ModelRequest,
    listener: ReplyListener,
    text: ReplyListener["text"],
  ): Promise<ModelReply> {
    const splitter = new ThinkSplitter({ text, thinking: listener.thinking });
    const reply = await this.inner.reply(request, { ...listener, text: (delta) => splitter.push(delta) });
    splitter.end();
    return { ...reply, text: splitter.text, thinking: reply.thinking + splitter.thinking };
  }

  #takeLeak(request: ModelRequest, reply: ModelReply, holder: CallHolder, listener: ReplyListener): ModelReply {
    const { messages, isTool = () => false } = request;
    const leak = reply.isCut || reply.calls.length > 0 ? undefined : findLeak(reply.text, messages, isTool);
    holder.releaseTo(leak?.start ?? reply.text.length);
    if (!leak) return reply;
    // With no tools on offer a call cannot run, and is no answer either.
    if (request.tools.length === 0) return { ...reply, text: reply.text.slice(0, leak.start) };
    if (leak.calls.length === 0) throw new UnreadableCall("it was written as text, and malformed");
    listener.notice(
      "call_recovered",
      `The model wrote a call as text: ${leak.calls.map(({ name }) => name).join(", ")}.`,
    );
    return { ...reply, text: reply.text.slice(0, leak.start), calls: withIds(leak.calls) };
  }

  /** Lets the model write only valid calls. If it writes none, it is asked for its answer. */
  async #constrained(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    const required = typeof request.decoding === "object" ? request.decoding.mustCall : undefined;
    const asked = constrainedRequest(request, required ?? request.tools, required !== undefined);
    const reply = await this.#withoutThinking(asked, listener, () => {});
    if (reply.isCut || reply.calls.length > 0) return { ...reply, text: "" };
    const calls = callsInJson(parseJson(reply.text));
    // Where it can write nothing but calls, a small model that is done makes its last ones again.
    const isDone = !request.decoding && calls?.every((call) => wasJustMade(call, request.messages));
    if (calls?.length && !isDone) return { ...reply, text: "", calls: withIds(calls) };
    if (calls) {
      listener.retry();
      return this.#free({ ...request, tools: [] }, listener);
    }
    // Some engines ignore the grammar.
    const holder = new CallHolder(listener.text);
    holder.push(reply.text);
    return this.#takeLeak(request, reply, holder, listener);
  }
}
