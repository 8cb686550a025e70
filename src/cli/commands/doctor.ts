import { secretsOf } from "../../agent/servers.ts";
import { createMask } from "../../base/secrets.ts";
import { mergeLayers } from "../../config/merge.ts";
import type { Config } from "../../config/schema.ts";
import type { CommandLine } from "../command-line.ts";
import { Examination } from "../doctor/examination.ts";
import { checkBackend, checkBareCall, checkChain, checkModel, checkOtherServers } from "../doctor/model-checks.ts";
import { checkServers, checkToolSize } from "../doctor/server-checks.ts";
import { readLayers } from "../settings.ts";
import type { Shell } from "../shell.ts";

async function checkConfig(doctor: Examination, line: CommandLine, shell: Shell): Promise<Config> {
  const config = await doctor.stage("config", async (report) => {
    const layers = await readLayers(line, shell);
    const files = layers.map(({ source }) => source).filter((source) => source !== "flags" && source !== "environment");
    report("ok", files.join(", ") || "none; `agent init` writes one");
    const merged = mergeLayers(layers);
    for (const warning of layers.flatMap(({ warnings = [] }) => warnings)) report("warn", warning);
    return merged;
  });
  // The model can be checked without it.
  return (
    config ?? {
      model: line.text("model") ?? (process.env.AGENT_MODEL || undefined),
      host: line.text("host") ?? process.env.OLLAMA_HOST,
    }
  );
}

/** `agent doctor`: checks in stages, and stops at nothing that it can go past. */
export default async function doctor(line: CommandLine, shell: Shell): Promise<number> {
  const doctor = new Examination(shell, line.has("json"));
  const config = await checkConfig(doctor, line, shell);
  doctor.mask = createMask(secretsOf(config));
  const backend = await checkBackend(doctor, config);
  await checkOtherServers(doctor, config, !!backend);
  const model = backend && (await checkModel(doctor, backend));
  if (backend && model) await checkBareCall(doctor, backend, model);
  checkToolSize(doctor, await checkServers(doctor, config), model);
  if (model) await checkChain(doctor, config, model);
  else doctor.report("whole chain", "skip", "it needs a model");
  return doctor.exitCode;
}
