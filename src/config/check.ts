import type { $ZodIssue } from "zod/v4/core";
import english from "zod/v4/locales/en.js";
import { AgentError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { suggestion } from "../core/text.ts";
import { pluginFault } from "./plugins.ts";
import { type Config, configSchema, localServerSchema, remoteServerSchema, unusableServerSchema } from "./schema.ts";

export interface Fault {
  path: PropertyKey[];
  message: string;
}

const parsing = { error: english().localeError };

function toFaults(issue: $ZodIssue, known: string[], base: PropertyKey[] = []): Fault[] {
  const path = [...base, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], message: `unknown key.${suggestion(key, known)}` }));
  }
  const { message } = issue.code === "invalid_key" ? (issue.issues[0] ?? issue) : issue;
  return [{ path, message: message.replace(/^Invalid (input|option): /, "") }];
}

/** Judged as the kind that it most likely is, since "matches neither" helps nobody. */
function serverFaults(name: string, server: unknown): Fault[] {
  if (unusableServerSchema.safeParse(server).success) return [];
  const schema = isObject(server) && "url" in server ? remoteServerSchema : localServerSchema;
  const issues = schema.safeParse(server, parsing).error?.issues ?? [];
  return issues.flatMap((issue) => toFaults(issue, Object.keys(schema.shape), ["mcpServers", name]));
}

export function findConfigFaults(value: unknown): Fault[] {
  const issues = configSchema.safeParse(value, parsing).error?.issues ?? [];
  const { mcpServers, plugins } = isObject(value) ? value : {};
  return [
    ...issues
      .filter(({ path }) => path[0] !== "mcpServers" || path.length === 1)
      .flatMap((issue) => toFaults(issue, Object.keys(configSchema.shape))),
    ...Object.entries(isObject(mcpServers) ? mcpServers : {}).flatMap(([name, server]) => serverFaults(name, server)),
    ...(Array.isArray(plugins) ? plugins : []).flatMap((plugin, index) => {
      const message = pluginFault(plugin);
      return message ? [{ path: ["plugins", index], message }] : [];
    }),
  ];
}

/** `source` names where the value came from, for the error. */
export function checkConfig(value: unknown, source: string): Config {
  const faults = findConfigFaults(value);
  if (faults.length === 0) return value as Config;
  const lines = faults.map(({ path, message }) => [source, path.join("."), message].filter(Boolean).join(": "));
  throw new AgentError("config", lines.join("\n"));
}
