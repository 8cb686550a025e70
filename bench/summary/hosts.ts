// Who summarizes: one plain request, or an executable of ours.
import { join } from "node:path";
import type { ResultEvent } from "pipe-agent";
import { type Cost, startReplyCache } from "../eval/reply-cache.ts";
import { scratchFolder } from "../support/measure.ts";

export type Summarizer = (ollama: string, model: string, prompt: string, text: string) => Promise<string>;

const CACHE = join(import.meta.dir, "../../.cache/replies");
const CONTEXT = 8192;
/** A reply that runs on is cut here. */
const MOST_TOKENS = 700;
const SECONDS = 600;

export const plainRequest: Summarizer = async (ollama, model, prompt, text) => {
  const messages = [{ role: "user", content: `${text}\n\n${prompt}` }];
  const options = { num_ctx: CONTEXT, temperature: 0, num_predict: MOST_TOKENS };
  const body = JSON.stringify({ model, messages, think: false, options });
  const response = await fetch(`${ollama}/api/chat`, { method: "POST", body, timeout: false } as RequestInit);
  const chunks = Bun.JSONL.parse(await response.text()) as { message?: { content: string }; error?: string }[];
  if (chunks.at(-1)?.error) throw new Error(chunks.at(-1)?.error);
  return chunks.map(({ message }) => message?.content).join("");
};

export const executable =
  (path: string): Summarizer =>
  async (ollama, model, prompt, text) => {
    const settings = { model, "num-ctx": CONTEXT, temperature: 0, "max-tokens": MOST_TOKENS, timeout: SECONDS };
    const given = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    const folder = scratchFolder();
    const child = Bun.spawn([path, "--json", "--no-think", ...given, prompt], {
      cwd: folder,
      stdio: [new Blob([text]), "pipe", "inherit"],
      env: { ...process.env, OLLAMA_HOST: ollama, XDG_CONFIG_HOME: folder, XDG_STATE_HOME: folder },
    });
    return (Bun.JSONL.parse(await child.stdout.text()).at(-1) as ResultEvent).text;
  };

/** Each text starts on a cold cache, as a command that is typed now and then does. */
export async function measured(
  summarize: Summarizer,
  model: string,
  prompt: string,
  text: string,
): Promise<Cost & { summary: string }> {
  const { url, cost, stop } = startReplyCache(`http://${process.env.OLLAMA_HOST ?? "127.0.0.1:11434"}`, CACHE, []);
  const summary = await summarize(url, model, prompt, text).finally(stop);
  return { ...cost, summary };
}
