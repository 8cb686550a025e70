import { later } from "./cleanup.ts";
import { ADD } from "./sandbox.ts";

export function listen(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => void server.stop(true));
  return server.url.origin;
}

/** A Streamable HTTP server with the tool `add`. `intercept(request, message)` may answer in its place. */
export function httpServer(intercept = () => {}) {
  const server = { sessions: 0, calls: [] };
  server.origin = listen(async (request) => {
    const message = request.method === "POST" ? await request.json() : {};
    const intercepted = await intercept(request, message);
    if (intercepted) return intercepted;
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = message;
    if (id === undefined) return new Response(null, { status: 202 });
    const reply = (result, headers) => Response.json({ jsonrpc: "2.0", id, result }, { headers });
    if (method === "tools/list") return reply({ tools: [ADD] });
    if (method === "initialize") {
      const info = {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "web", version: "1" },
      };
      return reply(info, { "mcp-session-id": String(++server.sessions) });
    }
    server.calls.push(params.arguments);
    return reply({ content: [{ type: "text", text: String(params.arguments.a + params.arguments.b) }] });
  });
  server.url = `${server.origin}/mcp`;
  return server;
}
