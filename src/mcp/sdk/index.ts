// The two generations of the official SDK. No other folder imports their code, and each part loads when it is needed.
import type * as Client from "@modelcontextprotocol/client";
import type { MakePeer } from "../peer.ts";
import type { Serve } from "../serve/index.ts";

/** Both generations have these, with the same arguments. */
export type HttpSdk = Pick<
  typeof Client,
  | "auth"
  | "ClientCredentialsProvider"
  | "discoverOAuthProtectedResourceMetadata"
  | "PrivateKeyJwtProvider"
  | "SSEClientTransport"
  | "SseError"
  | "StreamableHTTPClientTransport"
>;

interface Sdk {
  client(): Promise<{ makePeer: MakePeer; isMessage(given: unknown): given is Client.JSONRPCMessage }>;
  http(): Promise<HttpSdk>;
  server(): Promise<{ serve: Serve }>;
}

export const SDKS = {
  v1: {
    client: () => import("./v1.ts"),
    http: () => import("./v1-http.ts") as Promise<unknown> as Promise<HttpSdk>,
    server: () => import("./v1-server.ts"),
  },
  v2: {
    client: () => import("./v2.ts"),
    http: () => import("@modelcontextprotocol/client"),
    server: () => import("./v2-server.ts"),
  },
} satisfies Record<string, Sdk>;

/** For the revisions up to 2025-11-25. Version 1 is promised fixes until 2027-01-27, and `v2` here moves to its successor. */
const DEFAULT: Sdk = SDKS.v1;

/** Only version 2 speaks the revision 2026-07-28. */
export const sdkFor = (isModern = false): Sdk => (isModern ? SDKS.v2 : DEFAULT);
