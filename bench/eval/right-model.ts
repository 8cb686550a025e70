// A scripted model that is always right. It stands in for those that call well, to show what a host adds to their work.
import type { ChatRequest } from "ollama/browser";
import type { Solution } from "./host.ts";
import type { Gateway } from "./reply-cache.ts";

export const RIGHT_MODEL = "right";

function replyTo({ messages = [], format }: ChatRequest, { calls, answer }: Solution): object {
  const made = messages.flatMap((message) => message.tool_calls ?? []).length;
  if (format) return { content: "[]" };
  return calls[made] ? { content: "", tool_calls: [{ function: calls[made] }] } : { content: answer };
}

export function startRightModel(solution: Solution): Gateway {
  const cost = { requests: 0, promptTokens: 0, writtenTokens: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      // It is small, since a model's size must not decide how it is treated.
      const facts = {
        models: [],
        capabilities: ["completion", "tools"],
        model_info: { "general.parameter_count": 4e9 },
      };
      const body = request.url.endsWith("/api/chat") ? ((await request.json()) as ChatRequest) : undefined;
      if (!body?.messages?.length) return Response.json(facts);
      cost.requests++;
      return Response.json({ message: { role: "assistant", ...replyTo(body, solution) }, done: true });
    },
  });
  return { url: server.url.origin, cost, stop: () => server.stop(true) };
}
