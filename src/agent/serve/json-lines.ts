import { breathe, untilAborted } from "../../base/abort.ts";
import { AgentError, messageOf, toAgentError } from "../../base/errors.ts";
import { isObject, readJson } from "../../base/json.ts";
import type { AgentEvent } from "../../core/events.ts";
import type { Question } from "../../core/question.ts";
import { Run } from "../../core/run.ts";
import { decoded, splitAt } from "../../input/lines.ts";
import { SizeLimit } from "../../input/text.ts";
import { checked } from "./check.ts";
import { type Id, MESSAGES, type OwnEvent } from "./protocol.ts";
import type { Service } from "./service.ts";

interface Pending {
  scope: AbortController;
  done?: Promise<unknown>;
  asked?: Question & { number: number; settle(answer?: string): void };
}

export type Send = (event: OwnEvent | (AgentEvent & { request: Id })) => void;

const isId = (value: unknown): value is Id => MESSAGES.cancel.shape.id.safeParse(value).success;

/** `agent serve --json`. A line that is wrong fails alone. */
export class JsonLines {
  readonly #pending = new Map<Id, Pending>();
  #questions = 0;
  #hasEnded = false;

  constructor(
    private readonly service: Service,
    private readonly send: Send,
    private readonly signal: AbortSignal,
  ) {}

  /** Ends when the input has, and every prompt has its result. */
  async serve(bytes: AsyncIterable<Uint8Array>): Promise<void> {
    // One listener for all: with one each, a long queue would take quadratic time.
    this.signal.addEventListener("abort", () => {
      for (const { scope } of this.#pending.values()) scope.abort(this.signal.reason);
    });
    try {
      await untilAborted(this.#read(bytes), this.signal);
    } finally {
      this.#hasEnded = true;
      for (const { asked } of this.#pending.values()) asked?.settle();
      await Promise.all(this.#pending.values().map(({ done }) => done));
    }
  }

  async #read(bytes: AsyncIterable<Uint8Array>): Promise<void> {
    let line = 0;
    const limit = new SizeLimit(this.service.host.config.maxInput);
    for await (const text of splitAt(decoded(bytes), "\n", limit, (error) => this.#refuse(error, line + 1))) {
      line++;
      await breathe(this.signal);
      if (text.trim()) this.#take(text.trim(), line);
    }
  }

  #take(text: string, line: number): void {
    let message: unknown;
    try {
      message = readJson(text);
    } catch (error) {
      this.#refuse(new AgentError("usage", `It is not JSON: ${messageOf(error)}`), line);
      return;
    }
    const { type = "prompt", id } = isObject(message) ? message : {};
    try {
      if (!isId(id))
        throw new AgentError(
          "usage",
          'A line is an object with a text or a whole number as its id: {"id":1,"prompt":"hi"}',
        );
      if (type === "prompt") this.#begin(id, message);
      else if (type === "answer") this.#answer(checked(MESSAGES.answer, message));
      else if (type === "cancel") this.#cancel(checked(MESSAGES.cancel, message).id);
      else throw new AgentError("usage", `The type is prompt, answer or cancel, and not ${JSON.stringify(type)}.`);
    } catch (error) {
      this.#refuse(toAgentError(error), line, isId(id) ? id : undefined);
    }
  }

  #begin(id: Id, message: unknown): void {
    if (this.#pending.has(id)) throw new AgentError("usage", "A prompt with this id is still under way.");
    const pending: Pending = { scope: new AbortController() };
    this.#pending.set(id, pending);
    const publish = (event: AgentEvent): void => {
      if (event.type === "result") this.#pending.delete(id);
      this.send({ ...event, request: id });
    };
    const caller = { publish, signal: pending.scope.signal, whyNobody: "stdin has ended" };
    const answer = (): Promise<unknown> =>
      this.service.answer(checked(MESSAGES.prompt, message), {
        ...caller,
        ask: (question, signal) => this.#ask(id, pending, question, signal),
      });
    pending.done = Promise.try(answer).catch((error) => new Run(caller).complete(() => Promise.reject(error)));
  }

  async #ask(request: Id, pending: Pending, question: Question, signal: AbortSignal): Promise<string | undefined> {
    if (this.#hasEnded) return undefined;
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    pending.asked = { ...question, number: ++this.#questions, settle: resolve };
    this.send({ type: "question", request, question: pending.asked.number, ...question });
    return untilAborted(promise, signal).finally(() => (pending.asked = undefined));
  }

  #answer({ id, answer, question }: { id: Id; answer: string; question?: number }): void {
    const pending = this.#pending.get(id);
    if (!pending?.asked || (question ?? pending.asked.number) !== pending.asked.number)
      throw new AgentError("usage", "No such question is waiting for an answer.");
    const { choices, reasonFor, settle } = pending.asked;
    if (choices && !choices.includes(answer) && !(reasonFor && answer.startsWith(`${reasonFor} `)))
      throw new AgentError("usage", `The answer is one of: ${choices.join(", ")}. The question is still waiting.`);
    pending.asked = undefined;
    settle(answer);
  }

  #cancel(id: Id): void {
    const pending = this.#pending.get(id);
    if (!pending) throw new AgentError("usage", "No prompt with this id is under way.");
    pending.scope.abort(new AgentError("interrupted", "The caller cancelled it."));
  }

  #refuse({ code, message }: AgentError, line: number, request?: Id): void {
    this.send({ type: "error", request, line, code, message });
  }
}
