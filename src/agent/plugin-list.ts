import { formats } from "../../plugins/formats/index.ts";
import { logs, search, sources, tables } from "../../plugins/readers/index.ts";
import { summaries } from "../../plugins/readers/summaries/index.ts";
import { AgentError } from "../base/errors.ts";
import type { Config } from "../config/schema.ts";
import type { Plugin } from "../core/plugin.ts";
import { techniquesOf } from "./settings.ts";

const RANKS = { pre: 0, normal: 1, post: 2, last: 3 };

const rank = ({ order }: Plugin): number => RANKS[order ?? "normal"];

export const inOrder = (plugins: Plugin[]): Plugin[] => plugins.toSorted((a, b) => rank(a) - rank(b));

/** Shown examples, a small model may copy the label that stands before each of their answers. */
const UNLABELLED: Plugin = {
  name: "examples",
  afterModel: ({ text }) => ({ text: text.replace(/^\s*Answer: */, "") }),
};

/** Known before anything has started. */
export const mayHaveTools = ({ mcpServers = {}, dir = [], plugins = [] }: Config): boolean =>
  Object.keys(mcpServers).length > 0 || dir.length > 0 || plugins.some(({ tools }) => tools);

/** The config's plugins and the built-in ones, in the order that their hooks run. */
export async function listPlugins(config: Config, hasSources = false): Promise<Plugin[]> {
  const own: Plugin[] = [...(config.examples ? [UNLABELLED] : []), ...new Set(config.plugins)];
  if (config.write && !config.dir?.length)
    throw new AgentError("usage", "--write needs --dir, which names the folder that may be changed.");
  // The other built-in plugins are about tools, so a run that can have none does not load them.
  const all =
    hasSources || mayHaveTools(config) || config.audit || config.requireTool
      ? await (await import("./built-ins.ts")).withBuiltIns(own, config)
      : own;
  const uses = techniquesOf(config);
  const mayCondense = /^(auto|combine)$/.test(config.overflow ?? "auto");
  const forInput = [
    formats(),
    tables(),
    logs(),
    search(),
    ...(uses("summaries") ? [summaries({ mayCondense })] : []),
    ...(uses("sources") ? [sources()] : []),
  ];
  return inOrder([...all, ...forInput]);
}
