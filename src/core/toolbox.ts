import { looseName } from "../base/text.ts";
import { profiled, profilesOf, type ServerProfile } from "./apply-profiles.ts";
import type { LocalTool, Plugin } from "./plugin.ts";
import { matchesTool, type ServerInfo, type Tool, type ToolDefinition, type ToolSource } from "./tools.ts";

export type Provider = { source: ToolSource; definition: ToolDefinition } | { plugin: Plugin; local: LocalTool };

export interface ToolboxOptions {
  /** A tool can be used only if it matches a glob of each list that is for its server, or for all. */
  limits: { server?: string; globs: string[] }[];
  /** Descriptions in place of the tools' own, by glob. */
  descriptions?: Record<string, string>;
  /** Only the tools that are known to read can be used. */
  isReadOnly?: boolean;
  /** The profiles of a server that hold, of those that were found for it. */
  restrain?(server: string, profiles: ServerProfile[]): ServerProfile[];
}

/** The tools of every server and plugin, under the names that the model sees. */
export class Toolbox {
  /** Before the limits. */
  known: Tool[] = [];
  tools: Tool[] = [];
  /** What a request holds unless a plugin changes it. */
  offered: Tool[] = [];
  /** By server. A plugin with tools counts as one. */
  profiles = new Map<string, ServerProfile[]>();
  /** Weak, so that a call under way outlives a change of the list. */
  readonly #providers = new WeakMap<Tool, Provider>();
  #lists: ToolDefinition[][] = [];

  constructor(
    readonly sources: ToolSource[],
    private readonly plugins: Plugin[],
    private readonly options: ToolboxOptions,
  ) {
    this.#build();
  }

