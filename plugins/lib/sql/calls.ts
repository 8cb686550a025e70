// What a call does that takes SQL.
import type { CallRecord, ToolCall } from "#plugin-api";
import { parseSql, type Statement } from "./statements.ts";

/**
 * The statements that a call would run, if it takes SQL.
 * @example statementsOf(call).some(({ isWholeTable }) => isWholeTable)
 */
export function statementsOf({ roles, arguments: args, annotations }: ToolCall): Statement[] {
  if (!roles.statement || annotations.readOnlyHint) return [];
  const statements = [args[roles.statement]].flat().flatMap((sql) => (typeof sql === "string" ? parseSql(sql) : []));
  return statements.some(({ effect }) => effect !== "unknown") ? statements : [];
}

/** The strongest effect among the statements. */
export const effectOf = (statements: Statement[]): CallRecord["effect"] | undefined =>
  (["change", "unknown", "read"] as const).find((wanted) => statements.some(({ effect }) => effect === wanted));

/** Whether nothing rules out that this very call changes something. */
export const mayChange = (call: ToolCall): boolean => (effectOf(statementsOf(call)) ?? call.effect) !== "read";
