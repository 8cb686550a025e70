// Runs the checks in test/live on a real Ollama and a real model.
import { compile } from "../build.ts";
import { ensureOllama, Unavailable } from "./real-model/ollama.ts";
import { ensureSmolLm2 } from "./real-model/smollm2.ts";
import { runTests } from "./run-tests.ts";

await compile();

try {
  const ollama = await ensureOllama();
  await ensureSmolLm2(ollama);
  process.exit(await runTests(["./test/live/model.live.ts", ...process.argv.slice(2)], { LIVE_OLLAMA: ollama.url }));
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  console.log(`The live checks were skipped: ${error.message}`);
  process.exit(0);
}
