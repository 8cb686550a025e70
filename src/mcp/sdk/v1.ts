// The revisions up to 2025-11-25, which open with `initialize`.
import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ElicitRequestSchema, JSONRPCMessageSchema, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { CLIENT_OPTIONS, IDENTITY, type MakePeer, NO_DEADLINE_MS, Unauthorized } from "../peer.ts";

export const isMessage = (given: unknown): given is JSONRPCMessage => JSONRPCMessageSchema.safeParse(given).success;

/** Its own class for that error is in the code for OAuth, which a server on stdio never loads. */
async function rethrow(error: unknown): Promise<never> {
  const isBare = error instanceof Error && !("code" in error);
  if (isBare && error instanceof (await import("@modelcontextprotocol/sdk/client/auth.js")).UnauthorizedError)
    throw new Unauthorized(error.message);
  throw error;
}

export const makePeer: MakePeer = (hooks) => {
  const client = new Client(IDENTITY, CLIENT_OPTIONS);
  client.onclose = hooks.onClose;
  client.fallbackNotificationHandler = async ({ method }): Promise<void> => {
    if (method === "notifications/tools/list_changed") hooks.onToolsChanged();
  };
  client.setRequestHandler(ElicitRequestSchema, ({ params }) =>
    "requestedSchema" in params ? hooks.elicit(params.message, params.requestedSchema) : { action: "decline" },
  );
  return {
    connect: (transport) => client.connect(transport as Transport, { timeout: NO_DEADLINE_MS }).catch(rethrow),
    request: (method, params, options) => client.request({ method, params }, ResultSchema, options).catch(rethrow),
    getServerVersion: () => client.getServerVersion(),
    getInstructions: () => client.getInstructions(),
    getServerCapabilities: () => client.getServerCapabilities(),
  };
};
