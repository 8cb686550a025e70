import { hearing, type Middleware } from "../../core/model.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

/** How many of the text's last characters could be the start of the tag. */
function partialTag(text: string, tag: string): number {
  const start = text.lastIndexOf("<");
  return start >= 0 && tag.startsWith(text.slice(start)) ? text.length - start : 0;
}

/** Splits a stream into text and the `<think>` blocks that open it. Once the answer has begun, a tag is text. */
export class ThinkSplitter {
  text = "";
  thinking = "";
  #pending = "";
  #isThinking = false;
  #skipsSpace = false;

  constructor(private readonly out: { text(delta: string): void; thinking(delta: string): void }) {}

  push(delta: string): void {
    this.#pending += delta;
    for (;;) {
      const tag = this.#isThinking ? CLOSE : OPEN;
      const at = this.#pending.indexOf(tag);
      this.#release(at < 0 ? this.#pending.length - partialTag(this.#pending, tag) : at);
      if (at < 0) return;
      if (this.#isThinking || this.text.trim() === "") {
        this.#pending = this.#pending.slice(tag.length);
        this.#skipsSpace = this.#isThinking;
        this.#isThinking = !this.#isThinking;
      } else {
        this.#release(tag.length);
      }
    }
  }

  end(): void {
    this.#release(this.#pending.length);
  }

  #release(length: number): void {
    const raw = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    const kind = this.#isThinking ? "thinking" : "text";
    const delta = this.#skipsSpace ? raw.trimStart() : raw;
    if (!delta) return;
    this.#skipsSpace = false;
    this[kind] += delta;
    this.out[kind](delta);
  }
}

/** Takes thinking that came as text out of the reply. */
export const thinkTags: Middleware = async (request, next) => {
  const splitter = new ThinkSplitter(request.listener);
  const reply = await next(hearing(request, (delta) => splitter.push(delta)));
  splitter.end();
  return { ...reply, text: splitter.text, thinking: reply.thinking + splitter.thinking };
};
