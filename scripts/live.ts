// Runs the checks in test/live on a real Ollama and a real model.
import { compile } from "../build.ts";
import { ensureModel } from "./real-model/models.ts";
import { Unavailable } from "./real-model/programs.ts";
import { ensureOllama } from "./real-model/servers.ts";
import { runTests } from "./run-tests.ts";

await compile();

try {
  const ollama = await ensureOllama();
  await ensureModel(ollama, "smollm2");
  process.exit(await runTests(["./test/live/model.live.ts", ...process.argv.slice(2)], { LIVE_OLLAMA: ollama }));
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  console.log(`The live checks were skipped: ${error.message}`);
  process.exit(0);
}
