// Between a write's judging and its turn, another record or process may have changed the file. From its turn on, none can.
import { readFileSync } from "node:fs";
import type { Context, ToolCall, ToolResult } from "#plugin-api";
import { replaceFile } from "../../lib/disk/replace-file.ts";
import { localPathsOf, statsOf } from "../../lib/local-files.ts";
import { tryEdits } from "./difference.ts";
import { exactText, isOwnTool, type OldContent } from "./old-content.ts";

type Judged = OldContent | "none" | "unknown";

/** Some servers' edits make every line end an LF, or take a dollar sign for a pattern. */
export const isAtRisk = (call: ToolCall, text: string): boolean =>
  typeof call.arguments[call.roles.content ?? ""] !== "string" &&
  (text.includes("\r") || /\$[$&'`]/.test(JSON.stringify(call.arguments)));

function hasChanged(call: ToolCall, path: string, old: Judged, ctx: Context): boolean {
  if (old === "none") return localPathsOf(call.server, path, ctx).some((file) => statsOf(file)?.isFile());
  if (old === "unknown" || !old.file) return false;
  return !statsOf(old.file) || exactText(old.file, call, ctx) !== old.text;
}

/** A whole file is not written over what the model has not seen. An edit is made to the file as it is now. */
export async function writeAsJudged(
  call: ToolCall,
  path: string,
  old: Judged,
  write: () => Promise<ToolResult>,
  ctx: Context,
): Promise<{ result: ToolResult; wasMended?: boolean }> {
  if (typeof call.arguments[call.roles.content ?? ""] === "string" && hasChanged(call, path, old, ctx)) {
    const text = `Not run: ${path} has just been changed by someone else. Read it again.`;
    return { result: { text, isError: true } };
  }
  const file = typeof old === "object" && !isOwnTool(call, ctx) && old.file;
  const text = file && statsOf(file) && readFileSync(file, "utf8");
  const meant = text && isAtRisk(call, text) && !/[\0\ufffd]/.test(text) ? tryEdits(call, text) : undefined;
  const result = await write();
  if (!file || !meant || "fault" in meant || result.isError || readFileSync(file, "utf8") === meant.text)
    return { result };
  replaceFile(file, meant.text);
  return { result, wasMended: true };
}
