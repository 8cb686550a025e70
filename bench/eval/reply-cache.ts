// Stands in front of Ollama and keeps each chat reply on disk, which makes a pass resumable, and counts what it costs.
import { join } from "node:path";

export interface Cost {
  requests: number;
  /** Those that a server has to read if it starts with an empty cache, and keeps every prompt of this host. */
  promptTokens: number;
  writtenTokens: number;
}

/** A CPU writes about a third as fast as it reads. */
export const modelTime = ({ promptTokens, writtenTokens }: Cost): number => promptTokens + 3 * writtenTokens;

export interface Gateway {
  url: string;
  /** What the chat requests through it have cost. */
  cost: Cost;
  stop(): Promise<void>;
}

/** For a reply on which the host hung up before its counts came. */
const CHARACTERS_A_TOKEN = 3.8;
/** A host that has had enough of a stored reply hangs up within this. */
const HANG_UP_MS = 150;

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** `prompts` has those that the host has sent so far, as the model reads them. The stored counts would depend on what ran before. */
export function startReplyCache(ollama: string, folder: string, prompts: string[]): Gateway {
  const cost: Cost = { requests: 0, promptTokens: 0, writtenTokens: 0 };
  const counting = new Set<Promise<void>>();
  const send = (path: string, method: string, body?: string, signal?: AbortSignal): Promise<Response> =>
    fetch(ollama + path, { method, body, signal, timeout: false } as RequestInit);

  function count(prompt: string, lines: string[]): void {
    const chunks = lines.map((line) => JSON.parse(line));
    const { prompt_eval_count: read = prompt.length / CHARACTERS_A_TOKEN, eval_count: written = lines.length } =
      chunks.at(-1) ?? {};
    const known = Math.max(0, ...prompts.map((earlier) => sharedLength(earlier, prompt)));
    prompts.push(prompt + chunks.map(({ message }) => message?.content ?? "").join(""));
    cost.promptTokens += Math.round(read * (1 - known / prompt.length));
    cost.writtenTokens += written;
  }

  /** A reply that was stored in part is made anew if the host wants more of it. */
  async function* linesOf(body: string, stored: string[], signal: AbortSignal): AsyncGenerator<string> {
    for (const line of stored) {
      yield line;
      await Bun.sleep(1);
    }
    if (stored.at(-1)?.includes('"done":true')) return;
    if (stored.length > 0) await Bun.sleep(HANG_UP_MS);
    const response = await send("/api/chat", "POST", body, signal);
    let [rest, skipped] = ["", 0];
    for await (const text of (response.body as ReadableStream).pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop() as string;
      for (const line of lines) if (skipped++ >= stored.length || line.includes('"done":true')) yield line;
    }
    if (rest) yield rest;
  }

  async function chat(body: string, signal: AbortSignal): Promise<Response> {
    const request = JSON.parse(body);
    const rendering = await send(
      "/api/chat",
      "POST",
      JSON.stringify({ ...request, stream: false, _debug_render_only: true }),
    );
    cost.requests++;
    if (!rendering.ok) return rendering;
    const { _debug_info: rendered } = (await rendering.json()) as { _debug_info?: { rendered_template?: string } };
    const prompt = rendered?.rendered_template ?? JSON.stringify([request.tools, request.messages]);
    // The key is the prompt as the model reads it, so requests that differ only in what Ollama drops share a reply.
    const asked = [
      request.model,
      request.format,
      request.think || false,
      request.top_logprobs,
      Object.entries(request.options ?? {}).sort(),
    ];
    const file = Bun.file(join(folder, `${Bun.SHA256.hash(JSON.stringify([prompt, asked]), "hex")}.jsonl`));
    const stored = (await file.exists()) ? (await file.text()).split("\n") : [];
    const { readable, writable } = new TransformStream<string, string>();
    async function pass(): Promise<void> {
      const [writer, lines] = [writable.getWriter(), [] as string[]];
      try {
        for await (const line of linesOf(body, stored, signal)) {
          if (signal.aborted) break;
          lines.push(line);
          writer.write(`${line}\n`).catch(() => {});
        }
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        writer.close().catch(() => {});
      }
      if (lines.at(-1)?.startsWith('{"error"')) return;
      count(prompt, lines);
      if (lines.length > stored.length) await Bun.write(file, lines.join("\n"));
    }
    counting.add(pass());
    return new Response(readable.pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "application/x-ndjson" },
    });
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      const body = await request.text();
      const isQuestion = path === "/api/chat" && JSON.parse(body).messages.length > 0;
      return isQuestion ? chat(body, request.signal) : send(path, request.method, body || undefined);
    },
  });
  async function stop(): Promise<void> {
    await server.stop(true);
    await Promise.all(counting);
  }
  return { url: server.url.origin, cost, stop };
}
