import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { within } from "../core/abort.ts";
import { messageOf } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import { patientFetch } from "../system/net.ts";
import type { Link } from "./link.ts";
import { Session } from "./session.ts";

export interface Address {
  url: string;
  headers?: Record<string, string>;
}

const GOODBYE_MS = 500;

export class HttpLink implements Link {
  readonly #url: URL;
  #transport?: StreamableHTTPClientTransport;

  constructor(private readonly address: Address) {
    this.#url = new URL(address.url);
  }

  async connect(): Promise<Session> {
    const requestInit = { headers: this.address.headers };
    this.#transport = new StreamableHTTPClientTransport(this.#url, { requestInit, fetch: patientFetch });
    const session = new Session();
    await session.open(this.#transport);
    return session;
  }

  explain(error: unknown): string {
    // Without the query, which may hold a key.
    const url = this.#url.origin + this.#url.pathname;
    const { code } = error as { code?: unknown };
    if (code === 401 || code === 403) return `${url} refused the request (${code}). Check the server's headers.`;
    if (code === -1) return `${url} answered with something other than MCP. Check its path, which is often /mcp.`;
    if (typeof code === "string") return `cannot reach ${url} (${code}). Check that it is running.`;
    const text = shorten(messageOf(error), 300);
    return typeof code === "number" && code > 0 ? `${url} answered ${code}: ${text}` : text;
  }

  async close(): Promise<void> {
    const transport = this.#transport;
    if (!transport) return;
    await within(
      GOODBYE_MS,
      transport.terminateSession().catch(() => {}),
    );
    await transport.close();
  }
}
