import type { $ZodIssue } from "zod/v4/core";
import english from "zod/v4/locales/en.js";
import { AgentError, messageOf } from "../base/errors.ts";
import { isObject, requireShallow } from "../base/json.ts";
import { suggestion } from "../base/text.ts";
import type { Plugin } from "../core/plugin.ts";
import { isUse, pluginFault, useFault } from "./plugins.ts";
import {
  CONFIG_KEYS,
  type Keys,
  LOCAL_SERVER_KEYS,
  PROFILE_KEYS,
  REMOTE_SERVER_KEYS,
  UnusableServer,
  type WrittenConfig,
} from "./schema.ts";

type Path = PropertyKey[];

export interface Fault {
  path: Path;
  message: string;
}

function toFaults(issue: $ZodIssue, base: Path): Fault[] {
  const path = [...base, ...issue.path];
  if (issue.code === "unrecognized_keys")
    return issue.keys.map((key) => ({ path: [...path, key], message: "unknown key." }));
  const { message } = issue.code === "invalid_key" ? (issue.issues[0] ?? issue) : issue;
  return [{ path, message: message.replace(/^Invalid (input|option): /, "") }];
}

/** `own` checks the keys that need more than their schema. */
function objectFaults(
  value: unknown,
  keys: Keys,
  base: Path,
  own: Record<string, (value: unknown) => Fault[] | false> = {},
): Fault[] {
  if (!isObject(value)) return [{ path: base, message: "expected an object." }];
  return Object.entries(value).flatMap(([key, given]) => {
    const path = [...base, key];
    const make = Object.hasOwn(keys, key) && keys[key];
    if (!make) return { path, message: `unknown key.${suggestion(key, Object.keys(keys))}` };
    if (given === undefined) return [];
    const faults = own[key]?.(given);
    if (faults) return faults;
    const schema = make();
    if (schema.safeParse(given).success) return [];
    return (
      schema
        .safeParse(given, { error: english().localeError })
        .error?.issues.flatMap((issue) => toFaults(issue, path)) ?? []
    );
  });
}

/** Judged as the kind that it most likely is, since "matches neither" helps nobody. */
function serverFaults([name, server]: [string, unknown]): Fault[] {
  if (server instanceof UnusableServer) return [];
  const path = ["mcpServers", name];
  const { command, url } = isObject(server) ? server : {};
  const faults = objectFaults(
    server,
    isObject(server) && "url" in server ? REMOTE_SERVER_KEYS : LOCAL_SERVER_KEYS,
    path,
    { profile: (profile) => profile !== false && objectFaults(profile, PROFILE_KEYS, [...path, "profile"]) },
  );
  if (command === undefined && url === undefined) faults.push({ path, message: "a server needs a command or a url." });
  if (name === "") faults.push({ path, message: "a server needs a name." });
  return faults;
}

export function pluginFaults(plugin: unknown, path: Path): Fault[] {
  const message = pluginFault(plugin);
  if (message) return [{ path, message }];
  return ((plugin as Plugin).profiles ?? []).flatMap(({ name: _n, match: _m, guided: _g, orient: _o, ...data }, at) =>
    objectFaults(data, PROFILE_KEYS, [...path, "profiles", at]),
  );
}

function entryFaults(entry: unknown, index: number): Fault[] {
  const path = ["plugins", index];
  if (!isUse(entry)) return pluginFaults(entry, path);
  const message = useFault(entry);
  return message ? [{ path, message }] : [];
}

function depthFaults(schema: unknown): Fault[] | false {
  try {
    requireShallow(schema);
    return false;
  } catch (error) {
    return [{ path: ["schema"], message: messageOf(error) }];
  }
}

export const findConfigFaults = (value: unknown): Fault[] =>
  objectFaults(value, CONFIG_KEYS, [], {
    mcpServers: (servers) => isObject(servers) && Object.entries(servers).flatMap(serverFaults),
    schema: depthFaults,
    plugins: (plugins) => Array.isArray(plugins) && plugins.flatMap(entryFaults),
  });

/** `source` names where the value came from, for the error. */
export function checkConfig(value: unknown, source: string): WrittenConfig {
  const faults = findConfigFaults(value);
  if (faults.length === 0) return value as WrittenConfig;
  const lines = faults.map(({ path, message }) => [source, path.join("."), message].filter(Boolean).join(": "));
  throw new AgentError("config", lines.join("\n"));
}
