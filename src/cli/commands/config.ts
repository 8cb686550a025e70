import { inOrder } from "../../agent/plugin-list.ts";
import { hideSecretArguments, secretsOf } from "../../agent/servers.ts";
import { isObject, mapValues } from "../../base/json.ts";
import { createMask } from "../../base/secrets.ts";
import { jsonLine, visible } from "../../base/text.ts";
import { type Layer, mergeLayers } from "../../config/merge.ts";
import type { Config } from "../../config/schema.ts";
import type { CommandLine } from "../command-line.ts";
import { readLayers } from "../settings.ts";
import type { Shell } from "../shell.ts";

/** The config as paths and values: a path for each server, and for each other key that says something. */
function flatten({ mcpServers = {}, plugins, ...rest }: Config): Map<string, unknown> {
  const servers = Object.entries(mapValues(mcpServers, hideSecretArguments)).map(
    ([name, server]) => [`mcpServers.${name}`, server] as const,
  );
  const others = Object.entries({ ...rest, plugins: plugins?.map(({ name }) => name) });
  return new Map<string, unknown>(
    [...others, ...servers].filter(([, value]) => value !== undefined && !Bun.deepEquals(value, [])),
  );
}

function sourcesOf(path: string, merged: unknown, layers: Layer[]): string[] {
  const setters = layers.filter(({ config }) => flatten(config).has(path));
  // Only a list that adds up differs from the winning layer's.
  const isWinnersAlone = !setters[0] || Bun.deepEquals(flatten(setters[0].config).get(path), merged);
  return (isWinnersAlone ? setters.slice(0, 1) : setters).map(({ source }) => source);
}

/** `agent config`: the merged config and where each part came from, with secrets masked. */
export default async function showConfig(line: CommandLine, shell: Shell): Promise<number> {
  const layers = await readLayers(line, shell);
  const { origins: _origins, ...config } = mergeLayers(layers);
  for (const warning of layers.flatMap(({ warnings = [] }) => warnings)) shell.log.line("warn", "note", warning);
  const mask = createMask(secretsOf(config));
  config.plugins &&= inOrder(config.plugins);
  const entries = [...flatten(config)].filter(([key]) => key !== "json" || !line.has("json"));
  const parts = entries.map(([key, value]) => ({
    key,
    value: isObject(value) ? mask(value) : mask({ [key]: value })[key],
    sources: sourcesOf(key, value, layers),
  }));
  const lines = parts.map(({ key, value, sources }) => `${key}: ${JSON.stringify(value)}  # ${sources.join(", ")}\n`);
  shell.stdout.write(
    line.has("json") ? parts.map(jsonLine).join("") : visible(lines.join("")) || "# Nothing is set.\n",
  );
  return 0;
}
