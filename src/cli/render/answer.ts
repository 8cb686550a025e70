import { jsonLine, trimAnswer, visible } from "../../base/text.ts";
import type { AgentEvent } from "../../core/events.ts";
import type { Output } from "../output.ts";

export type Renderer = (event: AgentEvent) => void;

/** Prints the answer and one newline. Into a pipe goes only what is sure to be the answer. */
export function renderAnswer(stdout: Output): Renderer {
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
      const text = printed ? pending.trimEnd() : trimAnswer(pending);
      held = pending.slice(pending.trimEnd().length);
      printed += text;
      write(text);
    } else if (event.type === "tool_call") {
      endLine();
    } else if (event.type === "result") {
      if (event.text && !event.text.startsWith(printed)) endLine();
      write(event.text.slice(printed.length));
      printed ||= event.text;
      endLine();
    }
  };
}

export const renderJson =
  (stdout: Output): Renderer =>
  (event) =>
    stdout.write(jsonLine(event));
