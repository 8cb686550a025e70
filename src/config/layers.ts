import { createDefu } from "defu";
import { AgentError } from "../core/errors.ts";
import type { Question } from "../core/plugin.ts";
import { resolvePath } from "../system/folders.ts";
import { findProjectConfig, findUserConfig } from "./find.ts";
import type { Config } from "./schema.ts";

export interface Layer {
  source: string;
  config: Config;
}

export interface LayerRequest {
  flags: Config;
  /** A named file, or false for no file at all. */
  file?: string | false;
  ask(question: Question): Promise<string | undefined>;
}

/** The lists that add up, lower layer first, so that no layer drops another's guard. */
const CUMULATIVE = new Set<unknown>(["plugins", "deny", "allow", "dir"] satisfies (keyof Config)[]);

const overlay = createDefu((lower: Record<PropertyKey, unknown>, key, value, parent) => {
  const below = lower[key];
  if (!parent && key === "mcpServers") return false;
  lower[key] = !parent && CUMULATIVE.has(key) && Array.isArray(below) ? [...below, ...(value as unknown[])] : value;
  return true;
});

/** Each layer wins over those after it. A server is replaced whole. */
export const mergeLayers = (layers: Layer[]): Config =>
  layers.reduceRight<Config>((lower, { config }) => overlay(config, lower), {});

/** Flags, the environment, the project's config and the user's, in that order. */
export async function gatherLayers({ flags, file, ask }: LayerRequest): Promise<Layer[]> {
  const { AGENT_MODEL, AGENT_CONFIG, OLLAMA_HOST } = process.env;
  const environment = { model: AGENT_MODEL?.trim() || undefined, host: OLLAMA_HOST?.trim() || undefined };
  const layers: Layer[] = [
    { source: "flags", config: flags },
    { source: "environment", config: environment },
  ];
  if (file === false) return layers;

  const named = file ?? AGENT_CONFIG;
  const project = named ? resolvePath(process.cwd(), named) : findProjectConfig(process.cwd());
  if (project && !named) await requireTrust(project, ask);
  for (const source of new Set([project, findUserConfig()])) {
    if (source) layers.push({ source, config: await (await import("./load.ts")).loadConfigFile(source) });
  }
  return layers;
}

async function requireTrust(path: string, ask: LayerRequest["ask"]): Promise<void> {
  const trust = await (await import("./trust.ts")).examineTrust(path);
  if (trust.status === "trusted") return;
  const state = trust.status === "changed" ? "has changed since you trusted it" : "is not trusted";
  const situation = `${path} ${state}. A config can run code and start programs.`;
  if ((await ask({ message: `${situation}\nTrust it?`, choices: ["yes", "no"] })) === "yes") return trust.grant();
  const advice = "Read it and run `agent trust`, or name a config with --config, or go without one with --no-config.";
  throw new AgentError("config_untrusted", `${situation}\n${advice}`);
}
