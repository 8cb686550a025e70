// The revision 2026-07-28, which has no handshake. Its client is loaded only for a server that refuses the older ones.
import {
  Client,
  UnauthorizedError as ModernUnauthorizedError,
  ProtocolError,
  SdkError,
  SdkHttpError,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod/mini";
import { isObject, type JsonObject } from "../base/json.ts";
import { NEWEST_REVISION } from "./link.ts";
import { CLIENT_OPTIONS, IDENTITY, type MakePeer, NO_DEADLINE_MS, type Peer } from "./peer.ts";

export { StreamableHTTPClientTransport as ModernHttpTransport } from "@modelcontextprotocol/client";

const ANY_RESULT = z.looseObject({});

function rethrowAsClassic(error: unknown): never {
  if (error instanceof ModernUnauthorizedError) throw new UnauthorizedError(error.message);
  if (error instanceof ProtocolError) throw new McpError(error.code, error.message, error.data);
  if (error instanceof SdkHttpError) throw Object.assign(new Error(error.message), { code: error.status });
  // Its codes are words, and would pass for the network's.
  throw error instanceof SdkError ? new Error(error.message) : error;
}

export const makePeer: MakePeer = (hooks) => {
  const client = new Client(IDENTITY, {
    ...CLIENT_OPTIONS,
    versionNegotiation: { mode: { pin: NEWEST_REVISION } },
    logger: {},
  });
  const inputSchemas = new Map<unknown, unknown>();
  client.onclose = hooks.onClose;
  client.setNotificationHandler("notifications/tools/list_changed", hooks.onToolsChanged);
  // The client answers an `input_required` result through this, and then sends the call again.
  client.setRequestHandler("elicitation/create", ({ params }) =>
    "requestedSchema" in params ? hooks.elicit(params.message, params.requestedSchema) : { action: "decline" },
  );

  const send: Peer["request"] = async (method, params, options) => {
    if (method === "tools/call") {
      const name = String(params.name);
      // Only `callTool` mirrors arguments into the headers that a tool's schema asks for. With no output schema it checks none.
      const toolDefinition = { name, inputSchema: inputSchemas.get(name) ?? { type: "object" } } as Tool;
      return client.callTool({ name, arguments: params.arguments as JsonObject }, { ...options, toolDefinition });
    }
    const result = await client.request({ method, params }, ANY_RESULT, options);
    if (method !== "tools/list" || !Array.isArray(result.tools)) return result;
    const listed = result.tools.filter(isObject);
    for (const tool of listed) inputSchemas.set(tool.name, tool.inputSchema);
    if (!JSON.stringify(listed).includes('"x-mcp-header"')) return result;
    // A tool whose arguments would make an invalid header must be left out, and only the client's own list does that.
    const valid = new Set((await client.listTools(undefined, options)).tools.map(({ name }) => name));
    return { ...result, tools: listed.filter(({ name }) => valid.has(String(name))) };
  };

  return {
    async connect(transport) {
      await client.connect(transport as Transport, { timeout: NO_DEADLINE_MS }).catch(rethrowAsClassic);
      // Such a server tells of changes only to those who subscribe.
      if (client.getServerCapabilities()?.tools?.listChanged) client.listen({ toolsListChanged: true }).catch(() => {});
    },
    request: (...given) => send(...given).catch(rethrowAsClassic),
    getServerVersion: () => client.getServerVersion(),
    getInstructions: () => client.getInstructions(),
    getServerCapabilities: () => client.getServerCapabilities(),
  };
};
