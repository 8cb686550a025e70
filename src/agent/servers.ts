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

export function secretsOf({ mcpServers = {} }: Config): string[] {
  const fromServers = Object.values(mcpServers).flatMap((server) =>
    Object.values(("url" in server ? server.headers : server.env) ?? {}),
  );
  return [...fromServers, process.env.AGENT_API_KEY ?? ""];
}
