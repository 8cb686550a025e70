import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { isObject, parseJson } from "../core/json.ts";
import { shorten } from "../core/text.ts";
import type { ServerProcess } from "./server-process.ts";

/** MCP over a process that we own. The SDK's own transport hides the child, its exit code and its process group. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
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
    // A broken pipe means that the process is ending, and its exit says more.
    await this.process.write(`${JSON.stringify(message)}\n`).catch(() => {});
  }

  close(): Promise<void> {
    return this.process.stop();
  }

  async #read(): Promise<void> {
    let line = "";
    for await (const text of this.process.stdout.pipeThrough(new TextDecoderStream())) {
      const [first, ...rest] = text.split("\n");
      line += first;
      for (const next of rest) {
        this.#receive(line);
        line = next;
      }
    }
  }

  #receive(line: string): void {
    // Noise without a line break runs into the next message.
    const message = parseJson(line) ?? parseJson(line.slice(Math.max(0, line.search(/\{\s*"(jsonrpc|id|result)"/))));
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
