// How the converters name the parts of a file, and what they cannot read.
import { AgentError, type ConvertContext, counted, messageOf, shorten } from "#plugin-api";

export const partName = (name: string, part: string): string => (name === "stdin" ? part : `${name}, ${part}`);

export const unreadable = (name: string, kind: string, error: unknown): AgentError =>
  error instanceof AgentError
    ? error
    : new AgentError("input", `${name} is ${kind} that cannot be read: ${shorten(messageOf(error), 200)}`);

/** `counts` has each kind of thing by its name in the singular. */
export function noteLeftOut({ name, notice }: ConvertContext, counts: Record<string, number>): void {
  const things = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  if (things.length > 0) notice(`Left out of ${name}: ${things.join(", ")}.`, "input_skipped");
}

export const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
