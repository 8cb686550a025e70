const ROUTES: Record<string, object> = {
  "/api/version": { version: "0.24.0" },
  "/api/ps": { models: [] },
  "/api/show": { capabilities: ["completion", "tools"] },
};

export interface ChatBody {
  messages: { role: string }[];
}

/** An Ollama that answers at once, so that only the host is timed. */
export function instantOllama(reply: (body: ChatBody) => object = () => ({ content: "ok" })): Bun.Server<undefined> {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const fixed = ROUTES[new URL(request.url).pathname];
      if (fixed) return Response.json(fixed);
      const message = { role: "assistant", content: "", ...reply((await request.json()) as ChatBody) };
      return new Response(`${JSON.stringify({ message, done: true, done_reason: "stop" })}\n`);
    },
  });
}
