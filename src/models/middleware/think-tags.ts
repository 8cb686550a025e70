import type { Middleware, Model } from "../../core/model.ts";

const CLOSERS: Record<string, string> = { "<think>": "</think>", "[THINK]": "[/THINK]" };
/** A template may open the block itself, so that a reply has only its end. In quotes, the tag is being spoken of. */
const BARE_CLOSE = /^(?!.*<think>)(.*?)(?<![`"'])<\/think>(?![`"'])\s*/s;

/** How many of the text's last characters could be the start of the tag. */
function partialTag(text: string, tag: string): number {
  const start = text.lastIndexOf(tag.charAt(0));
  return start >= 0 && tag.startsWith(text.slice(start)) ? text.length - start : 0;
}

/** Splits a stream into text and the blocks of thinking that open it. Once the answer has begun, a tag is text. */
export class ThinkSplitter {
  text = "";
  thinking = "";
  #pending = "";
  /** The tag that ends the block, while one is open. */
  #closer?: string;
  #skipsSpace = false;

  constructor(private readonly out: { text(delta: string): void; thinking(delta: string): void }) {}

  push(delta: string): void {
    this.#pending += delta;
    for (;;) {
      const start = this.#pending.trimStart();
      const openers = this.text.trim() === "" ? Object.keys(CLOSERS) : [];
      const tag = this.#closer ?? openers.find((tag) => start && tag.startsWith(start.slice(0, tag.length)));
      const at = tag ? this.#pending.indexOf(tag) : -1;
      this.#release(at < 0 ? this.#pending.length - (tag ? partialTag(this.#pending, tag) : 0) : at);
      if (!tag || at < 0) return;
      this.#pending = this.#pending.slice(tag.length);
      this.#skipsSpace = !!this.#closer;
      this.#closer = CLOSERS[tag];
    }
  }

  end(): void {
    this.#release(this.#pending.length);
  }

  #release(length: number): void {
    const raw = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    const kind = this.#closer ? "thinking" : "text";
    const delta = this.#skipsSpace ? raw.trimStart() : raw;
    if (!delta) return;
    this.#skipsSpace = false;
    this[kind] += delta;
    this.out[kind](delta);
  }
}

/** Takes thinking that came as text out of the reply. Where a bare end is to be expected, the text waits for it. */
export const thinkTags =
  (model: Model): Middleware =>
  async (request, next) => {
    const { listener, messages } = request;
    const splitter = new ThinkSplitter(listener);
    const mayBeBare = !messages.some(({ role, text }) => role !== "assistant" && text.includes("</think>"));
    const { mayThinkInText, alwaysThinks } = model.traits ?? {};
    let held: string[] | undefined =
      mayBeBare && !request.format && (alwaysThinks || (mayThinkInText && request.think === false)) ? [] : undefined;
    let isFirst = true;
    function release(deltas: string[]): void {
      held = undefined;
      for (const delta of deltas) splitter.push(delta);
    }
    function text(delta: string): void {
      // It is too late for what has been passed on.
      const opening = (held || isFirst) && mayBeBare && delta.includes(">") ? [...(held ?? []), delta].join("") : "";
      isFirst &&= delta === "";
      if (BARE_CLOSE.test(opening)) release(["<think>", opening]);
      else if (held) held.push(delta);
      else splitter.push(delta);
    }
    function thinking(delta: string): void {
      // The server tells the two apart after all.
      if (delta && held) release(held);
      listener.thinking(delta);
    }
    const reply = await next({ ...request, listener: { ...listener, text, thinking } });
    release(held ?? []);
    splitter.end();
    const [opening = "", late = ""] =
      (mayBeBare && !reply.thinking && !splitter.thinking && BARE_CLOSE.exec(splitter.text)) || [];
    return { ...reply, text: splitter.text.slice(opening.length), thinking: reply.thinking + splitter.thinking + late };
  };
