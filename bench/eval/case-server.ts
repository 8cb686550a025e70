import { type Schema, Validator } from "@cfworker/json-schema";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import type { MadeCall } from "./bfcl.ts";

export interface CaseServer {
  url: string;
  accepted: MadeCall[];
  stop(): Promise<void>;
}

const REFUSED_KEYWORDS = new Set(["required", "type", "enum"]);

function findRefusal(tools: Tool[], call: MadeCall): string | undefined {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool) return `Unknown tool: ${call.tool}`;
  const { errors } = new Validator(structuredClone(tool.inputSchema) as Schema, "7", false).validate(call.arguments);
  const refusals = errors.filter(({ keyword }) => REFUSED_KEYWORDS.has(keyword));
  return refusals.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join("\n") || undefined;
}

/** Serves one case's tools over MCP and records the calls that it accepts. */
export function startCaseServer(tools: Tool[]): CaseServer {
  const accepted: MadeCall[] = [];
  const http = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const server = new Server({ name: "case", version: "1" }, { capabilities: { tools: {} } });
      server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
      server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
        const call = { tool: params.name, arguments: params.arguments ?? {} };
        const refusal = findRefusal(tools, call);
        if (!refusal) accepted.push(call);
        return { content: [{ type: "text", text: refusal ?? "Done." }], isError: refusal !== undefined };
      });
      const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
      await server.connect(transport);
      return transport.handleRequest(request);
    },
  });
  return { url: http.url.href, accepted, stop: () => http.stop(true) };
}
