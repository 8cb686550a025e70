import { patientFetch } from "../../src/system/net.ts";

/** One chat request, and what Ollama said that it took. */
export interface Exchange {
  promptTokens: number;
  promptMs: number;
  loadMs: number;
}

export interface Recorder {
  url: string;
  /** The exchanges since the last call. */
  take(): Exchange[];
  unload(model: string): Promise<void>;
  stop(): Promise<void>;
}

/** Stands in front of a real Ollama and notes each chat. */
export function startRecorder(ollama: string): Recorder {
  const exchanges: Exchange[] = [];
  const chat = (body: object): Promise<Response> =>
    patientFetch(`${ollama}/api/chat`, { method: "POST", body: JSON.stringify(body) });
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(incoming) {
      const { pathname } = new URL(incoming.url);
      if (pathname !== "/api/chat") return fetch(ollama + pathname, incoming);
      const request = (await incoming.json()) as object;
      const response = await chat(request);
      const text = await response.text();
      const last = JSON.parse(text.trim().split("\n").at(-1) ?? "{}");
      const { prompt_eval_count: promptTokens, prompt_eval_duration: reading = 0, load_duration: loading = 0 } = last;
      if (promptTokens) exchanges.push({ promptTokens, promptMs: reading / 1e6, loadMs: loading / 1e6 });
      return new Response(text, { status: response.status });
    },
  });
  return {
    url: server.url.origin,
    take: () => exchanges.splice(0),
    async unload(model) {
      await chat({ model, messages: [], keep_alive: 0 });
      while ((await (await fetch(`${ollama}/api/ps`)).text()).includes(model)) await Bun.sleep(100);
    },
    stop: () => server.stop(true),
  };
}
