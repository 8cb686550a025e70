import { later } from "./cleanup.ts";

export const call = (name, args = {}) => ({ function: { name, arguments: args } });
export const calls = (...list) => ({ calls: list });
export const found = (answer) => JSON.stringify({ answer, found: true });
export const NOT_FOUND = JSON.stringify({ answer: "It does not say.", found: false });
export const never = () => new Promise(() => {});

const TASK_WORDS = { rewrite: "rewritten", every: "list", calculate: "count", overview: "summary" };

const line = (object) => `${JSON.stringify(object)}\n`;

function* chunksOf(reply) {
  if (reply.thinking) yield { message: { role: "assistant", content: "", thinking: reply.thinking } };
  for (const content of [reply.text ?? []].flat()) yield { message: { role: "assistant", content } };
  for (const one of reply.calls ?? []) yield { message: { role: "assistant", content: "", tool_calls: [one] } };
  const counts = { prompt_eval_count: reply.promptTokens, prompt_eval_cached_count: reply.cachedTokens, eval_count: 5 };
  yield { message: { role: "assistant", content: "" }, done: true, done_reason: reply.reason ?? "stop", ...counts };
}

function toResponse(given) {
  if (given instanceof Response) return given;
  const reply = typeof given === "string" ? { text: given } : given;
  if (reply.status) return Response.json({ error: reply.error }, { status: reply.status });
  if (!reply.chunks) return new Response([...chunksOf(reply)].map(line).join(""));
  return new Response(async function* () {
    for await (const chunk of reply.chunks) yield line(chunk);
  });
}

/**
 * Answers the host's own short questions, which use up no reply. Asked what a prompt needs, it gives the choice that
 * `task` stands for, or none. Asked whether a call fits the request, it gives `fits`. Asked how the job stands, it gives
 * the next of `reviews`, or that all is well.
 */
export function scriptedAsides({ task, fits = true, reviews = [] }) {
  const [questions, reviewed] = [[], []];
  function answerAside(body, format) {
    const [fine] = (body.tools && format?.anyOf?.[0].properties.next?.enum) || [];
    if (fine) return JSON.stringify(reviews[reviewed.push(body) - 1] ?? { next: fine });
    const { tool, needs } = format?.properties ?? {};
    const isVerdict = tool?.enum?.[0] === "useful for it";
    if (!isVerdict && !needs?.enum) return undefined;
    questions.push(body);
    if (isVerdict) return JSON.stringify({ tool: { true: tool.enum[0], false: tool.enum[1] }[fits] });
    const said = typeof task === "function" ? task(body) : task;
    const choice = needs.enum.find((words) => words.includes(TASK_WORDS[said] ?? said));
    if (typeof said === "object") return said;
    return choice ? JSON.stringify({ needs: choice }) : { text: "{", reason: "length" };
  }
  return { answerAside, questions, reviewed };
}

/** The first message of the user's in a request. */
export const promptOf = ({ messages }) => messages.find(({ role }) => role === "user").content;

/**
 * An Ollama that gives these replies in turn, and the last one from then on. A reply is a text,
 * `{ text, thinking, calls, reason }`, `{ chunks }`, `{ status, error }`, a Response, or a function of the request.
 */
export function scriptedOllama(
  replies = ["ok"],
  { models = { tiny: {} }, loaded = [], version = "0.24.0", token, ...more } = {},
) {
  const [requests, texts, preloads] = [[], [], []];
  const { answerAside, questions, reviewed } = scriptedAsides(more);
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      if (token && request.headers.get("authorization") !== `Bearer ${token}`) {
        return new Response("<html>Unauthorized</html>", { status: 401 });
      }
      if (path === "/api/version") return Response.json({ version });
      if (path === "/api/ps") return Response.json({ models: loaded });
      if (path === "/api/tags") {
        return Response.json({ models: Object.entries(models).map(([name, model]) => ({ name, ...model })) });
      }
      if (path === "/api/pull") {
        models[(await request.json()).name] = {};
        return new Response(line({ status: "pulling", completed: 5e9, total: 5e9 }) + line({ status: "success" }));
      }
      if (path !== "/api/show" && path !== "/api/chat") return new Response("404 page not found", { status: 404 });
      const text = await request.text();
      const body = JSON.parse(text);
      const model = models[body.model];
      if (!model) return Response.json({ error: `model '${body.model}' not found` }, { status: 404 });
      if (path === "/api/show") {
        const {
          capabilities = ["completion", "tools"],
          context = 32768,
          architecture = "x",
          weights,
          ...shown
        } = model;
        return Response.json({
          capabilities,
          ...shown,
          model_info: {
            "general.architecture": architecture,
            [`${architecture}.context_length`]: context,
            "general.parameter_count": weights,
          },
        });
      }
      if (body.messages.length === 0) {
        preloads.push(body);
        return Response.json({ done: true, done_reason: "load" });
      }
      const aside = answerAside(body, body.format);
      if (aside) return toResponse(aside);
      const reply = replies[Math.min(requests.length, replies.length - 1)];
      requests.push(body);
      texts.push(text);
      return toResponse(typeof reply === "function" ? await reply(body, request) : reply);
    },
  });
  later(() => void server.stop(true));
  return {
    url: server.url.origin,
    port: server.port,
    requests,
    /** The requests as they were written. */
    texts,
    preloads,
    /** The requests that asked what a prompt needs. */
    questions,
    /** The requests that asked how the job stands. */
    reviewed,
    stop: () => void server.stop(true),
    /** The tool results in the last request. */
    results: () =>
      requests
        .at(-1)
        .messages.filter(({ role }) => role === "tool")
        .map(({ content }) => content),
    offered: (index = 0) => (requests.at(index).tools ?? []).map((tool) => tool.function.name),
  };
}
