import type { LocalTool, Plugin } from "./plugin.ts";
import { matchesTool, type Tool, type ToolDefinition, type ToolSource } from "./tools.ts";

export type Provider = { source: ToolSource } | { plugin: Plugin; local: LocalTool };

/** The tools of every server and plugin, under the names that the model sees. */
export class Toolbox {
  /** Before the `only` filter. */
  readonly known: Tool[];
  readonly tools: Tool[];
  readonly #providers = new Map<Tool, Provider>();

  constructor(sources: ToolSource[], plugins: Plugin[], only?: string[]) {
    for (const source of sources) {
      for (const definition of source.tools) this.#add(source.info.name, definition, { source });
    }
    for (const plugin of plugins) {
      for (const local of plugin.tools ?? []) this.#add(plugin.name, local, { plugin, local });
    }
    this.known = [...this.#providers.keys()];
    this.tools = this.known.filter((tool) => only?.some((glob) => matchesTool(glob, tool)) ?? true);
    giveDistinctNames(this.tools);
  }

  find(name: string): Tool | undefined {
    return (
      this.tools.find((tool) => tool.name === name) ??
      this.tools.find(({ server, tool }) => name === `${server}__${tool}` || name === `${server}/${tool}`)
    );
  }

  providerOf(tool: Tool): Provider {
    return this.#providers.get(tool) as Provider;
  }

  #add(server: string, { name, description, inputSchema, annotations = {} }: ToolDefinition, provider: Provider): void {
    this.#providers.set({ name, server, tool: name, description, inputSchema, annotations }, provider);
  }
}

const plainName = (name: string): string => name.replace(/[^\p{L}\p{N}_.-]/gu, "_");

function giveDistinctNames(tools: Tool[]): void {
  const namesakes = Map.groupBy(tools, ({ tool }) => plainName(tool));
  const taken = new Set<string>();
  for (const tool of tools) {
    const clashes = namesakes.get(plainName(tool.tool))?.some(({ server }) => server !== tool.server);
    const wanted = plainName(clashes ? `${tool.server}__${tool.tool}` : tool.tool);
    tool.name = wanted;
    for (let copy = 2; taken.has(tool.name); copy++) tool.name = `${wanted}_${copy}`;
    taken.add(tool.name);
  }
}
