// The time and memory of `agent serve --json` over many prompts, against a model that answers at once.
import { compile } from "../build.ts";
import { decoded, splitAt } from "../src/input/lines.ts";
import { SizeLimit } from "../src/input/text.ts";
import { instantOllama } from "./support/instant-ollama.ts";
import { AGENT, scratchFolder } from "./support/measure.ts";

const PROMPTS = Number(process.argv[2] ?? 10_000);
const REPORTS = 5;

await compile();
const ollama = instantOllama();
const folder = scratchFolder();

for (const [name, flags] of Object.entries({ "No tools": [], "Three tools": ["--dir", folder] })) {
  const child = Bun.spawn([AGENT, "serve", "--json", "-q", "-m", "instant", ...flags], {
    env: { HOME: scratchFolder(), OLLAMA_HOST: ollama.url.origin },
    cwd: folder,
    stdin: "pipe",
  });
  const send = (id: number): unknown => child.stdin.write(`${JSON.stringify({ id, prompt: `Say hello ${id}` })}\n`);
  const memory: number[] = [];
  const started = performance.now();
  send(1);
  for await (const line of splitAt(decoded(child.stdout), "\n", new SizeLimit())) {
    const { type, request, exitCode } = JSON.parse(line);
    if (type !== "result") continue;
    if (exitCode !== 0) throw new Error(line);
    if (request % (PROMPTS / REPORTS) === 0)
      memory.push(Math.round(Number(await Bun.$`ps -o rss= -p ${child.pid}`.text()) / 1024));
    if (request < PROMPTS) send(request + 1);
    else child.stdin.end();
  }
  const each = ((performance.now() - started) / PROMPTS).toFixed(2);
  await child.exited;
  const own = (Number(child.resourceUsage()?.cpuTime.total) / 1000 / PROMPTS).toFixed(2);
  console.log(
    `${name}: ${each} ms a prompt there and back, and ${own} ms of our CPU time. MiB after each fifth: ${memory.join(", ")}.`,
  );
}
await ollama.stop(true);
