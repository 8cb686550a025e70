import { canonicalJson, isObject } from "../base/json.ts";
import type { ToolDefinition } from "../core/tools.ts";
import { CacheFile } from "../system/cache-file.ts";

const FORMAT_VERSION = 1;
const DAY_MS = 24 * 60 * 60 * 1000;

const isTool = (tool: unknown): tool is ToolDefinition =>
  isObject(tool) &&
  typeof tool.name === "string" &&
  typeof tool.description === "string" &&
  isObject(tool.inputSchema) &&
  isObject(tool.annotations);

const asText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

interface Remembered {
  tools: ToolDefinition[];
  ownName?: string;
  instructions?: string;
}

/** A lazy server's tool list between runs. It is kept under a hash of the entry, so a changed entry starts afresh. */
export class ToolMemory {
  readonly #file: CacheFile;

  constructor(entry: object) {
    this.#file = new CacheFile("tools", canonicalJson(entry), FORMAT_VERSION);
  }

  /** Gives nothing if the list is missing, damaged or over a day old. */
  recall(): Remembered | undefined {
    const { time, tools, ownName, instructions } = this.#file.read() ?? {};
    const age = Date.now() - Date.parse(String(time));
    const isUsable = age >= 0 && age < DAY_MS && Array.isArray(tools) && tools.every(isTool);
    return isUsable ? { tools, ownName: asText(ownName), instructions: asText(instructions) } : undefined;
  }

  keep({ tools, ownName, instructions }: Remembered): void {
    this.#file.write({ time: new Date().toISOString(), tools, ownName, instructions });
  }
}
