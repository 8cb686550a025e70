import type {
  OAuthClientProvider,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { within } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import { TooDeep } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { restoreLongNumbers } from "../system/exact-numbers.ts";
import { serverFetch } from "./http-fetch.ts";
import { explainRevision, type Link, mayNeedNewest, messageTooDeep, messageTooLarge, refusesRevision } from "./link.ts";
import { type OAuthOptions, providerFor } from "./oauth/provider.ts";
import type { Login } from "./oauth/redirect.ts";
import { Unauthorized } from "./peer.ts";
import { sdkFor } from "./sdk/index.ts";
import { Session, type SessionHooks } from "./session.ts";

export interface Address {
  url: string;
  headers?: Record<string, string>;
  /** Without it: Streamable HTTP, and the legacy SSE if the server refuses that. */
  transport?: "http" | "sse";
  oauth?: OAuthOptions;
}

type Kind = NonNullable<Address["transport"]> | "modern";

const GOODBYE_MS = 500;
const MAX_LOGINS = 2;
const TRY_SSE_AFTER = new Set<unknown>([400, 404, 405]);

const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;

export class HttpLink implements Link {
  readonly #url: URL;
  readonly #hasOwnKey: boolean;
  #kind?: Kind;
  #transport?: StreamableHTTPClientTransport | SSEClientTransport;
  #provider?: Promise<OAuthClientProvider | undefined>;
  #logins = 0;

  constructor(
    private readonly name: string,
    private readonly address: Address,
    /** Only where a person is there to log in. */
    private readonly login?: Login,
  ) {
    this.#url = new URL(address.url);
    this.#kind = address.transport;
    this.#hasOwnKey = new Headers(address.headers).has("authorization");
  }

  async connect(hooks: SessionHooks): Promise<Session> {
    const first = this.#kind ?? "http";
    try {
      return await this.#openLoggedIn(first, hooks);
    } catch (error) {
      const others: Kind[] = [];
      if (first === "http" && mayNeedNewest(error)) others.push("modern");
      if (!this.#kind && TRY_SSE_AFTER.has(codeOf(error)) && !refusesRevision(error)) others.push("sse");
      for (const kind of others) {
        const session = await this.#openLoggedIn(kind, hooks).catch((other) => {
          if (other instanceof Unauthorized || codeOf(other) === 401) throw other;
        });
        if (session) return session;
      }
      throw error;
    }
  }

  async canResend(error: unknown): Promise<boolean> {
    // The spec says 404 for a session that has expired. Many servers say 400.
    const isExpired = codeOf(error) === 404 || (codeOf(error) === 400 && /session/i.test(messageOf(error)));
    return isExpired || this.#logsIn(error);
  }

  wasUnread(error: unknown): boolean {
    const code = codeOf(error);
    if (typeof code === "number") return code >= 400 && code < 500 && code !== 408;
    return error instanceof Unauthorized || /refused|ENOTFOUND|FailedToOpenSocket/i.test(String(code));
  }

  explain(error: unknown): string {
    // Without the query, which may hold a key.
    const url = this.#url.origin + this.#url.pathname;
    const code = codeOf(error);
    if (error instanceof Unauthorized || code === 401 || code === 403) {
      const advice = this.#hasOwnKey
        ? "Check its Authorization header."
        : `Run \`agent login ${this.name}\`, or give it the headers that it needs.`;
      return `${url} refused the request (${code ?? 401}). ${advice}`;
    }
    if (code === -1) return `${url} answered with something other than MCP. Check its path, which is often /mcp.`;
    if (typeof code === "string") return `cannot reach ${url} (${code}). Check that it is running.`;
    const text = shorten(messageOf(error), 300);
    return explainRevision(error) ?? (typeof code === "number" && code > 0 ? `${url} answered ${code}: ${text}` : text);
  }

  async close(): Promise<void> {
    const transport = this.#transport;
    if (transport && "terminateSession" in transport)
      await within(
        GOODBYE_MS,
        transport.terminateSession().catch(() => {}),
      );
    await transport?.close();
  }

  #openLoggedIn(kind: Kind, hooks: SessionHooks): Promise<Session> {
    return this.#open(kind, hooks).catch(async (error) => {
      if (await this.#logsIn(error)) return this.#openLoggedIn(kind, hooks);
      throw error;
    });
  }

  async #open(kind: Kind, hooks: SessionHooks): Promise<Session> {
    await this.#transport?.close();
    const sdk = sdkFor(kind === "modern");
    const [{ makePeer }, http] = await Promise.all([sdk.client(), sdk.http()]);
    const session = new Session(hooks, makePeer, kind === "modern");
    const fetch = serverFetch(this.#url, this.address.headers ?? {}, () => session.failPending(messageTooLarge()));
    if (!this.#hasOwnKey) this.#provider ??= providerFor(this.address.url, this.address.oauth ?? {}, this.login);
    const Transport = kind === "sse" ? http.SSEClientTransport : http.StreamableHTTPClientTransport;
    const transport = new Transport(this.#url, { fetch, authProvider: await this.#provider });
    this.#transport = transport;
    // After a drop, the SDK would reopen an SSE stream with no handshake.
    transport.onerror = (error): void => {
      if (error instanceof http.SseError) void transport.close();
      // The SDK gives up on a broken stream without telling the calls that wait for it.
      else if (error.message.startsWith("Maximum reconnection"))
        session.failPending(new Error("its connection broke."));
    };
    await session.open(transport);
    const receive = transport.onmessage;
    transport.onmessage = (message): void => {
      try {
        receive?.(restoreLongNumbers(message));
      } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
        session.failPending(messageTooDeep());
      }
    };
    this.#kind = kind;
    return session;
  }

  async #logsIn(error: unknown): Promise<boolean> {
    if (!this.login || !(error instanceof Unauthorized) || this.#logins++ >= MAX_LOGINS) return false;
    const { code, issuer } = await this.login.grant();
    const finishAuth: ((code: string, issuer?: string) => Promise<void>) | undefined = this.#transport?.finishAuth;
    await finishAuth?.call(this.#transport, code, issuer);
    return true;
  }
}
