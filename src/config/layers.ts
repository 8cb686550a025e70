import { AgentError } from "../base/errors.ts";
import type { Question } from "../core/question.ts";
import { resolvePath } from "../system/folders.ts";
import { findMcphostConfig, findProjectConfig, findRecords, findUserConfig } from "./find.ts";
import type { Layer } from "./merge.ts";
import type { Config } from "./schema.ts";
import type { ScriptFile } from "./scripts/find.ts";
import type { Script } from "./scripts/script.ts";

export interface LayerRequest {
  flags: Config;
  /** A named file, or false for no file at all. */
  file?: string | false;
  /** One of ours has its `definition`. One of mcphost's has the values of its variables. */
  script?: { file: ScriptFile; definition?: Script; args: Map<string, string> };
  ask(question: Question): Promise<string | undefined>;
}

/** Flags, the environment, the installed packages, the project's config and the user's, in that order. */
export async function gatherLayers({ flags, file, script, ask }: LayerRequest): Promise<Layer[]> {
  const { AGENT_MODEL, AGENT_CONFIG, AGENT_API_KEY, OLLAMA_HOST } = process.env;
  const environment = {
    model: AGENT_MODEL?.trim() || undefined,
    host: OLLAMA_HOST?.trim() || undefined,
    apiKey: AGENT_API_KEY?.trim() || undefined,
  };
  const layers: Layer[] = [
    { source: "flags", config: flags },
    { source: "environment", config: environment },
  ];
  if (script?.file.origin === "project") await requireTrust(script.file.path, ask, "script");
  const files = file === false ? [] : [...(await readRecords()), ...(await readConfigFiles(file ?? AGENT_CONFIG, ask))];
  if (!script) return [...layers, ...files];
  if (script.definition)
    return [...layers, await (await import("./scripts/layer.ts")).layerOf(script.definition), ...files];
  const scripted = await (await import("./load.ts")).loadScript(script.file.path, script.args);
  // A script that names servers gets no others, as in mcphost. Guards still add up.
  const { mcpServers = {}, plugins = [] } = scripted.config;
  const hasServers = Object.keys(mcpServers).length + plugins.length > 0;
  return [...layers, { ...scripted, isProjects: true }, ...(hasServers ? files.map(withoutServers) : files)];
}

function withoutServers({ config, source, isProjects }: Layer): Layer {
  // mcphost's only plugins are its builtin servers.
  return {
    source,
    isProjects,
    config: { ...config, mcpServers: undefined, plugins: source === findMcphostConfig() ? [] : config.plugins },
  };
}

const readRecords = (): Promise<Layer[]> =>
  Promise.all(findRecords().map(async (record) => (await import("./packages/layers.ts")).layerOfRecord(record)));

async function readConfigFiles(named: string | undefined, ask: LayerRequest["ask"]): Promise<Layer[]> {
  const project = named ? resolvePath(process.cwd(), named) : findProjectConfig(process.cwd());
  if (project && !named) await requireTrust(project, ask);
  const layers: Layer[] = [];
  const users = findUserConfig();
  for (const path of new Set([project, users])) {
    if (path) layers.push({ ...(await (await import("./load.ts")).loadConfigFile(path)), isProjects: path !== users });
  }
  const fallback = layers.length === 0 && findMcphostConfig();
  return fallback ? [await (await import("./load.ts")).loadMcphostFile(fallback)] : layers;
}

export async function requireTrust(
  path: string,
  ask: LayerRequest["ask"],
  kind: "config" | "script" = "config",
): Promise<void> {
  const trust = await (await import("./trust.ts")).examineTrust(path);
  if (trust.status === "trusted") return;
  const state = trust.status === "changed" ? "has changed since you trusted it" : "is not trusted";
  const others = trust.changed.filter((file) => file !== trust.files[0]);
  const subject =
    others.length > 0 && others.length === trust.changed.length ? `${others.join(", ")}, which ${path} loads,` : path;
  const situation = `${subject} ${state}. A ${kind} can run code and start programs.`;
  if ((await ask({ message: `${situation}\nTrust it?`, choices: ["yes", "no"] })) === "yes") return trust.grant();
  const advice =
    kind === "script"
      ? "Read it and run `agent trust`, or name it by its path."
      : "Read it and run `agent trust`, or name a config with --config, or go without one with --no-config.";
  throw new AgentError("config_untrusted", `${situation}\n${advice}`);
}
