import type { Transport } from "@modelcontextprotocol/client";
import { AbortScope } from "../base/abort.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { trace } from "../base/trace.ts";
import { type MakePeer, NO_DEADLINE_MS, type Peer, type PeerHooks } from "./peer.ts";

const MAX_PAGES = 100;

export interface SessionHooks extends Omit<PeerHooks, "onClose"> {
  name: string;
}

export interface RequestOptions {
  signal?: AbortSignal;
  onProgress?(progress: { progress: number; total?: number; message?: string }): void;
}

/** One MCP handshake and what follows it. Replies are taken as they come: the SDK refuses a list for one odd item. */
export class Session {
  /** False once the connection is gone, or not to be trusted. */
  isOpen = true;
  readonly #pending = new Set<AbortScope>();
  readonly #client: Peer;

  constructor(
    private readonly hooks: SessionHooks,
    makePeer: MakePeer,
    isModern: boolean,
  ) {
    this.#client = makePeer({ ...hooks, onClose: () => (this.isOpen = false) }, isModern);
  }

  async open(transport: Transport): Promise<void> {
    const { name: server } = this.hooks;
    const send = transport.send.bind(transport);
    transport.send = (message, options): Promise<void> => {
      trace(`to ${server}`, message);
      return send(message, options);
    };
    transport.onmessage = (message): void => trace(`from ${server}`, message);
    await this.#client.connect(transport);
  }

  get ownName(): string | undefined {
    return this.#client.getServerVersion()?.name;
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  offers(capability: "tools" | "resources" | "prompts"): boolean {
    return this.#client.getServerCapabilities()?.[capability] !== undefined;
  }

  async request(method: string, params: JsonObject, { signal, onProgress }: RequestOptions = {}): Promise<JsonObject> {
    // A signal of its own, since the SDK sends a cancellation even after the reply.
    using scope = new AbortScope(signal);
    this.#pending.add(scope);
    try {
      const options = { timeout: NO_DEADLINE_MS, signal: scope.signal, onprogress: onProgress };
      return await this.#client.request(method, params, options);
    } catch (error) {
      throw scope.signal.reason ?? error;
    } finally {
      this.#pending.delete(scope);
    }
  }

  /** Ends the waiting requests, for when a reply was lost and nobody can tell whose it was. */
  failPending(error: Error): void {
    for (const scope of this.#pending) scope.abort(error);
  }

  /** Every item of a paged list. */
  async list(method: string, key: string, options?: RequestOptions): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    const cursors = new Set<unknown>();
    let cursor: unknown;
    do {
      if (cursors.size === MAX_PAGES) throw new Error(`its ${method} has over ${MAX_PAGES} pages.`);
      cursors.add(cursor);
      const page = await this.request(method, cursor ? { cursor } : {}, options);
      items.push(...(Array.isArray(page[key]) ? page[key].filter(isObject) : []));
      cursor = page.nextCursor;
    } while (cursor && !cursors.has(cursor));
    return items;
  }
}
