// The revisions up to 2025-11-25, in which a server may put a question to the client in the middle of a call.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import { AbortScope } from "../../base/abort.ts";
import type { Ask } from "../../core/question.ts";
import { CLIENT_OPTIONS, IDENTITY, NO_DEADLINE_MS } from "../peer.ts";
import { answerIn, formFor, progressTo, toolNamed } from "../serve/calls.ts";
import type { Serve } from "../serve/index.ts";

function askThrough(server: Server, relatedRequestId: RequestId): Ask | undefined {
  if (!server.getClientCapabilities()?.elicitation?.form) return undefined;
  return async (question, signal) => {
    // A signal of its own, since the SDK sends a cancellation even after the reply.
    using scope = new AbortScope(signal);
    const options = { signal: scope.signal, relatedRequestId, timeout: NO_DEADLINE_MS };
    return answerIn(await server.elicitInput(formFor(question), options).catch(() => undefined), question);
  };
}

export const serve: Serve = async (tools, transport, onError) => {
  const server = new Server(IDENTITY, {
    capabilities: { tools: {} },
    jsonSchemaValidator: CLIENT_OPTIONS.jsonSchemaValidator,
  });
  server.onerror = onError;
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ definition }) => definition) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, requestId, sendNotification }) => {
    using progress = progressTo(params._meta?.progressToken, sendNotification);
    const call = { signal, progress: progress.tell, ask: askThrough(server, requestId) };
    return await toolNamed(tools, params.name).call(params.arguments ?? {}, call);
  });
  await server.connect(transport);
  return server;
};
