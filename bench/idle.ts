// What three configured servers add to a summary that needs none of them, from the second run on.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../build.ts";
import { baseOf, parseHost } from "../src/system/address.ts";
import { startReplyCache } from "./eval/reply-cache.ts";
import { AGENT, scratchFolder } from "./support/measure.ts";
import { setUpServers } from "./support/three-servers.ts";

await compile();

const { model } = parseArgs({ options: { model: { type: "string", default: "smollm3" } } }).values;
const [cwd, replies, cache] = [scratchFolder(), scratchFolder(), scratchFolder()];
const config = await setUpServers(cwd);
const ollama = baseOf(parseHost(process.env.OLLAMA_HOST));
const [first, second] = [
  await Bun.file(join(import.meta.dir, "../examples/guide/notes.txt")).text(),
  await Bun.file(join(import.meta.dir, "../docs/install.md")).text(),
];

console.log("| Servers | Uncached prompt tokens | Requests | CPU seconds | Servers started |\n|---|---|---|---|---|");
for (const [name, flags] of Object.entries({ none: ["--no-config"], three: ["--config", config] })) {
  const prompts: string[] = [];
  for (const text of [first, second]) {
    const { url, cost, stop } = startReplyCache(ollama, replies, prompts);
    const env = {
      ...process.env,
      OLLAMA_HOST: url,
      XDG_CONFIG_HOME: cwd,
      XDG_STATE_HOME: cache,
      XDG_CACHE_HOME: cache,
    };
    const command = [AGENT, ...flags, "-m", model, "--temperature", "0", "--debug", "summarize"];
    const child = Bun.spawn(command, { cwd, env, stdin: new Blob([text]), stdout: 2, stderr: "pipe" });
    const [log] = await Promise.all([child.stderr.text(), child.exited]);
    await stop();
    if (child.exitCode !== 0) throw new Error(log);
    const cpu = (Number(child.resourceUsage()?.cpuTime.total) / 1e6).toFixed(2);
    const started = log.split('"method":"initialize"').length - 1;
    if (text === second) console.log(`| ${name} | ${cost.promptTokens} | ${cost.requests} | ${cpu} | ${started} |`);
  }
}
