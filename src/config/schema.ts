import * as z from "zod/mini";
import { mapValues } from "../base/json.ts";
import { THINK_LEVELS } from "../core/model.ts";
import type { Plugin } from "../core/plugin.ts";
import { WAYS } from "../core/reader.ts";
import { TECHNIQUES } from "../core/techniques.ts";
import type { PluginUse } from "./plugins.ts";

/** Each key's schema is made only when a config has that key. Making them all takes 8 ms of every start. */
export type Keys = Record<string, () => z.ZodMiniType>;

const text = (): z.ZodMiniString<string> => z.string().check(z.minLength(1, "must not be empty"));
const texts = (): z.ZodMiniArray<z.ZodMiniString<string>> => z.array(text());
const count = (): z.ZodMiniNumberFormat => z.int().check(z.positive());
const seconds = (): z.ZodMiniNumber<number> => z.number().check(z.positive());

type Optional<Of extends Keys> = { [Key in keyof Of]: z.ZodMiniOptional<ReturnType<Of[Key]>> };

const optional = <Of extends Keys>(keys: Of): Optional<Of> =>
  mapValues(keys, (make) => z.optional(make())) as Optional<Of>;

function isPattern(source: string): boolean {
  try {
    return !!new RegExp(source);
  } catch {
    return false;
  }
}

const pattern = (): z.ZodMiniString<string> => text().check(z.refine(isPattern, "is no regular expression"));
const fields = (): z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown> => z.record(z.string(), z.unknown());

const ROLE_KEYS = {
  places: texts,
  content: text,
  edit: () => z.strictObject({ list: z.optional(text()), before: text(), after: text() }),
  statement: text,
  address: text,
} satisfies Keys;

const TOOL_PROFILE_KEYS = {
  description: () => z.string(),
  examples: () => z.array(fields()),
  fixed: fields,
  advanced: texts,
  roles: () => z.strictObject(optional(ROLE_KEYS)),
  failure: pattern,
  empty: pattern,
  followedBy: () => z.strictObject({ tool: text(), arguments: z.optional(fields()) }),
} satisfies Keys;

export const PROFILE_KEYS = {
  description: () => z.string(),
  readOnly: texts,
  destructive: texts,
  main: texts,
  readFirst: () =>
    z.array(
      z.union(
        [TOOL_PROFILE_KEYS.followedBy(), z.strictObject({ prompt: text() }), z.strictObject({ resource: text() })],
        "expected { tool, arguments }, { prompt } or { resource }",
      ),
    ),
  lookUp: () => z.array(z.strictObject({ tool: text(), arguments: fields(), pattern: z.optional(pattern()) })),
  failure: pattern,
  empty: pattern,
  tools: () => z.record(text(), z.strictObject(optional(TOOL_PROFILE_KEYS))),
} satisfies Keys;

const ANY_SERVER_KEYS = {
  /** A run goes on without it if it does not start. */
  optional: z.boolean,
  /** With true it starts only for a call, and with false at once. By default it also starts for the first reads. */
  lazy: z.boolean,
  startTimeout: seconds,
  callTimeout: seconds,
  /** Globs. Excluding wins. */
  includeTools: texts,
  excludeTools: texts,
  /** What is known of it. False also turns off the profiles of plugins, and the built-in ones. */
  profile: () => z.union([z.literal(false), z.strictObject(optional(PROFILE_KEYS))]),
} satisfies Keys;

export const LOCAL_SERVER_KEYS = {
  command: text,
  args: () => z.array(z.string()),
  env: () => z.record(z.string(), z.string()),
  cwd: text,
  ...ANY_SERVER_KEYS,
} satisfies Keys;

const OAUTH_KEYS = {
  grant: () => z.enum(["authorization_code", "client_credentials"]),
  clientId: text,
  clientSecret: text,
  /** PEM, in place of the secret. */
  privateKey: text,
  algorithm: text,
  issuer: text,
  clientMetadataUrl: text,
  scope: text,
  port: count,
} satisfies Keys;

