import { AgentError, messageOf } from "../core/errors.ts";
import { baseOf } from "../system/address.ts";
import { type Caller, createClient } from "./client.ts";
import { explainSetupFailure } from "./failures.ts";
import { endpointOf, type ModelOptions } from "./open.ts";

export interface ServiceStatus {
  url: string;
  version: string;
  installed: string[];
  /** The models in memory, with the share of each that is on a GPU. */
  loaded: { name: string; gpuShare: number }[];
}

export async function describeService(options: ModelOptions, caller: Caller): Promise<ServiceStatus> {
  const endpoint = endpointOf(options);
  const client = createClient(endpoint, caller);
  const url = baseOf(endpoint.url);
  const [{ version }, installed, loaded] = await Promise.all([client.version(), client.list(), client.ps()]).catch(
    (error) => {
      throw explainSetupFailure(error, url);
    },
  );
  return {
    url,
    version,
    installed: installed.models.map(({ name }) => name),
    loaded: loaded.models.map(({ name, size, size_vram: onGpu = 0 }) => ({ name, gpuShare: onGpu / size })),
  };
}

/** Reports the bytes of the largest layer, which is the weights. */
export async function pullModel(
  options: ModelOptions,
  model: string,
  caller: Caller,
  report: (done: number, total: number) => void,
): Promise<void> {
  const client = createClient(endpointOf(options), caller);
  let largest = 1;
  try {
    for await (const { completed = 0, total = 0 } of await client.pull({ model, stream: true })) {
      largest = Math.max(largest, total);
      if (total === largest) report(completed, total);
    }
  } catch (error) {
    caller.signal.throwIfAborted();
    throw new AgentError(
      "model_missing",
      `Ollama could not pull ${model}: ${messageOf(error)}\nTo go on from there, run: ollama pull ${model}`,
    );
  }
}
