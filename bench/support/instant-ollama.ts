const MODEL = { name: "instant:latest", model: "instant:latest", digest: "0", context_length: 8192 };
const ROUTES: Record<string, object> = {
  "/api/version": { version: "0.24.0" },
  "/api/ps": { models: [MODEL] },
  "/api/tags": { models: [MODEL] },
  "/api/show": { capabilities: ["completion", "tools"], template: "{{ .Tools }}", model_info: {} },
};

interface ChatBody {
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string } }[];
  format?: { required?: string[] };
  stream?: boolean;
}

interface Reply {
  content: string;
  call?: { name: string; arguments: object };
}

/** Calls the adding tool when asked to add, and repeats a result, so that an answer proves that the call was made. */
function replyTo({ messages, tools, format }: ChatBody): Reply {
  const isLog = String(messages.at(-1)?.content).includes("Table log");
  const sql = isLog
    ? "SELECT ip, count(*) FROM log WHERE text LIKE '%Failed password for root%' AND time > '07:00' GROUP BY ip"
    : "SELECT city, sum(amount_eur) FROM data GROUP BY city";
  if (format?.required?.includes("sql")) return { content: JSON.stringify({ sql }) };
  if (format?.required?.includes("found")) return { content: JSON.stringify({ answer: "The answer", found: true }) };
  if (format?.required?.includes("sentence")) return { content: JSON.stringify({ sentence: "" }) };
  const last = messages.at(-1);
  if (last?.role === "tool") return { content: `The answer: ${JSON.stringify(last.content)}` };
  const name = tools?.find((tool) => tool.function.name.endsWith("add"))?.function.name;
  if (!name || !JSON.stringify(last?.content).includes("Add "))
    return { content: `The answer: ${tools?.length ?? 0} tools` };
  return { content: "", call: { name, arguments: { a: 1200, b: 34 } } };
}

function asOllama({ content, call }: Reply): Response {
  const message = { role: "assistant", content, tool_calls: call && [{ function: call }] };
  const counts = { prompt_eval_count: 1, eval_count: 1 };
  return new Response(`${JSON.stringify({ message, done: true, done_reason: "stop", ...counts })}\n`);
}

/** Ollama's OpenAI route, which mcphost uses. */
function asOpenAi({ content, call }: Reply, isStream?: boolean): Response {
  const written = call && { name: call.name, arguments: JSON.stringify(call.arguments) };
  const calls = written && [{ index: 0, id: "call_1", type: "function", function: written }];
  const message = { role: "assistant", content, tool_calls: calls };
  const choice = { index: 0, [isStream ? "delta" : "message"]: message, finish_reason: call ? "tool_calls" : "stop" };
  const body = { id: "1", choices: [choice] };
  if (!isStream) return Response.json(body);
  const headers = { "content-type": "text/event-stream" };
  return new Response(`data: ${JSON.stringify(body)}\n\ndata: [DONE]\n\n`, { headers });
}

/** An Ollama whose model is in memory and answers at once, so that only the host is timed. */
export function instantOllama(): Bun.Server<undefined> {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (!pathname.includes("/chat")) return Response.json(ROUTES[pathname] ?? {});
      const body = (await request.json()) as ChatBody;
      return pathname === "/api/chat" ? asOllama(replyTo(body)) : asOpenAi(replyTo(body), body.stream);
    },
  });
}
