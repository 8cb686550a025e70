import { later } from "./cleanup.ts";
import { scriptedAsides } from "./ollama.ts";

export const sse = (...events) =>
  new Response(
    events.map((event) => (typeof event === "string" ? event : `data: ${JSON.stringify(event)}\n\n`)).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );
export const delta = (fields, reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
export const DONE = "data: [DONE]\n\n";

function* eventsOf({
  thinking,
  text = [],
  calls = [],
  reason = calls.length > 0 ? "tool_calls" : "stop",
  promptTokens,
}) {
  yield delta({ role: "assistant", content: null });
  if (thinking) yield delta({ reasoning_content: thinking });
  for (const content of [text].flat()) yield delta({ content });
  for (const [index, { function: call }] of calls.entries()) {
    const json = JSON.stringify(call.arguments);
    yield delta({
      tool_calls: [{ index, id: `id${index}`, function: { name: call.name, arguments: json.slice(0, 1) } }],
    });
    yield delta({ tool_calls: [{ index, function: { arguments: json.slice(1) } }] });
  }
  yield delta({}, reason);
  yield { choices: [], usage: { prompt_tokens: promptTokens, completion_tokens: 5 } };
}

/** What each kind of server answers on its routes, for one model. */
const ROUTES = {
  "llama-server": ({ context, template = "", caps }) => ({
    "/v1/models": { data: [{ id: "tiny", owned_by: "llamacpp", meta: { size: 2e9, n_ctx_train: 99999 } }] },
    "/props": {
      default_generation_settings: { n_ctx: context },
      modalities: { vision: true },
      chat_template: template,
      chat_template_caps: caps,
    },
  }),
  Ollama: () => ({ "/v1/models": { data: [{ id: "tiny", owned_by: "library" }] } }),
  vLLM: ({ context, id = "tiny" }) => ({ "/v1/models": { data: [{ id, owned_by: "vllm", max_model_len: context }] } }),
  "LM Studio": ({ context, reasoning, size }) => ({
    "/v1/models": { data: ["google/idle", "embedder", "tiny"].map((id) => ({ id, owned_by: "organization_owner" })) },
    "/api/v1/models": {
      models: [
        { type: "llm", key: "google/idle", max_context_length: 99999, loaded_instances: [] },
        { type: "embedding", key: "embedder", loaded_instances: [] },
        {
          type: "llm",
          key: "tiny",
          params_string: size,
          capabilities: reasoning && { reasoning: { allowed_options: reasoning } },
          max_context_length: 99999,
          loaded_instances: [{ id: "tiny", config: { context_length: context } }],
        },
      ],
    },
  }),
  unknown: ({ routes }) => routes ?? { "/v1/models": { data: [{ id: "tiny" }] } },
};

/** An OpenAI-compatible server that takes the replies of `scriptedOllama`. */
export function scriptedOpenAi(replies = ["ok"], { kind, context = 8192, token, ...more }) {
  const routes = ROUTES[kind]({ context, ...more });
  const [requests, texts, keys] = [[], [], []];
  const { answerAside, reviewed } = scriptedAsides(more);
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      keys.push(request.headers.get("authorization"));
      if (token && keys.at(-1) !== `Bearer ${token}`)
        return Response.json({ error: { message: "Invalid API Key" } }, { status: 401 });
      if (routes[path]) return Response.json(routes[path]);
      if (path !== "/v1/chat/completions") return new Response("Not Found", { status: 404 });
      const text = await request.text();
      const body = JSON.parse(text);
      const aside = answerAside(body, body.response_format?.json_schema.schema);
      const given = aside ?? replies[Math.min(requests.length, replies.length - 1)];
      if (!aside) texts.push(text);
      if (!aside) requests.push(body);
      const reply = typeof given === "function" ? await given(body, request) : given;
      if (reply instanceof Response) return reply;
      if (reply.status) return Response.json({ error: { message: reply.error } }, { status: reply.status });
      return sse(...eventsOf(typeof reply === "string" ? { text: reply } : reply), DONE);
    },
  });
  later(() => void server.stop(true));
  return {
    url: `${server.url.origin}/v1`,
    port: server.port,
    requests,
    texts,
    keys,
    reviewed,
    stop: () => void server.stop(true),
  };
}