  /** Takes in what the servers have changed. */
  async refresh(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.refresh()));
    if (this.sources.some(({ tools }, index) => tools !== this.#lists[index])) this.#build();
  }

  /** Starts the server behind a name, if it is asleep, so that `find` gives the tool as it is now. */
  async wake(name: string): Promise<void> {
    const tool = this.find(name);
    const provider = tool && this.providerOf(tool);
    if (!provider || !("source" in provider)) return;
    const { source } = provider;
    // Another run may have woken it since the list was last taken in.
    if (!source.isAsleep && this.#lists.includes(source.tools)) return;
    if (source.isAsleep) await source.wake?.();
    await this.refresh();
    // On the live lists, the name may stand for another server's tool.
    await this.wake(name);
  }

  /** Starts every server that is asleep, for a name that no remembered list has. */
  async wakeAll(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.isAsleep && source.wake?.()));
    await this.refresh();
  }

  /** A toolbox with only those of these tools that match a glob. */
  narrowed(globs: string[]): Toolbox {
    return new Toolbox(this.sources, this.plugins, { ...this.options, limits: [...this.options.limits, { globs }] });
  }

  #build(): void {
    const { sources, plugins, options } = this;
    this.#lists = sources.map(({ tools }) => tools);
    // In reverse, so that a user's plugin wins over a built-in one.
    const candidates = plugins.toReversed().flatMap(({ profiles = [] }) => profiles);
    const toolsOf = (info: ServerInfo, providers: Provider[]): Tool[] => {
      if (providers.length === 0) return [];
      const found = profilesOf(info, providers.map(definitionOf), candidates);
      const profiles = options.restrain?.(info.name, found) ?? found;
      this.profiles.set(info.name, profiles);
      return providers.map((provider) => this.#add(info.name, provider, profiles));
    };
    this.known = [
      ...sources.flatMap((source) =>
        toolsOf(
          source.info,
          source.tools.map((definition) => ({ source, definition })),
        ),
      ),
      ...plugins.flatMap((plugin) =>
        toolsOf({ name: plugin.name }, plugin.tools?.map((local) => ({ plugin, local })) ?? []),
      ),
    ];
    const usable = this.known.filter(({ annotations }) => !options.isReadOnly || annotations.readOnlyHint === true);
    this.offered = usable.filter(
      (tool) =>
        !tool.onDemand &&
        options.limits.every(
          ({ server = tool.server, globs }) => server !== tool.server || globs.some((glob) => matchesTool(glob, tool)),
        ),
    );
    this.tools = this.offered.length > 0 ? [...this.offered, ...usable.filter((tool) => tool.onDemand)] : [];
    giveDistinctNames(this.tools);
    promoteChosen(
      this.offered,
      options.limits.flatMap(({ globs }) => globs),
    );
  }

  find(name: string): Tool | undefined {
    return (
      this.tools.find((tool) => tool.name === name) ??
      this.tools.find(({ server, tool }) => name === `${server}__${tool}` || name === `${server}/${tool}`)
    );
  }

  /** The one tool whose name differs only in case, separators or a prefix. Tools that may not be used count too. */
  findLookalike(name: string): Tool | undefined {
    const [, prefix = "", last = name] = /^(.*)(?:__|[./:])(.+)$/s.exec(name) ?? [];
    const namesServer = this.known.some(({ server }) => looseName(prefix).endsWith(looseName(server)));
    const full = looseName(name.replace(/^(mcp|functions?|tools?)(__|[./:])/, ""));
    const exact = this.known.filter(({ server, tool }) => [tool, `${server}_${tool}`].map(looseName).includes(full));
    const unprefixed = namesServer ? [] : this.known.filter(({ tool }) => looseName(tool) === looseName(last));
    const [match, ...others] = exact.length > 0 ? exact : unprefixed;
    return match && others.length === 0 && this.tools.includes(match) ? match : undefined;
  }

  providerOf(tool: Tool): Provider {
    return this.#providers.get(tool) as Provider;
  }

  #add(server: string, provider: Provider, profiles: ServerProfile[]): Tool {
    const definition = definitionOf(provider);
    const { name, onDemand } = definition;
    const folders = "local" in provider && provider.local.folders;
    const replaced = Object.entries(this.options.descriptions ?? {}).find(([glob]) =>
      matchesTool(glob, { server, tool: name }),
    );
    const tool = {
      name,
      server,
      tool: name,
      // A helper is our own, and no tool of the server's.
      ...profiled(definition, server, onDemand ? [] : profiles),
      ...(replaced && { description: replaced[1] }),
      ...(onDemand && { onDemand }),
      ...(folders && { folders }),
    };
    this.#providers.set(tool, provider);
    return tool;
  }
}

const definitionOf = (provider: Provider): ToolDefinition =>
  "local" in provider ? provider.local : provider.definition;

/** A tool counts as a main one if the user has named it, or has left its server no main one. */
function promoteChosen(offered: Tool[], globs: string[]): void {
  const withMain = new Set(offered.flatMap(({ server, profile }) => (profile?.isSecondary ? [] : server)));
  for (const { server, tool, profile } of offered)
    if (profile?.isSecondary && (!withMain.has(server) || globs.includes(tool) || globs.includes(`${server}/${tool}`)))
      profile.isSecondary = false;
}

const plainName = (name: string): string => name.replace(/[^\p{L}\p{N}_.-]/gu, "_");

function giveDistinctNames(tools: Tool[]): void {
  const namesakes = Map.groupBy(tools, ({ tool }) => plainName(tool));
  const taken = new Set<string>();
  for (const tool of tools) {
    // A helper that is seldom offered gives way, and renames nobody.
    const clashing = namesakes
      .get(plainName(tool.tool))
      ?.filter(({ server, onDemand }) => server !== tool.server && !onDemand);
    const wanted = plainName(clashing?.length ? `${tool.server}__${tool.tool}` : tool.tool);
    tool.name = wanted;
    for (let copy = 2; taken.has(tool.name); copy++) tool.name = `${wanted}_${copy}`;
    taken.add(tool.name);
  }
}
