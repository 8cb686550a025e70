import { AbortScope, timedOut, untilAborted } from "../base/abort.ts";
import { AgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { camelCase } from "../base/text.ts";
import { isConfigKey } from "../config/guards.ts";
import { gatherLayers } from "../config/layers.ts";
import { MCPHOST_RENAMED, MCPHOST_UNUSED } from "../config/mcphost-settings.ts";
import { type Layer, type MergedConfig, mergeLayers } from "../config/merge.ts";
import { anchorConfig } from "../config/paths.ts";
import type { Config } from "../config/schema.ts";
import { THINK_LEVELS } from "../core/model.ts";
import type { Question } from "../core/question.ts";
import type { CommandLine } from "./command-line.ts";
import { FLAGS, type Flag, type FlagName } from "./flags.ts";
import { provideOwnModules } from "./own-modules.ts";
import type { Shell } from "./shell.ts";

/** A comma divides globs, but not inside their braces. */
export const globsOf = (line: CommandLine, name: FlagName): string[] =>
  line.list(name).flatMap((value) => value.split(/\s*,\s*(?![^{]*\})/));

function flagValue(line: CommandLine, name: FlagName): unknown {
  const { type, reads }: Flag = FLAGS[name];
  if (name === "think" && line.text(name) !== undefined && !THINK_LEVELS.some((level) => level === line.text(name)))
    throw new AgentError("usage", `--think takes ${THINK_LEVELS.join(", ")} or no level, not "${line.text(name)}".`);
  if (type === "boolean") return line.text(name) ?? true;
  if (reads === "globs") return globsOf(line, name);
  if (reads === "list") return line.list(name);
  const text = line.text(name) ?? "";
  if (reads === "words") return text.split(",").map((word) => word.trim());
  if (reads !== "number") return text;
  if (text.trim() && !Number.isNaN(Number(text))) return Number(text);
  throw new AgentError("usage", `--${name} needs a number, not "${text}".`);
}

const TEXT_KEYS: (keyof Config)[] = ["model", "host", "prompt", "systemPrompt"];

/** A switch or a free text cannot be wrong, and loading the schemas would take a twentieth of a plain run. */
export const isPlain = ([key, value]: [string, unknown]): boolean =>
  value === undefined || typeof value === "boolean" || (value !== "" && TEXT_KEYS.some((known) => known === key));

async function configFromFlags(line: CommandLine, warnings: string[]): Promise<Config> {
  const config: JsonObject = {};
  for (const name of line.given) {
    if (name === "no-think") config.think = false;
    else if (isConfigKey(camelCase(name))) config[camelCase(name)] = flagValue(line, name);
  }
  for (const [name, key] of Object.entries(MCPHOST_RENAMED)) config[key] ??= line.mcphostFlags.get(name);
  if (config.schema && config.choice) throw new AgentError("usage", "Give --schema or --choice, not both.");
  if (line.has("mcp")) config.mcpServers = (await import("./mcp-flag.ts")).parseMcpFlags(line.list("mcp")).servers;
  const [fault] = Object.entries(config).every(isPlain)
    ? []
    : (await import("../config/check.ts")).findConfigFaults(config);
  if (fault) {
    const name = line.given.find((name) => camelCase(name) === fault.path[0]) ?? "mcp";
    throw new AgentError("usage", `--${name}: ${fault.message}`);
  }
  const plugins = line.list("plugin").map((use) => ({ use }));
  return anchorConfig({ ...config, plugins }, { source: "--plugin", folder: process.cwd(), mayUse: "paths" }, warnings);
}

const layersOfLines = new WeakMap<CommandLine, Promise<Layer[]>>();

/** Once for a line, since a config is code, and may ask for trust. */
export function readLayers(line: CommandLine, shell: Shell): Promise<Layer[]> {
  if (!layersOfLines.has(line)) layersOfLines.set(line, gatherFor(line, shell));
  return layersOfLines.get(line) as Promise<Layer[]>;
}

async function gatherFor(line: CommandLine, shell: Shell): Promise<Layer[]> {
  const ask = async (question: Question): Promise<string | undefined> =>
    line.has("no-ask") || line.command === "serve" ? undefined : shell.ask(question, shell.signal);
  if (line.has("no-config") && line.has("config"))
    throw new AgentError("usage", "Give --config or --no-config, not both.");
  provideOwnModules();
  const unused = Object.entries(MCPHOST_UNUSED).filter(([name]) => line.mcphostFlags.has(name));
  const warnings = unused.map(([name, reason]) => `--${name} is not used: ${reason}`);
  const layers = await gatherLayers({
    flags: await configFromFlags(line, warnings),
    file: !line.has("no-config") && line.text("config"),
    script: line.script && { ...line.script, args: line.scriptArguments },
    ask,
  });
  return [{ source: "flags", config: {}, warnings }, ...layers];
}

/** The flags, the environment or a script, as opposed to a config file. */
export const isOfCommandLine = ({ source }: Layer, { script }: CommandLine): boolean =>
  source === "flags" || source === "environment" || source === script?.file.path;

/** The merged config, and what its layers had to say. `arrange` may add layers. */
export async function readConfig(
  line: CommandLine,
  shell: Shell,
  arrange = (layers: Layer[]): Layer[] => layers,
): Promise<{ config: MergedConfig; layers: Layer[]; warnings: string[] }> {
  // A config is code, and may never end.
  using deadline = new AbortScope(shell.signal);
  const timeout = Number(line.text("timeout"));
  if (timeout > 0) deadline.abortAfter(timeout, () => timedOut(timeout));
  const layers = arrange(await untilAborted(readLayers(line, shell), deadline.signal));
  const config = mergeLayers(layers);
  shell.log.setLevel(config);
  return { config, layers, warnings: layers.flatMap(({ warnings = [] }) => warnings) };
}
