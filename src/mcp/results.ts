import { isObject, type JsonObject } from "../core/json.ts";
import type { ToolResult } from "../core/tools.ts";

export function toToolResult(raw: JsonObject): ToolResult {
  const texts: string[] = [];
  for (const part of Array.isArray(raw.content) ? raw.content.filter(isObject) : []) {
    if (part.type === "text") texts.push(String(part.text));
    else texts.push(`[${part.type} content, not shown]`);
  }
  if (texts.length === 0 && raw.structuredContent) texts.push(JSON.stringify(raw.structuredContent));
  return { text: texts.join("\n"), isError: raw.isError === true };
}
