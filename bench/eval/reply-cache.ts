import { join } from "node:path";

export interface Cost {
  requests: number;
  /** Those that the server had to read. An Ollama that does not tell how many it had cached counts them all. */
  promptTokens: number;
  /** Time in Ollama when the replies were first made. Requests that ran together share the time equally. */
  seconds: number;
}

export interface ReplyCache {
  url: string;
  /** What the chat requests through this cache have cost. */
  cost: Cost;
  stop(): Promise<void>;
}

interface StoredReply {
  status: number;
  body: string;
  seconds: number;
}

const inFlight = new Set<{ seconds: number }>();
let lastShared = performance.now();

function shareElapsedTime(): void {
  const now = performance.now();
  for (const timer of inFlight) timer.seconds += (now - lastShared) / 1000 / inFlight.size;
  lastShared = now;
}

async function timed(send: () => Promise<Response>): Promise<StoredReply> {
  const timer = { seconds: 0 };
  shareElapsedTime();
  inFlight.add(timer);
  try {
    const response = await send();
    const body = await response.text();
    shareElapsedTime();
    return { status: response.status, body, seconds: timer.seconds };
  } finally {
    inFlight.delete(timer);
  }
}

/** Stands in front of Ollama and keeps each chat reply on disk, which makes a pass resumable. */
export function startReplyCache(ollama: string, folder: string): ReplyCache {
  const cost: Cost = { requests: 0, promptTokens: 0, seconds: 0 };
  const send = (path: string, method: string, body?: string): Promise<Response> =>
    fetch(ollama + path, { method, body, timeout: false } as RequestInit);

  // The key is the prompt as the model reads it, so requests that differ only in what Ollama drops share a reply.
  async function keyOf(body: string): Promise<string> {
    const request = JSON.parse(body);
    const render = JSON.stringify({ ...request, stream: false, _debug_render_only: true });
    const rendered = (await (await send("/api/chat", "POST", render)).json()) as { _debug_info?: unknown };
    const options = Object.entries(request.options ?? {}).sort();
    const asked = [request.model, request.format, request.think || false, request.top_logprobs, options];
    return Bun.SHA256.hash(JSON.stringify([rendered._debug_info ?? request, asked]), "hex");
  }

  async function chat(body: string): Promise<Response> {
    const file = Bun.file(join(folder, `${await keyOf(body)}.json`));
    const isStored = await file.exists();
    const reply: StoredReply = isStored ? await file.json() : await timed(() => send("/api/chat", "POST", body));
    if (!isStored && reply.status === 200) await Bun.write(file, JSON.stringify(reply));
    const count = (key: string): number => Number(new RegExp(`"${key}":(\\d+)`).exec(reply.body)?.[1] ?? 0);
    cost.requests++;
    cost.promptTokens += count("prompt_eval_count") - count("prompt_eval_cached_count");
    cost.seconds += reply.seconds;
    return new Response(reply.body, { status: reply.status, headers: { "content-type": "application/json" } });
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      const body = await request.text();
      const isQuestion = path === "/api/chat" && JSON.parse(body).messages.length > 0;
      return isQuestion ? chat(body) : send(path, request.method, body || undefined);
    },
  });
  return { url: server.url.origin, cost, stop: () => server.stop(true) };
}
