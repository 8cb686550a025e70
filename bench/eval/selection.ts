import { basename, join } from "node:path";
import { type Config, createAgent, type Plugin, type Tool } from "pipe-agent";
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

/** The tools of a prompt's first request, and the length of that request as the model would read it. */
async function firstRequest(
  config: Config,
  prompt: string,
  ollama: string,
): Promise<{ tools: string[]; characters: number }> {
  let seen = { tools: [] as string[], characters: 0 };
  const proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const url = ollama + new URL(request.url).pathname;
      if (!url.endsWith("/api/chat")) return fetch(url, request);
      const body = (await request.json()) as { tools?: { function: { name: string } }[] };
      if (!body.tools) return Response.json({ done: true });
      const render = JSON.stringify({ ...body, stream: false, _debug_render_only: true });
      const rendered = (await (await fetch(url, { method: "POST", body: render })).json()) as {
        _debug_info: { rendered_template: string };
      };
      seen = {
        tools: body.tools.map((tool) => tool.function.name),
        characters: rendered._debug_info.rendered_template.length,
      };
      return Response.json({ message: { content: "Measured." }, done: true });
    },
  });
  const agent = createAgent({ ...config, host: proxy.url.origin });
  const events = await Array.fromAsync(agent.run({ prompt }));
  await Promise.all([agent.close(), proxy.stop(true)]);
  // A run that failed must not be scored as a miss.
  const error = events.find((event) => event.type === "result")?.error;
  if (error) throw new Error(error.message);
  return seen;
}

/** How often a right tool is in the first request, and at what share of a plain loop's prompt. */
export async function reportSelection(
  folder: string,
  promptsFile: string | undefined,
  ollama: string,
  model: string,
): Promise<void> {
  const config = { ...SAMPLING, model, plugins: await readToolsets(folder) };
  const lines = (await Bun.file(promptsFile ?? join(folder, "prompts.tsv")).text()).split("\n");
  const cases = lines.filter((line) => line && !line.startsWith("#")).map((line) => line.split("\t"));
  const shares: number[] = [];
  let hits = 0;
  for (const [prompt = "", right = ""] of cases) {
    const plain = await firstRequest({ ...config, without: ["selection", "lowering"] }, prompt, ollama);
    const { tools, characters } = await firstRequest(config, prompt, ollama);
    shares.push(characters / plain.characters);
    if (right.split(" ").some((name) => tools.includes(basename(name)))) hits++;
    else console.error(`missed: ${prompt} (offered ${tools.join(" ")})`);
  }
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const mean = shares.reduce((sum, share) => sum + share) / shares.length;
  console.log(`A right tool is in the first request for ${hits} of ${cases.length} prompts.`);
  console.log(
    `That request is ${percent(mean)} of the plain loop's in characters; the longest is ${percent(Math.max(...shares))}.`,
  );
}
