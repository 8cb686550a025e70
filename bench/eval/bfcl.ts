import type { Tool } from "@modelcontextprotocol/sdk/types.js";

type Accepted = Record<string, unknown[]>;

export interface BfclCase {
  id: string;
  kind: string;
  prompt: string;
  tools: Tool[];
  expected: { tool: string; arguments: Accepted }[];
}

export interface MadeCall {
  tool: string;
  arguments: Record<string, unknown>;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const comparable = (text: string): string => text.toLowerCase().replace(/[ ,./\-_*^]/g, "");

function valueMatches(actual: unknown, accepted: unknown): boolean {
  if (typeof accepted === "string") return typeof actual === "string" && comparable(actual) === comparable(accepted);
  if (Array.isArray(accepted)) {
    return (
      Array.isArray(actual) &&
      actual.length === accepted.length &&
      accepted.every((item, index) => valueMatches(actual[index], item))
    );
  }
  if (isRecord(accepted)) return isRecord(actual) && argumentsMatch(actual, accepted as Accepted);
  return actual === accepted;
}

function argumentsMatch(actual: Record<string, unknown>, accepted: Accepted): boolean {
  return (
    Object.keys(actual).every((key) => key in accepted) &&
    Object.entries(accepted).every(([key, values]) =>
      key in actual ? values.some((value) => valueMatches(actual[key], value)) : values.includes(""),
    )
  );
}

/** Whether the calls match the expected ones one to one, in any order. */
export function callsMatch(calls: MadeCall[], [first, ...rest]: BfclCase["expected"]): boolean {
  if (!first) return calls.length === 0;
  return calls.some(
    (call, index) =>
      call.tool === first.tool &&
      argumentsMatch(call.arguments, first.arguments) &&
      callsMatch(calls.toSpliced(index, 1), rest),
  );
}
