import { newCallId } from "../core/calls.ts";
import { parseJson } from "../core/json.ts";
import type { Message } from "../core/messages.ts";
import {
  type Model,
  type ModelReply,
  type ModelRequest,
  muted,
  type ReplyListener,
  UnreadableCall,
} from "../core/model.ts";
import type { Uses } from "../core/techniques.ts";
import { callsInJson, type WrittenCall } from "./call-forms.ts";
import { CallHolder } from "./call-starts.ts";
import { findLeak } from "./leaks.ts";
import { findOmission, requiring } from "./omissions.ts";
import { asPlainMessages, constrainedRequest } from "./prompted.ts";
import { isMisfit, isOpening } from "./second-opinion.ts";
import { ThinkSplitter } from "./think.ts";

const MAX_RETRIES = 2;
const HINTS = {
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
    if (!isOpening(request)) return this.#withRetries(request, listener);
    const reply = await this.#withRetries({ ...request, rivals: 0 }, listener);
    if (reply.isCut) return reply;
    if (this.uses("doubt") && (await isMisfit(this.inner, request, reply, this.isPrompted, listener))) {
      listener.retry(
        "call_dropped",
        `The model began a call of ${reply.calls[0]?.name}, then judged that it does not fit.`,
      );
      return this.#withRetries({ ...request, tools: [] }, listener);
    }
    return this.uses("omissions") ? this.#withOmissionFilled(request, reply, listener) : reply;
  }

  /** The call gains the argument only if the model, made to choose, picks a value that the request names. */
  async #withOmissionFilled(request: ModelRequest, reply: ModelReply, listener: ReplyListener): Promise<ModelReply> {
    const [call, ...others] = reply.calls;
    const tool = request.tools.find(({ name }) => name === call?.name);
    const omission =
      call && tool && others.length === 0 && findOmission(call, tool, request.messages.at(-1)?.text ?? "");
    if (!omission) return reply;
    const again = await this.inner.reply(
      constrainedRequest(request, [requiring(tool, omission)], true),
      muted(listener),
    );
    const value = callsInJson(parseJson(again.text))?.[0]?.arguments[omission.key];
    if (!omission.values.includes(value)) return reply;
    listener.notice("argument_added", `The model left ${omission.key} out of its call. Asked again, it gave ${value}.`);
    return { ...reply, calls: [{ ...call, arguments: { ...call.arguments, [omission.key]: value } }] };
  }

  async #withRetries(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    const canConstrain = request.tools.length > 0 && this.uses("grammar");
    let isConstrained = typeof request.decoding === "object" || (canConstrain && request.decoding === "constrained");
    let hint: Message[] = [];
    let firstToken: ModelReply["firstToken"];
    for (let retries = 0; ; retries++) {
      const asked = { ...request, messages: [...request.messages, ...hint], ...(retries > 0 && { rivals: undefined }) };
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
    const mayLeak = request.isTool !== undefined && request.tools.length > 0 && this.uses("leaks");
    const holder = new CallHolder(listener.text);
    const sent = this.isPrompted ? { ...request, messages: asPlainMessages(request.messages) } : request;
    const reply = await this.#withoutThinking(sent, listener, mayLeak ? (delta) => holder.push(delta) : listener.text);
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
    if (calls?.length) return { ...reply, text: "", calls: withIds(calls) };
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
