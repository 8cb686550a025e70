import { AgentError } from "../base/errors.ts";
import { suggestion } from "../base/text.ts";
import type { Config, ServerConfig } from "../config/schema.ts";
import type { McpServer, Surroundings } from "../mcp/server.ts";

/** The servers that a run starts. */
export function chosenServers(config: Config, startsAll = false): [string, ServerConfig][] {
  const { mcpServers = {}, server: only, noTools } = config;
  const names = Object.keys(mcpServers);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const known = `Known servers: ${names.join(", ") || "none"}.`;
    throw new AgentError("usage", `There is no server named ${unknown}.${suggestion(unknown, names)} ${known}`);
  }
  return Object.entries(noTools ? {} : mcpServers)
    .filter(([name]) => only?.includes(name) ?? true)
    .map(([name, entry]) => [name, { ...entry, lazy: !startsAll && (entry.lazy ?? config.lazy) }]);
}

/** Its code is loaded only by a run that has a server. */
export async function createServer(
  name: string,
  { lazy, ...entry }: ServerConfig,
  surroundings: Surroundings,
  giveUp: (error: unknown) => void,
): Promise<McpServer> {
  if ("unusable" in entry) {
    const advice = "To run without it, name the others with --server.";
    throw new AgentError("server_failed", `The server "${name}" did not start: ${entry.unusable} ${advice}`);
  }
  if (lazy === false) return new (await import("../mcp/server.ts")).McpServer(name, entry, surroundings);
  return new (await import("../mcp/lazy-server.ts")).LazyServer(name, entry, surroundings, giveUp, lazy === true);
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

/** A secret is often the argument after its flag, or in a URL's query. */
export function hideSecretArguments<Server extends object>(server: Server): Server {
  const { args, url } = server as { args?: string[]; url?: string };
  const isSecret = (index: number): boolean => /^-.*(key|token|secret|password)$/i.test(args?.[index - 1] ?? "");
  return {
    ...server,
    args: args?.map((arg, index) => (isSecret(index) ? "***" : arg)),
    url: url?.replace(/(?<=[?&][^=&]*=)[^&]+/g, "***"),
  };
}
