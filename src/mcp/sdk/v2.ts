// The revision 2026-07-28, which has no handshake, and the older ones if this is made the default.
import {
  Client,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  ProtocolError,
  SdkError,
  SdkHttpError,
  type Tool,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import { isObject, type JsonObject } from "../../base/json.ts";
import { NEWEST_REVISION } from "../link.ts";
import { CLIENT_OPTIONS, IDENTITY, type MakePeer, NO_DEADLINE_MS, type Peer, Unauthorized } from "../peer.ts";

const ANY_RESULT = z.looseObject({});

function rethrow(error: unknown): never {
  if (error instanceof UnauthorizedError) throw new Unauthorized(error.message);
  if (error instanceof ProtocolError)
    throw Object.assign(new Error(`MCP error ${error.code}: ${error.message}`), { code: error.code, data: error.data });
  if (error instanceof SdkHttpError) throw Object.assign(new Error(error.message), { code: error.status });
  // Its codes are words, and would pass for the network's.
  throw error instanceof SdkError ? new Error(error.message) : error;
}

export const isMessage = (given: unknown): given is JSONRPCMessage =>
  isJSONRPCRequest(given) || isJSONRPCNotification(given) || isJSONRPCResponse(given);

export const makePeer: MakePeer = (hooks, isModern) => {
  const client = new Client(IDENTITY, {
    ...CLIENT_OPTIONS,
    versionNegotiation: { mode: isModern ? { pin: NEWEST_REVISION } : "legacy" },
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
    if (isModern && method === "tools/call") {
      const name = String(params.name);
      // Only `callTool` mirrors arguments into the headers that a tool's schema asks for. With no output schema it checks none.
      const toolDefinition = { name, inputSchema: inputSchemas.get(name) ?? { type: "object" } } as Tool;
      return client.callTool({ name, arguments: params.arguments as JsonObject }, { ...options, toolDefinition });
    }
    const result = await client.request({ method, params }, ANY_RESULT, options);
    if (!isModern || method !== "tools/list" || !Array.isArray(result.tools)) return result;
    const listed = result.tools.filter(isObject);
    for (const tool of listed) inputSchemas.set(tool.name, tool.inputSchema);
    if (!JSON.stringify(listed).includes('"x-mcp-header"')) return result;
    // A tool whose arguments would make an invalid header must be left out, and only the client's own list does that.
    const valid = new Set((await client.listTools(undefined, options)).tools.map(({ name }) => name));
    return { ...result, tools: listed.filter(({ name }) => valid.has(String(name))) };
  };

  return {
    async connect(transport) {
      await client.connect(transport, { timeout: NO_DEADLINE_MS }).catch(rethrow);
      // Such a server tells of changes only to those who subscribe.
      if (isModern && client.getServerCapabilities()?.tools?.listChanged)
        client.listen({ toolsListChanged: true }).catch(() => {});
    },
    request: (...given) => send(...given).catch(rethrow),
    getServerVersion: () => client.getServerVersion(),
    getInstructions: () => client.getInstructions(),
    getServerCapabilities: () => client.getServerCapabilities(),
  };
};