export const REMOTE_SERVER_KEYS = {
  url: () => z.url({ protocol: /^https?$/, error: "must be an http or https URL" }),
  headers: () =>
    z.record(
      z.string().check(z.regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no header name")),
      z.string().check(z.regex(/^[\t\x20-\x7e]*$/, "must be one line of ASCII")),
    ),
  transport: () => z.enum(["http", "sse"]),
  oauth: () => z.strictObject(optional(OAUTH_KEYS)),
  ...ANY_SERVER_KEYS,
} satisfies Keys;

export const CONFIG_KEYS = {
  model: text,
  host: text,
  /** What the host speaks, where its address does not show it. */
  api: () => z.enum(["ollama", "openai"]),
  apiKey: text,
  /** Used when the command line has none. */
  prompt: () => z.string(),
  mcpServers: () =>
    z.record(
      text(),
      z.union([
        z.strictObject({ ...optional(LOCAL_SERVER_KEYS), command: text() }),
        z.strictObject({ ...optional(REMOTE_SERVER_KEYS), url: REMOTE_SERVER_KEYS.url() }),
      ]),
    ),
  /** Start only these servers. */
  server: texts,
  /** For the servers that do not say. */
  lazy: z.boolean,
  plugins: () => z.array(z.custom<Plugin>()),
  dir: texts,
  /** Adds tools that change the files in `dir`. */
  write: z.boolean,
  tools: texts,
  noTools: z.boolean,
  /** Only the tools that are known to read are offered and run. */
  readOnly: z.boolean,
  requireTool: text,
  toolMode: () => z.enum(["auto", "native", "prompt", "guided"]),
  /** By glob, in place of a tool's own. */
  descriptions: () => z.record(text(), z.string()),
  without: () => z.array(z.enum(TECHNIQUES)),
  /** The answer is its first code block. */
  code: z.boolean,
  /** A JSON Schema, as an object, as JSON text or as a file; or a list of fields. */
  schema: () => z.union([text(), z.record(z.string(), z.unknown())]),
  choice: () => texts().check(z.minLength(1)),
  /** Inputs with their answers: a file of CSV or JSON lines, or its rows. */
  examples: () => z.union([text(), z.array(z.record(z.string(), z.unknown())).check(z.minLength(1))]),
  allow: texts,
  ask: texts,
  deny: texts,
  yes: z.boolean,
  noAsk: z.boolean,
  systemPrompt: () => z.string(),
  /** A plugin's reader adds its name. */
  overflow: () => z.union([z.enum(WAYS), text()]),
  maxParts: count,
  /** Bytes, or a text such as "200MiB". */
  maxInput: () =>
    z.union([
      count(),
      z.string().check(z.regex(/^\d+(\.\d+)? ?([kmgKMG][iI]?)?[bB]?$/, "must be a size, such as 200MiB")),
    ]),
  /** By extension, the command that prints such a file as text. `{}` stands for the file. */
  converters: () =>
    z.record(
      z.string().check(z.regex(/^(\.[a-z\d_+-]+)+$/, "must be an extension in lower case, such as .odt")),
      z.array(z.string()).check(z.minLength(1)),
    ),
  dryRun: z.boolean,
  each: z.boolean,
  /** A batch that prints the records which fit this, or with `invert` the others. */
  filter: text,
  invert: z.boolean,
  /** A batch that counts its records by their answer to this. */
  group: text,
  /** False keeps no run for `--continue`. */
  keepLast: z.boolean,
  input: () => z.enum(["lines", "jsonl", "csv", "files"]),
  output: () => z.enum(["csv", "jsonl"]),
  jobs: count,
  noRunIfEmpty: z.boolean,
  numCtx: count,
  /** 0 is no limit. */
  maxSteps: () => z.int().check(z.nonnegative()),
  maxTokens: count,
  timeout: seconds,
  temperature: () => z.number().check(z.nonnegative()),
  seed: z.int,
  topP: z.number,
  topK: z.int,
  stopSequences: texts,
  mainGpu: z.int,
  think: () => z.union([z.boolean(), z.enum(THINK_LEVELS)]),
  /** A file, or several that each get every line. */
  audit: () => z.union([text(), texts()]),
  json: z.boolean,
  quiet: z.boolean,
  debug: z.boolean,
} satisfies Keys;

/** The whole of it, for the published types and JSON Schema. */
export const configSchema = (): z.ZodMiniObject<Optional<typeof CONFIG_KEYS>, z.core.$strict> =>
  z.strictObject(optional(CONFIG_KEYS));

/** What a server in a data file becomes when it lacks a variable. It fails only if it is started. */
export class UnusableServer {
  declare lazy?: boolean;

  constructor(
    readonly unusable: string,
    readonly optional?: boolean,
  ) {}
}

type Written = z.infer<ReturnType<typeof configSchema>>;

export type ServerConfig = NonNullable<Written["mcpServers"]>[string] | UnusableServer;
export type Config = Omit<Written, "mcpServers"> & { mcpServers?: Record<string, ServerConfig> };
/** As its author gives it, with plugins that are still to be loaded. */
export type WrittenConfig = Omit<Config, "plugins"> & { plugins?: (Plugin | PluginUse)[] };
