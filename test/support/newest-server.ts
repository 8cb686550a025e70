// A server that speaks only the revision 2026-07-28, on the official SDK. Run as a program, it serves stdio.
import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

export function newestServer() {
  const server = new McpServer({ name: "newest", version: "1" });
  const annotations = { readOnlyHint: true };
  server.registerTool("add", { annotations, inputSchema: z.object({ a: z.number(), b: z.number() }) }, ({ a, b }) =>
    text(a + b),
  );
  server.registerTool("greet", { annotations, inputSchema: z.object({}) }, (_args, { mcpReq: { inputResponses } }) => {
    const requestedSchema = z.object({ name: z.string() });
    if (inputResponses?.who) return text(`Hello ${acceptedContent(inputResponses, "who")?.name ?? "nobody"}`);
    return inputRequired({
      inputRequests: { who: inputRequired.elicit({ message: "Who are you?", requestedSchema }) },
    });
  });
  return server;
}

if (import.meta.main) serveStdio(newestServer, { legacy: "reject" });
