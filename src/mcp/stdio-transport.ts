import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { isObject, readJson, TooDeep } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { MAX_MESSAGE_MIB, messageTooDeep, messageTooLarge } from "./link.ts";
import type { ServerProcess } from "./server-process.ts";

const NEWLINE = 10;
const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;

export class NobodyReads extends Error {}

/** MCP over a process that we own. The SDK's own transport hides the child, its exit code and its process group. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  onDropped?: (reason: Error) => void;
  /** How the process ended, once it has. */
  ending?: string;
  /** The last thing on stdout that was no MCP message. */
  noise?: string;

  constructor(readonly process: ServerProcess) {}

  async start(): Promise<void> {
    this.#read().catch((error) => this.onerror?.(error));
    void this.process.ended.then((ending) => {
      this.ending = ending;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.process.write(`${JSON.stringify(message)}\n`).catch(() => {
      // The process is ending, and its exit says more. Only of a call does it matter that it never arrived.
      if ("method" in message && message.method === "tools/call") throw new NobodyReads("it has closed its stdin.");
    });
  }

  close(): Promise<void> {
    return this.process.stop();
  }

  async #read(): Promise<void> {
    let chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of this.process.stdout) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        const fitted = bytes <= MAX_MESSAGE_BYTES;
        bytes += end - start;
        if (bytes <= MAX_MESSAGE_BYTES) chunks.push(chunk.subarray(start, end));
        else if (fitted) chunks = [];
        start = end;
        if (chunk[end - 1] !== NEWLINE) continue;
        if (bytes > MAX_MESSAGE_BYTES) this.onDropped?.(messageTooLarge());
        else this.#receive(Buffer.concat(chunks).toString());
        [chunks, bytes] = [[], 0];
      }
    }
  }

  #parse(text: string): unknown {
    try {
      return readJson(text);
    } catch (error) {
      if (error instanceof TooDeep) this.onDropped?.(messageTooDeep());
      return undefined;
    }
  }

  #receive(line: string): void {
    // Noise without a line break runs into the next message.
    const message =
      this.#parse(line) ?? this.#parse(line.slice(Math.max(0, line.search(/\{\s*"(jsonrpc|id|result)"/))));
    if (!isObject(message) || message.jsonrpc !== "2.0") {
      if (line.trim()) this.noise = shorten(line.trim(), 200);
      return;
    }
    // The SDK drops a message with a key that it does not expect, such as `"error": null`.
    const { jsonrpc, id, method, params, result, error } = message;
    const body = method ? { method, params: params ?? undefined } : error ? { error } : { result };
    this.onmessage?.({ jsonrpc, ...(id !== undefined && { id }), ...body } as JSONRPCMessage);
  }
}
