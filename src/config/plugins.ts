import { isObject, objectIn } from "../base/json.ts";
import { suggestion } from "../base/text.ts";
import type { Plugin } from "../core/plugin.ts";
import { WAYS } from "../core/reader.ts";

/** As keys, so that the type checker misses none. */
const HOOKS = Object.keys({
  setup: 0,
  teardown: 0,
  state: 0,
  onInput: 0,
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
  onCallEnd: 0,
  onAnswer: 0,
  onEvent: 0,
} satisfies Record<Exclude<keyof Plugin, "name" | "order" | "tools" | "readers" | "profiles">, 0>);

/** The folder of the file that named each plugin. */
export const pluginFolders = new WeakMap<Plugin, string>();

const isLocalTool = (tool: unknown): boolean =>
  isObject(tool) &&
  typeof tool.name === "string" &&
  typeof tool.description === "string" &&
  isObject(tool.inputSchema) &&
  typeof tool.run === "function";

const isReader = (reader: unknown): boolean =>
  isObject(reader) &&
  typeof reader.name === "string" &&
  !WAYS.some((way) => way === reader.name) &&
  typeof reader.read === "function";

function isProfile(profile: unknown): boolean {
  const { name, match } = objectIn(profile);
  const { tools } = objectIn(match);
  return typeof name === "string" && Array.isArray(tools) && tools.every((signature) => /^.+\(.*\)$/.test(signature));
}

/** What keeps a value from being a plugin. An unknown key counts, because a misspelt hook would never run. */
export function pluginFault(value: unknown): string | undefined {
  if (typeof value === "function") return `is a function. Call it: ${value.name || "plugin"}()`;
  if (typeof value === "string") return "is a path. In TypeScript, import the plugin.";
  if (!isObject(value) || typeof value.name !== "string" || !value.name) return "a plugin is an object with a name.";
  const { name, order, tools, readers, profiles, ...hooks } = value;
  if (order !== undefined && !["pre", "post", "last"].includes(order as string))
    return 'order must be "pre", "post" or "last".';
  if (tools !== undefined && !(Array.isArray(tools) && tools.every(isLocalTool))) {
    return "each of its tools needs a name, a description, an inputSchema and run().";
  }
  if (readers !== undefined && !(Array.isArray(readers) && readers.every(isReader)))
    return `each of its readers needs read(), and a name that is none of: ${WAYS.join(", ")}.`;
  if (profiles !== undefined && !(Array.isArray(profiles) && profiles.every(isProfile)))
    return 'each of its profiles needs a name, and a match such as { server: "notes", tools: ["search(query, limit?)"] }.';
  for (const [key, hook] of Object.entries(hooks)) {
    if (!HOOKS.includes(key)) return `"${name}" has the unknown key ${key}.${suggestion(key, HOOKS)}`;
    if (hook !== undefined && typeof hook !== "function") return `${key} must be a function.`;
  }
  return undefined;
}
