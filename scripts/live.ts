// Runs the checks in test/live on real servers and a real model.
//   npm run test:live [-- --model smollm2|smollm3|granite] [--new-ollama] [--only contract|model]
import { parseArgs } from "node:util";
import { compile } from "../build.ts";
import { ensureGguf, ensureModel } from "./real-model/models.ts";
import { Unavailable } from "./real-model/programs.ts";
import { ensureOllama, startLlamaServer, startNewOllama } from "./real-model/servers.ts";
import { runTests } from "./run-tests.ts";

const { values } = parseArgs({
  options: {
    model: { type: "string", default: "smollm2" },
    "new-ollama": { type: "boolean" },
    only: { type: "string" },
  },
});
await compile();

async function checkContract(ollama: string): Promise<number> {
  await ensureModel(ollama, "tiny");
  const servers = { Ollama: ollama, "llama-server": await startLlamaServer(await ensureGguf("tiny"), "tiny", 8192) };
  return runTests(["./test/live/contract.live.ts"], { LIVE_SERVERS: JSON.stringify(servers) });
}

async function checkModel(ollama: string): Promise<number> {
  return runTests(["./test/live/model.live.ts"], {
    LIVE_OLLAMA: ollama,
    LIVE_MODEL: await ensureModel(ollama, values.model),
  });
}

let exitCode = 0;
for (const [name, check] of Object.entries({ model: checkModel, contract: checkContract })) {
  try {
    if ((values.only ?? name) === name)
      exitCode = Math.max(exitCode, await check(await (values["new-ollama"] ? startNewOllama() : ensureOllama())));
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    console.log(`The live checks of the ${name} were skipped: ${error.message}`);
  }
}
process.exit(exitCode);
