import { readFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, isObject, parseJson } from "../base/json.ts";
import type { ToolDefinition } from "../core/tools.ts";
import { writePrivately } from "../system/files.ts";
import { cacheFolder } from "../system/folders.ts";

const FORMAT_VERSION = 1;
const DAY_MS = 24 * 60 * 60 * 1000;

const isTool = (tool: unknown): tool is ToolDefinition =>
  isObject(tool) &&
  typeof tool.name === "string" &&
  typeof tool.description === "string" &&
  isObject(tool.inputSchema) &&
  isObject(tool.annotations);

/** A lazy server's tool list between runs. It is kept under a hash of the entry, so a changed entry starts afresh. */
export class ToolMemory {
  readonly #path: string;

  constructor(entry: object) {
    this.#path = join(cacheFolder(), "tools", `${Bun.SHA256.hash(canonicalJson(entry), "hex")}.json`);
  }

  /** Gives nothing if the list is missing, damaged or over a day old. */
  recall(): ToolDefinition[] | undefined {
    const stored = this.#read();
    if (!isObject(stored) || stored.v !== FORMAT_VERSION) return undefined;
    const age = Date.now() - Date.parse(String(stored.time));
    return age >= 0 && age < DAY_MS && Array.isArray(stored.tools) && stored.tools.every(isTool)
      ? stored.tools
      : undefined;
  }

  keep(tools: ToolDefinition[]): void {
    const text = JSON.stringify({ v: FORMAT_VERSION, time: new Date().toISOString(), tools });
    writePrivately(this.#path, `${text}\n`, "XDG_CACHE_HOME");
  }

  #read(): unknown {
    try {
      return parseJson(readFileSync(this.#path, "utf8"));
    } catch {
      return undefined;
    }
  }
}
