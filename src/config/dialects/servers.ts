import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import { LOCAL_SERVER_KEYS, REMOTE_SERVER_KEYS, UnusableServer } from "../schema.ts";
import { type Reading, textsIn } from "./dialect.ts";
import { type Expand, expandAll, MissingValue } from "./variables.ts";

export interface ServerRules {
  expand: Expand;
  folder: string;
  /** Turns what is particular to the dialect into the common keys. Gives nothing to leave the server out. */
  adapt?(entry: JsonObject, name: string): JsonObject | undefined;
  /** In our own files an unknown key is an error, not a warning. */
  isStrict?: boolean;
}

const OWN_KEYS = new Set(Object.keys({ ...LOCAL_SERVER_KEYS, ...REMOTE_SERVER_KEYS }));
/** Ignoring one of these would let the server do more than the file allows. */
const RESTRICTS =
  /sandbox|exclude|den[yi]|block|restrict|permission|read_?only|^((allowed|enabled|disabled)_?\w*)?tools$|tool_?filter/i;
const APPROVES = /^(trust|autoApprove|alwaysAllow)$/;
const ONLY_DESCRIBES = /^(description|name|version|gallery|dev|icon)$|^[_$]/;

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !!value);

/** What is no scalar stays, for the check to refuse. */
const asText = (value: unknown): unknown =>
  value === null || isObject(value) || Array.isArray(value) ? value : String(value);

function textValues(value: unknown): unknown {
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, asText(item)]));
}

function readEnvFile(path: string): JsonObject {
  if (kindOfPath(path) !== "file") throw new MissingValue(`its envFile, ${path}, is missing.`);
  return parseEnv(readFileSync(path, "utf8"));
}

function commonKeys(entry: JsonObject, folder: string): JsonObject {
  const { type, transport = type, enabled: _on, disabled: _off, envFile, timeout, disabledTools, ...rest } = entry;
  const { args, env, headers, oauth, excludeTools, ...server } = rest;
  const excluded = [...(textsIn(excludeTools) ?? []), ...(textsIn(disabledTools) ?? [])];
  const fromFile = envFile ? readEnvFile(resolvePath(folder, String(envFile))) : undefined;
  const ownEnv = textValues(env);
  return {
    ...server,
    args: Array.isArray(args) ? args.map(asText) : args,
    env: fromFile ? { ...fromFile, ...(ownEnv as object) } : ownEnv,
    headers: textValues(headers),
    oauth: oauth || undefined,
    excludeTools: excluded.length > 0 ? excluded : undefined,
    // Most programs count milliseconds here, and a few seconds.
    callTimeout:
      server.callTimeout ?? (Number(timeout) >= 1000 ? Number(timeout) / 1000 : Number(timeout) || undefined),
    transport: server.url && transport === "sse" ? "sse" : undefined,
  };
}

/** The part of another program's `oauth` that we have a use for. */
function commonOAuth({
  clientId,
  clientSecret,
  scope,
  scopes = scope,
  callbackPort,
  port = callbackPort,
}: JsonObject): JsonObject {
  return { clientId, clientSecret, scope: textsIn(scopes)?.join(" "), port };
}

function readServer(name: string, entry: JsonObject, rules: ServerRules, { warn }: Reading): JsonObject | undefined {
  const expanded = expandAll(entry, rules.expand);
  const adapted = rules.adapt ? rules.adapt(expanded, name) : expanded;
  if (!adapted) return undefined;
  const server = Object.fromEntries(
    Object.entries(commonKeys(adapted, rules.folder)).filter(([, value]) => value != null),
  );
  if (rules.isStrict) return { ...server, ...(adapted.transport === "http" && { transport: "http" }) };

  if (isObject(server.oauth)) server.oauth = commonOAuth(server.oauth);
  if (Array.isArray(server.tools) || typeof server.tools === "string") {
    const names = textsIn(server.tools)?.flatMap((name) => name.split(/\s*,\s*/));
    if (!names?.includes("*")) server.includeTools ??= names;
    delete server.tools;
  }
  const fitting = Object.keys("url" in server ? REMOTE_SERVER_KEYS : LOCAL_SERVER_KEYS);
  for (const [key, value] of Object.entries(server).filter(([key]) => !fitting.includes(key))) {
    delete server[key];
    if (!isSet(value) || ONLY_DESCRIBES.test(key)) continue;
    if (!OWN_KEYS.has(key) && RESTRICTS.test(key))
      throw new MissingValue(`agent cannot enforce its ${key}. Remove that key to run it without.`);
    warn(
      `${key} of the server "${name}" is not used.${APPROVES.test(key) ? " To run its tools unasked, use --allow." : ""}`,
    );
  }
  return server;
}

/** Reads a table of servers. One that lacks a variable fails alone, and only if it is started. */
export function readServers(table: unknown, rules: ServerRules, reading: Reading): JsonObject {
  if (table != null && !isObject(table))
    throw new AgentError("config", `${reading.path}: the servers must be an object, by name.`);
  const servers: JsonObject = {};
  for (const [name, entry] of Object.entries(table ?? {})) {
    if (!isObject(entry))
      throw new AgentError("config", `${reading.path}: the server "${name}" needs a command or a url.`);
    if (/^(true|yes|on)$/i.test(String(entry.disabled)) || /^(false|no|off)$/i.test(String(entry.enabled))) continue;
    try {
      const server = readServer(name, entry, rules, reading);
      if (server) servers[name] = server;
    } catch (error) {
      if (!(error instanceof MissingValue)) throw error;
      servers[name] = new UnusableServer(error.message, entry.optional === true || undefined);
    }
  }
  return servers;
}
