import * as z from "zod/mini";
import type { Plugin } from "../core/plugin.ts";
import { TECHNIQUES } from "../core/techniques.ts";

const text = z.string().check(z.minLength(1, "must not be empty"));
const texts = z.array(text);
const count = z.int().check(z.positive());
const seconds = z.number().check(z.positive());

const anyServer = {
  /** A run goes on without it if it does not start. */
  optional: z.optional(z.boolean()),
  /** It starts only when a call needs it. */
  lazy: z.optional(z.boolean()),
  startTimeout: z.optional(seconds),
  callTimeout: z.optional(seconds),
  /** Globs. Excluding wins. */
  includeTools: z.optional(texts),
  excludeTools: z.optional(texts),
};

export const localServerSchema = z.strictObject({
  command: text,
  args: z.optional(z.array(z.string())),
  env: z.optional(z.record(z.string(), z.string())),
  cwd: z.optional(text),
  ...anyServer,
});

const headerName = z.string().check(z.regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no header name"));
const headerValue = z.string().check(z.regex(/^[\t\x20-\x7e]*$/, "must be one line of ASCII"));

const oauthSchema = z.partial(
  z.strictObject({
    grant: z.enum(["authorization_code", "client_credentials"]),
    clientId: text,
    clientSecret: text,
    /** PEM, in place of the secret. */
    privateKey: text,
    algorithm: text,
    issuer: text,
    clientMetadataUrl: text,
    scope: text,
    port: count,
  }),
);

export const remoteServerSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }),
  headers: z.optional(z.record(headerName, headerValue)),
  transport: z.optional(z.enum(["http", "sse"])),
  oauth: z.optional(oauthSchema),
  ...anyServer,
});

/** What a server in a data file becomes when it lacks a variable. It fails only if it is started. */
export const unusableServerSchema = z.strictObject({
  unusable: text,
  optional: anyServer.optional,
  lazy: anyServer.lazy,
});

const serverSchema = z.union([localServerSchema, remoteServerSchema, unusableServerSchema]);

export const configSchema = z.partial(
  z.strictObject({
    model: text,
    host: text,
    apiKey: text,
    /** Used when the command line has none. */
    prompt: z.string(),
    mcpServers: z.record(text, serverSchema),
    /** Start only these servers. */
    server: texts,
    /** For the servers that do not say. */
    lazy: z.boolean(),
    plugins: z.array(z.custom<Plugin>()),
    dir: texts,
    tools: texts,
    noTools: z.boolean(),
    requireTool: text,
    toolMode: z.enum(["auto", "native", "prompt"]),
    /** By glob, in place of a tool's own. */
    descriptions: z.record(text, z.string()),
    without: z.array(z.enum(TECHNIQUES)),
    /** A JSON Schema, as an object, as JSON text or as a file. */
    schema: z.union([text, z.record(z.string(), z.unknown())]),
    choice: texts.check(z.minLength(1)),
    allow: texts,
    ask: texts,
    deny: texts,
    yes: z.boolean(),
    noAsk: z.boolean(),
    systemPrompt: z.string(),
    overflow: z.enum(["combine", "map", "head", "tail", "fail"]),
    maxParts: count,
    /** Bytes, or a text such as "200MiB". */
    maxInput: z.union([
      count,
      z.string().check(z.regex(/^\d+(\.\d+)? ?([kmg]i?)?b?$/i, "must be a size, such as 200MiB")),
    ]),
    dryRun: z.boolean(),
    each: z.boolean(),
    input: z.enum(["lines", "jsonl", "csv", "files"]),
    jobs: count,
    noRunIfEmpty: z.boolean(),
    numCtx: count,
    /** 0 is no limit. */
    maxSteps: z.int().check(z.nonnegative()),
    maxTokens: count,
    timeout: seconds,
    temperature: z.number().check(z.nonnegative()),
    seed: z.int(),
    topP: z.number(),
    topK: z.int(),
    stopSequences: texts,
    mainGpu: z.int(),
    think: z.boolean(),
    audit: text,
    json: z.boolean(),
    quiet: z.boolean(),
    debug: z.boolean(),
  }),
);

export type Config = z.infer<typeof configSchema>;
export type ServerConfig = z.infer<typeof serverSchema>;
