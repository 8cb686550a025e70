// How time and memory grow with the input, as whole processes against an Ollama that answers at once.

import { join } from "node:path";
import { compile } from "../build.ts";
import { instantOllama } from "./support/instant-ollama.ts";
import { AGENT, scratchFolder, weighRun } from "./support/measure.ts";

await compile();

const LINE = "2026-01-01 12:00:00 INFO worker finished its job in good time\n";

const ollama = instantOllama();
const path = join(scratchFolder(), "input");

async function measure(lines: number, flags: string[]): ReturnType<typeof weighRun> {
  await Bun.write(path, LINE.repeat(lines));
  const command = [AGENT, "--no-config", "-q", "-m", "instant", "--host", ollama.url.origin, ...flags, "label"];
  return weighRun({ command, stdin: Bun.file(path) });
}

const [few, many] = [await measure(10_000, ["--each"]), await measure(100_000, ["--each"])];
console.log(`--each, 100,000 lines: ${(many.ms / 100_000).toFixed(2)} ms a line`);
console.log(`  peak memory ${many.mib.toFixed(0)} MiB, ${(many.mib / few.mib).toFixed(2)} times that of 10,000 lines`);

const megabytes = (count: number): ReturnType<typeof measure> =>
  measure((count * 1e6) / LINE.length, ["--max-parts", "9999"]);
const [small, large] = [await megabytes(2), await megabytes(20)];
console.log(`20 MB in parts: ${large.ms.toFixed(0)} ms, ${(large.ms / small.ms).toFixed(1)} times that of 2 MB`);
await ollama.stop(true);
