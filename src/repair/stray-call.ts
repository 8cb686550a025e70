import { AgentError } from "../core/errors.ts";
import type { Message } from "../core/messages.ts";
import { TAGS } from "./call-starts.ts";

/** The model began a call in a conversation that has no tools. */
export class StrayCall extends AgentError {
  constructor() {
    super(
      "model_failed",
      "The model wrote a tool call in place of an answer, but it has no tools. Ask it as a question, or give it tools.",
    );
  }
}

/** Where calls are the subject, a reply that is one may be just what was asked for. */
const speaksOfCalls = (messages: Message[]): boolean =>
  messages.some(({ text }) => /(tool|function).?call/i.test(text) || TAGS.some((tag) => text.includes(tag)));

/** Passes a stream on, but ends it as soon as it opens with a call's tag: such a call often repeats the whole input. */
export class StrayCallGuard {
  #opening: string | undefined = "";

  constructor(
    private readonly messages: Message[],
    private readonly pass: (delta: string) => void,
  ) {}

  push(delta: string): void {
    if (this.#opening === undefined) {
      this.pass(delta);
      return;
    }
    this.#opening += delta;
    const start = this.#opening.trimStart();
    if (TAGS.some((tag) => start.startsWith(tag)) && !speaksOfCalls(this.messages)) throw new StrayCall();
    if (!TAGS.some((tag) => tag.startsWith(start))) this.release();
  }

  release(): void {
    if (this.#opening) this.pass(this.#opening);
    this.#opening = undefined;
  }
}
