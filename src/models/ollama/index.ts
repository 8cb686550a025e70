import type { Ollama } from "ollama/browser";
import { AgentError, messageOf } from "../../base/errors.ts";
import { baseOf } from "../../system/address.ts";
import type { Backend, Caller, Finding, ModelOptions } from "../backend.ts";
import { explainSetupFailure } from "../failures.ts";
import { endpointOf } from "../http.ts";
import { listModels, withTag } from "./catalog.ts";
import { createClient } from "./client.ts";
import { openModel } from "./open.ts";

async function diagnoseServer(client: Ollama, url: string): Promise<Finding[]> {
  const { version } = await client.version();
  const findings: Finding[] = [["ok", `version ${version} at ${url}`]];
  if (/^["']?(\w+:\/\/)?(0\.0\.0\.0|\[::\])/.test(process.env.OLLAMA_HOST?.trim() ?? "")) {
    const advice = "Set OLLAMA_HOST=127.0.0.1 and restart it.";
    findings.push([
      "warn",
      `With OLLAMA_HOST=0.0.0.0, Ollama serves the whole network, and it has no authentication. ${advice}`,
    ]);
  }
  // A build from source calls itself 0.0.0.
  if (Bun.semver.satisfies(version, ">0.0.0 <0.12.6"))
    findings.push([
      "warn",
      "Before 0.12.6, Ollama cuts long input whatever it is asked. Update it: https://ollama.com/download",
    ]);
  return findings;
}

async function diagnoseMemory(client: Ollama, model: string): Promise<Finding[]> {
  const loaded = (await client.ps()).models.find(({ name }) => withTag(name) === withTag(model));
  if (!loaded) return [];
  const onCpu = 1 - (loaded.size_vram ?? 0) / loaded.size;
  if (onCpu === 1 || onCpu <= 0)
    return [["ok", onCpu === 1 ? "the model runs on the CPU" : "the model is wholly on the GPU"]];
  return [
    [
      "warn",
      `${Math.round(onCpu * 100)}% of the model is on the CPU, which is slow. Lower --num-ctx, or choose a smaller model.`,
    ],
  ];
}

export function ollamaBackend(options: ModelOptions, caller: Caller): Backend {
  const endpoint = { ...endpointOf(options), name: "Ollama", startAdvice: "Start it with `ollama serve`" };
  const client = createClient(endpoint, caller);
  const url = baseOf(endpoint.url);
  const explain = (error: unknown): never => {
    caller.signal.throwIfAborted();
    throw explainSetupFailure(
      error,
      endpoint,
      "Check that --host or OLLAMA_HOST is Ollama's own address, with no /api after it. An OpenAI-compatible server's ends in /v1.",
    );
  };
  return {
    name: "ollama",
    open: () => openModel(client, endpoint, options, caller).catch(explain),
    list: () => listModels(client).catch(explain),
    diagnose: (model) => (model ? diagnoseMemory(client, model) : diagnoseServer(client, url)).catch(explain),
    async pull(model, report) {
      // The largest layer is the weights.
      let largest = 1;
      try {
        for await (const { completed = 0, total = 0 } of await client.pull({ model, stream: true })) {
          largest = Math.max(largest, total);
          if (total === largest) report(completed, total);
        }
      } catch (error) {
        caller.signal.throwIfAborted();
        const advice = `To go on from there, run: ollama pull ${model}`;
        throw new AgentError("model_missing", `Ollama could not pull ${model}: ${messageOf(error)}\n${advice}`);
      }
    },
  };
}
