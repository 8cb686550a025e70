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
import { StrayCall, StrayCallGuard } from "./stray-call.ts";
import { ThinkSplitter } from "./think.ts";

const MAX_RETRIES = 2;
const NO_TOOL_FITS = "You have no tool for this. Answer briefly from what you know, or say that you cannot.";

type Slip = ModelReply | UnreadableCall | StrayCall;

/** What the user and the model are told about a reply that is asked for again. */
function describeSlip(slip: Slip, hasTools: boolean): { fault: string; hint: string } {
  if (slip instanceof UnreadableCall) {
    return {
      fault: `call could not be read (${slip.reason})`,
      hint: "Your tool call could not be read. Make it again, with a listed tool's name and valid JSON arguments.",
    };
  }
  if (slip instanceof StrayCall) {
    return {
      fault: "reply was a call, but it has no tools",
      hint: "You have no tools. Answer in plain words, from what is above.",
    };
  }
  return {
    fault: "reply was empty",
    hint: `Your reply was empty. Give your answer${hasTools ? ", or make a valid tool call" : ""}.`,
  };
}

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
    const messages: Message[] = [...request.messages, { role: "user", text: NO_TOOL_FITS }];
    return this.#withRetries({ ...request, messages, tools: [] }, listener);
  }

  async #withRetries(first: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    let request = first;
    const canConstrain = (): boolean => request.tools.length > 0 && this.uses("grammar");
    let isConstrained = typeof request.decoding === "object" || (canConstrain() && request.decoding === "constrained");
    let hint: Message[] = [];
    let firstToken: ModelReply["firstToken"];
    for (let retries = 0; ; retries++) {
      const hasTools = request.tools.length > 0;
      // A model that cannot stop calling is shown no calls to imitate.
      const history = retries > 0 && !hasTools ? withoutCalls(request.messages) : request.messages;
      const asked = { ...request, messages: [...history, ...hint], ...(retries > 0 && { rivals: undefined }) };
      const usesGrammar = isConstrained || (this.isPrompted && hasTools);
      const outcome: Slip = await (usesGrammar
        ? this.#constrained(asked, listener)
        : this.#free(asked, listener)
      ).catch((error) =>
        error instanceof StrayCall || (error instanceof UnreadableCall && hasTools) ? error : Promise.reject(error),
      );
      const isBadCall = outcome instanceof Error;
      if (!isBadCall) firstToken ??= outcome.firstToken;
      if (!isBadCall && !isEmpty(outcome)) return { ...outcome, firstToken };
      if (retries === MAX_RETRIES || !this.uses("retries")) return isBadCall ? Promise.reject(outcome) : outcome;

      // If there were tools, the model has already said that none fits.
      if (outcome instanceof StrayCall) request = { ...request, tools: [] };
      // Ollama swallows a call that it cannot parse, so an empty reply to a request was most likely one.
      const wasCalling = isBadCall || request.messages.at(-1)?.role !== "tool";
      isConstrained = canConstrain() && !isConstrained && (wasCalling || retries > 0);
      const { fault, hint: text } = describeSlip(outcome, hasTools);
      listener.retry("model_retry", `The model's ${fault}. Asking again${isConstrained ? ", under a grammar" : ""}.`);
      hint = [{ role: "user", text }];
    }
  }

  /** Lets the model write what it likes, and takes thinking and leaked calls out of its text. */
  async #free(request: ModelRequest, listener: ReplyListener): Promise<ModelReply> {
    const asked = this.isPrompted ? { ...request, messages: withoutCalls(request.messages) } : request;
    if (!this.uses("leaks")) return this.#withoutThinking(asked, listener, listener.text);
    const knowsTools = request.tools.length > 0 || request.messages.some(({ role }) => role === "tool");
    if (!knowsTools) {
      const guard = new StrayCallGuard(request.messages, listener.text);
      const reply = await this.#withoutThinking(asked, listener, (delta) => guard.push(delta));
      guard.release();
      return reply;
    }
    const holder = new CallHolder(listener.text);
    const reply = await this.#withoutThinking(asked, listener, (delta) => holder.push(delta));
    return this.#takeLeak(request, reply, holder, listener);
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
