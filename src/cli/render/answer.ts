import { withoutFence } from "../../base/code-block.ts";
import { jsonLine, trimAnswer, visible } from "../../base/text.ts";
import type { AgentEvent } from "../../core/events.ts";
import type { Output } from "../output.ts";

export type Renderer = (event: AgentEvent) => void;

const OPENS_BLOCK = /^\s*(```|~~~|[`~]{1,2}$)/;

/** Prints the answer and one newline. Into a pipe goes only what is sure to be the answer. */
export function renderAnswer(stdout: Output, isCode = false): Renderer {
  const write = (text: string): void => stdout.write(stdout.isTerminal ? visible(text) : text);
  let step = 0;
  let wasFinal = false;
  let printed = "";
  /** White space is held until more text follows, since the answer is trimmed. */
  let held = "";

  function endLine(): void {
    if (printed) write("\n");
    printed = held = "";
  }

  return (event) => {
    if (event.type === "text" && (event.final || stdout.isTerminal)) {
      if (event.step !== step && !(event.final && wasFinal)) endLine();
      wasFinal = event.final;
      step = event.step;
      const pending = held + event.delta;
      // Only the end tells whether a block is all of the answer.
      if (!printed && !stdout.isTerminal && OPENS_BLOCK.test(pending)) {
        held = pending;
        return;
      }
      const text = printed ? pending.trimEnd() : trimAnswer(pending);
      held = pending.slice(pending.trimEnd().length);
      printed += text;
      write(text);
    } else if (event.type === "tool_call") {
      endLine();
    } else if (event.type === "result") {
      const text = stdout.isTerminal || printed || isCode ? event.text : withoutFence(event.text);
      if (text && !text.startsWith(printed)) endLine();
      write(text.slice(printed.length));
      printed ||= text;
      // A run that broke off has no text in its result.
      if (!printed) {
        printed = trimAnswer(held);
        write(printed);
      }
      endLine();
    }
  };
}

export const renderJson =
  (stdout: Output): Renderer =>
  (event) =>
    stdout.write(jsonLine(event));
