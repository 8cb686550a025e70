import { basename, join } from "node:path";
import { type Config, createAgent, type Plugin, type Tool } from "pipe-agent";
import { patientFetch } from "../../src/system/net.ts";
import { SAMPLING } from "./host.ts";

async function readToolsets(folder: string): Promise<Plugin[]> {
  const files = [...new Bun.Glob("*.json").scanSync(folder)].sort();
  return Promise.all(
    files.map(async (file) => {
      const { tools }: { tools: Tool[] } = await Bun.file(join(folder, file)).json();
      const run = (): never => {
        throw new Error("Only the first request is measured, so no tool runs.");
      };
      return { name: basename(file, ".json"), tools: tools.map((tool) => ({ ...tool, run })) };
    }),
  );
}

interface Body {
  messages: unknown[];
  tools?: { function: { name: string } }[];
  format?: { anyOf?: { properties: { tool: { enum: string[] } } }[]; properties?: { needs?: unknown } };
  options?: object;
}

interface FirstRequest {
  tools: string[];
  characters: number;
  body: Body;
}

async function post<Reply>(url: string, body: object): Promise<Reply> {
  const response = await patientFetch(url, { method: "POST", body: JSON.stringify({ ...body, stream: false }) });
  return (await response.json()) as Reply;
}

/** A prompt's first request that offers tools, and its length as the model would read it. */
async function firstRequest(config: Config, prompt: string, ollama: string): Promise<FirstRequest> {
  let seen: FirstRequest | undefined;
  const proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const url = ollama + new URL(request.url).pathname;
      if (!url.endsWith("/api/chat")) return fetch(url, request);
      const body = (await request.json()) as Body;
      const tools =
        body.tools?.map((tool) => tool.function.name) ??
        body.format?.anyOf?.flatMap(({ properties }) => properties.tool.enum);
      if (tools && !seen) {
        const rendered = await post<{ _debug_info: { rendered_template: string } }>(url, {
          ...body,
          _debug_render_only: true,
        });
        seen = { tools, characters: rendered._debug_info.rendered_template.length, body };
      }
      const content = body.format?.properties?.needs ? `{"needs":"only read the user's data"}` : "Measured.";
      return Response.json({ message: { content }, done: true });
    },
  });
  const agent = createAgent({ ...config, host: proxy.url.origin });
  const events = await Array.fromAsync(agent.run({ prompt }));
  await Promise.all([agent.close(), proxy.stop(true)]);
  // A run that failed must not be scored as a miss.
  if (!seen) throw new Error(events.find((event) => event.type === "result")?.error?.message ?? "No tool was offered.");
  return seen;
}

/** Each prompt with the names of its right tools, from TSV or JSON lines. */
async function readPrompts(file: string): Promise<[prompt: string, right: string[]][]> {
  const text = await Bun.file(file).text();
  if (file.endsWith(".jsonl"))
    return (Bun.JSONL.parse(text) as { prompt: string; tool: string }[]).map(({ prompt, tool }) => [prompt, [tool]]);
  const rows = text
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.split("\t"));
  return rows.map(([prompt = "", right = ""]) => [prompt, right.split(" ").map((name) => basename(name))]);
}

/** How often a right tool can be chosen in the first request, and how long that request gets. */
export async function reportSelection(
  folder: string,
  promptsFile: string | undefined,
  ollama: string,
  given: Config,
): Promise<void> {
  const config = { ...SAMPLING, ...given, plugins: await readToolsets(folder) };
  const [own = "prompts.tsv"] = new Bun.Glob("prompts.*").scanSync(folder);
  const cases = await readPrompts(promptsFile ?? join(folder, own));
  let [hits, lined] = [0, 0];
  let longest: FirstRequest | undefined;
  for (const [prompt, right] of cases) {
    const request = await firstRequest(config, prompt, ollama);
    const offered = right.filter((name) => request.tools.includes(name));
    if (offered.length > 0) hits++;
    const sent = JSON.stringify(request.body.messages);
    const hasLine = (name: string): boolean => sent.includes(`\\n${name}: `) || sent.includes(`\\n${name}(`);
    if (offered.some((name) => request.body.tools || hasLine(name))) lined++;
    if (request.characters > (longest?.characters ?? 0)) longest = request;
  }
  const options = { ...longest?.body.options, num_predict: 1 };
  const counted = await post<{ prompt_eval_count: number }>(`${ollama}/api/chat`, { ...longest?.body, options });
  console.log(`A right tool can be chosen for ${hits} of ${cases.length} prompts, and is described for ${lined}.`);
  console.log(`The longest of those requests is ${counted.prompt_eval_count} tokens.`);
}
