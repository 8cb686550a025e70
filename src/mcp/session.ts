import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { name, version } from "../../package.json";
import { isObject, type JsonObject } from "../core/json.ts";

/** The SDK's own deadline fires at once when it is infinite. Ours come through the signal. */
const NO_DEADLINE_MS = 2 ** 31 - 1;
const MAX_PAGES = 100;

/** One MCP handshake and what follows it. Replies are taken as they come: the SDK refuses a list for one odd item. */
export class Session {
  readonly #client = new Client(
    { name, version },
    // Never used, and the default one costs a set-up of Ajv.
    {
      jsonSchemaValidator: { getValidator: () => (data) => ({ valid: true, data, errorMessage: undefined }) as never },
    },
  );

  async open(transport: Transport): Promise<void> {
    await this.#client.connect(transport, { timeout: NO_DEADLINE_MS });
  }

  offers(capability: "tools" | "resources" | "prompts"): boolean {
    return this.#client.getServerCapabilities()?.[capability] !== undefined;
  }

  request(method: string, params: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    return this.#client.request({ method, params }, ResultSchema, { timeout: NO_DEADLINE_MS, ...options });
  }

  /** Every item of a paged list. */
  async list(method: string, key: string): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    const cursors = new Set<unknown>();
    let cursor: unknown;
    do {
      if (cursors.size === MAX_PAGES) throw new Error(`its ${method} has over ${MAX_PAGES} pages.`);
      cursors.add(cursor);
      const page = await this.request(method, cursor ? { cursor } : {});
      items.push(...(Array.isArray(page[key]) ? page[key].filter(isObject) : []));
      cursor = page.nextCursor;
    } while (cursor && !cursors.has(cursor));
    return items;
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
