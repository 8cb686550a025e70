import type { CONFIG_KEYS, LOCAL_SERVER_KEYS, REMOTE_SERVER_KEYS } from "./schema.ts";

/** What a project's config can do to the user's value of a key. */
export type Layering =
  /** The key guards nothing, so the higher layer wins. */
  | "replaces"
  /** The layers' values add up, so none drops another's. */
  | "adds"
  /** The user's list of what may be used still applies, beside the project's. */
  | "narrows"
  /** The user's `true` stays. */
  | "sticks"
  /** It permits more, but not against the user's `false`, and no call that a rule of the user's asks about. */
  | "approves"
  /** It goes only to the host that it was given for. */
  | "binds";

/** Every key is classed here, so that a new one cannot loosen a guard unnoticed. */
export const LAYERING: Record<keyof typeof CONFIG_KEYS, Layering> = {
  deny: "adds",
  ask: "adds",
  // `deny` and `ask` win over it.
  allow: "adds",
  audit: "adds",
  plugins: "adds",
  dir: "adds",
  mcpServers: "adds",
  tools: "narrows",
  server: "narrows",
  noTools: "sticks",
  noAsk: "sticks",
  readOnly: "sticks",
  dryRun: "sticks",
  yes: "approves",
  write: "approves",
  keepLast: "approves",
  apiKey: "binds",

  // What is asked, and of which model.
  model: "replaces",
  host: "replaces",
  api: "replaces",
  prompt: "replaces",
  systemPrompt: "replaces",
  schema: "replaces",
  choice: "replaces",
  examples: "replaces",
  requireTool: "replaces",
  descriptions: "replaces",
  toolMode: "replaces",
  without: "replaces",
  temperature: "replaces",
  seed: "replaces",
  topP: "replaces",
  topK: "replaces",
  stopSequences: "replaces",
  mainGpu: "replaces",
  think: "replaces",
  // Limits on time and size, and not on what a call may do.
  numCtx: "replaces",
  maxSteps: "replaces",
  maxTokens: "replaces",
  maxParts: "replaces",
  maxInput: "replaces",
  timeout: "replaces",
  jobs: "replaces",
  lazy: "replaces",
  // Input and output. Cuts and denials are reported whatever these say.
  overflow: "replaces",
  converters: "replaces",
  each: "replaces",
  filter: "replaces",
  invert: "replaces",
  group: "replaces",
  code: "replaces",
  input: "replaces",
  output: "replaces",
  noRunIfEmpty: "replaces",
  json: "replaces",
  quiet: "replaces",
  debug: "replaces",
};

export const isConfigKey = (key: string): boolean => Object.hasOwn(LAYERING, key);

/** The same for a project's server that has the name of one of the user's. No secret carries over to it. */
export const SERVER_LAYERING: Record<keyof typeof LOCAL_SERVER_KEYS | keyof typeof REMOTE_SERVER_KEYS, Layering> = {
  excludeTools: "adds",
  includeTools: "narrows",
  // What the user's says of destructive tools and fixed arguments still holds. See `restrainProfiles`.
  profile: "narrows",
  command: "replaces",
  args: "replaces",
  env: "replaces",
  cwd: "replaces",
  url: "replaces",
  headers: "replaces",
  transport: "replaces",
  oauth: "replaces",
  optional: "replaces",
  lazy: "replaces",
  startTimeout: "replaces",
  callTimeout: "replaces",
};
