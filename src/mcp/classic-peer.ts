// The revisions up to 2025-11-25, which open with `initialize`.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ElicitRequestSchema, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { CLIENT_OPTIONS, IDENTITY, type MakePeer, NO_DEADLINE_MS } from "./peer.ts";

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
    connect: (transport) => client.connect(transport, { timeout: NO_DEADLINE_MS }),
    request: (method, params, options) => client.request({ method, params }, ResultSchema, options),
    getServerVersion: () => client.getServerVersion(),
    getInstructions: () => client.getInstructions(),
    getServerCapabilities: () => client.getServerCapabilities(),
  };
};
