import type { Config, ServerConfig } from "../config/schema.ts";
import { AgentError } from "../core/errors.ts";
import { suggestion } from "../core/text.ts";

/** The servers that a run starts. */
export function chosenServers({ mcpServers = {}, server: only, noTools }: Config): [string, ServerConfig][] {
  const names = Object.keys(mcpServers);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const known = `Known servers: ${names.join(", ") || "none"}.`;
    throw new AgentError("usage", `There is no server named ${unknown}.${suggestion(unknown, names)} ${known}`);
  }
  return noTools ? [] : Object.entries(mcpServers).filter(([name]) => only?.includes(name) ?? true);
}

function secretsOfServer(server: ServerConfig): (string | undefined)[] {
  if ("command" in server) return Object.values(server.env ?? {});
  return "url" in server
    ? [...Object.values(server.headers ?? {}), server.oauth?.clientSecret, server.oauth?.privateKey]
    : [];
}

export function secretsOf({ mcpServers = {}, apiKey }: Config): string[] {
  return [...Object.values(mcpServers).flatMap(secretsOfServer), apiKey, process.env.AGENT_API_KEY].flatMap(
    (secret) => secret ?? [],
  );
}
