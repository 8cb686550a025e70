import { isObject, type JsonObject, objectIn } from "../base/json.ts";
import { suggestion } from "../base/text.ts";
import { COMMAND_NAME } from "../core/command.ts";
import type { Plugin } from "../core/plugin.ts";
import { HOST_WAYS } from "../core/reader.ts";

/** As keys, so that the type checker misses none. */
export const HOOKS = Object.keys({
  setup: 0,
  teardown: 0,
  state: 0,
  onInput: 0,
  beforeRead: 0,
  writeCall: 0,
  findSources: 0,
  beforeModel: 0,
  afterModel: 0,
  beforeToolCall: 0,
  approveToolCall: 0,
  confirmToolCall: 0,
  afterApproval: 0,
  wrapToolCall: 0,
  afterToolCall: 0,
  wrapModel: 0,
  predictApproval: 0,
  describeCall: 0,
  onCallEnd: 0,
  onAnswer: 0,
  onEvent: 0,
} satisfies Record<Exclude<keyof Plugin, "name" | "order" | keyof typeof LISTS>, 0>);

/** How a config names a plugin that is built in or installed. In JSON and YAML, `use` may also be a path. */
export interface PluginUse {
  use: string;
  options?: JsonObject;
}

export interface PluginOrigin {
  /** Where its relative paths start. */
  folder: string;
  /** The package that it comes from. */
  package?: string;
  /** It is on because it is installed, and no config has named it. */
  isDefault?: boolean;
}

/** Only the built-in plugins that nobody has named have none. */
export const pluginOrigins = new WeakMap<Plugin, PluginOrigin>();

export const isUse = (entry: unknown): entry is PluginUse => isObject(entry) && "use" in entry;

export function useFault({ use, options, ...others }: PluginUse): string | undefined {
  const [stray] = Object.keys(others);
  if (typeof use !== "string" || !use) return "use needs the name of a plugin.";
  if (stray) return `${stray} is unknown beside use. The options of "${use}" go under options.`;
  return options == null || isObject(options) ? undefined : `the options of "${use}" must be an object.`;
}

const hasKinds =
  (kinds: Record<string, "string" | "function" | "object">) =>
  (item: unknown): item is JsonObject =>
    isObject(item) && Object.entries(kinds).every(([key, kind]) => typeof item[key] === kind && item[key] !== null);

const isReader = (reader: unknown): boolean =>
  hasKinds({ name: "string", read: "function" })(reader) && !HOST_WAYS.some((way) => way === reader.name);

const isCommand = (command: unknown): boolean =>
  hasKinds({ name: "string", summary: "string", run: "function" })(command) && COMMAND_NAME.test(`${command.name}`);

function isProfile(profile: unknown): boolean {
  const { name, match } = objectIn(profile);
  const { tools } = objectIn(match);
  return typeof name === "string" && Array.isArray(tools) && tools.every((signature) => /^.+\(.*\)$/.test(signature));
}

/** The keys that hold lists, each with its test of an item, and what an item needs. */
const LISTS = {
  tools: [
    hasKinds({ name: "string", description: "string", inputSchema: "object", run: "function" }),
    "a name, a description, an inputSchema and run()",
  ],
  readers: [isReader, `read(), and a name that is none of: ${HOST_WAYS.join(", ")}`],
  converters: [hasKinds({ name: "string", suits: "function", convert: "function" }), "a name, suits() and convert()"],
  commands: [isCommand, "a name of lower-case letters, digits and dashes, a summary and run()"],
  profiles: [isProfile, 'a name, and a match such as { server: "notes", tools: ["search(query, limit?)"] }'],
} as const;

/** The hooks and lists that a plugin has. */
export const membersOf = (plugin: Plugin): string[] =>
  [...Object.keys(LISTS), ...HOOKS].filter((key) => plugin[key as keyof Plugin]);

/** What keeps a value from being a plugin. An unknown key counts, because a misspelt hook would never run. */
export function pluginFault(value: unknown): string | undefined {
  if (typeof value === "function") return `is a function. Call it: ${value.name || "plugin"}()`;
  if (typeof value === "string") return "is a text. In TypeScript, import the plugin, or name it as { use: NAME }.";
  if (!isObject(value) || typeof value.name !== "string" || !value.name) return "a plugin is an object with a name.";
  const { name, order, ...members } = value;
  if (order !== undefined && !["pre", "post", "last"].includes(order as string))
    return 'order must be "pre", "post" or "last".';
  for (const [key, member] of Object.entries(members)) {
    const [isItem, needs] = Object.hasOwn(LISTS, key) ? LISTS[key as keyof typeof LISTS] : [];
    if (!isItem && !HOOKS.includes(key))
      return `"${name}" has the unknown key ${key}.${suggestion(key, [...HOOKS, ...Object.keys(LISTS)])}`;
    if (member === undefined) continue;
    if (isItem && !(Array.isArray(member) && member.every(isItem))) return `each of its ${key} needs ${needs}.`;
    if (!isItem && typeof member !== "function") return `${key} must be a function.`;
  }
  return undefined;
}
