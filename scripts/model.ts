// Serves the models of docs/figures.md until it is stopped.
//   npm run model [-- smollm3 granite smollm2]
import { ensureModel } from "./real-model/models.ts";
import { startNewOllama } from "./real-model/servers.ts";

const PORT = 11500;

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
const url = await startNewOllama(PORT);
const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : ["smollm3", "granite"]) await ensureModel(url, name);
console.log(`Ready. In another shell: export OLLAMA_HOST=${url}`);
setInterval(() => {}, 2 ** 30);
