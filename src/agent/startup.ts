import { AgentError, pluginFailure, toAgentError } from "../base/errors.ts";
import { type MergedConfig, restrainProfiles } from "../config/merge.ts";
import { pluginOrigins } from "../config/plugins.ts";
import type { ServerConfig } from "../config/schema.ts";
import type { Plugin } from "../core/plugin.ts";
import { stopwatch } from "../core/stopwatch.ts";
import { Toolbox } from "../core/toolbox.ts";
import type { ToolSource } from "../core/tools.ts";
import type { McpServer } from "../mcp/server.ts";
import { resolvePath } from "../system/folders.ts";
import { listPlugins } from "./plugin-list.ts";
import { chosenServers, createServer } from "./servers.ts";
import { profileFaults, unmatchedRules } from "./settings.ts";

export interface StartupOptions {
  /** For commands that show the servers as they are, whatever `lazy` says. */
  startsEveryServer?: boolean;
  /** A server that fails is then a warning, and a thinking model thinks unless told not to. */
  isChat?: boolean;
  /** The servers that nobody has named, and which are to have the name that they give themselves. */
  unnamed?: string[];
  /** In place of the servers. */
  sources?: ToolSource[];
  /** Another host's, which stay its own. A server or a plugin that both configs have is not started twice. */
  lent?: { config: MergedConfig; sources: McpServer[] };
}

/** The servers and the plugins, from their start to their end. */
export class Startup {
  readonly plugins: Promise<Plugin[]>;
  readonly tools: Promise<{ sources: McpServer[]; toolbox: Toolbox }>;
  readonly #lifetime = new AbortController();
  readonly signal: AbortSignal = this.#lifetime.signal;
  readonly #servers: McpServer[] = [];
  readonly #setUp: Plugin[] = [];
  #stopping?: Promise<void>;

  constructor(
    private readonly config: MergedConfig,
    private readonly options: StartupOptions,
    private readonly notice: (code: string, message: string) => void,
  ) {
    const entries = chosenServers(config, options.startsEveryServer);
    const starting = Promise.all(entries.map(([name, entry]) => this.#startServer(name, entry)));
    this.plugins = this.#setUpPlugins();
    this.tools = Promise.all([starting, this.plugins]).then(([lists, plugins]) => {
      const sources = lists.flat();
      for (const { info } of sources.filter(({ info }) => options.unnamed?.includes(info.name))) {
        const name = info.ownName?.replace(/[^\w-]+/g, "-").slice(0, 40);
        const taken = [
          ...Object.keys(config.mcpServers ?? {}),
          ...sources.map(({ info }) => info.name),
          ...plugins.flatMap(({ name, tools }) => (tools ? name : [])),
        ];
        if (name && !taken.includes(name)) info.name = name;
      }
      return { sources, toolbox: this.#toolboxOf(options.sources ?? sources, plugins) };
    });
    this.tools.catch(() => {});
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    this.#lifetime.abort(new AgentError("interrupted", "The agent was closed."));
    const failures: AgentError[] = [];
    const serversClosed = Promise.all(this.#servers.map((server) => server.close()));
    for (const plugin of this.#setUp.toReversed())
      await Promise.try(() => plugin.teardown?.()).catch((error) =>
        failures.push(pluginFailure(plugin.name, "teardown", error)),
      );
    await serversClosed;
    if (failures[0]) throw failures[0];
  }

  #toolboxOf(sources: ToolSource[], plugins: Plugin[]): Toolbox {
    const { noTools, tools, origins, descriptions, requireTool, readOnly } = this.config;
    const globs = noTools ? [] : tools;
    const limits = [...(globs ? [{ globs }] : []), ...(origins?.toolLimits ?? [])];
    const toolbox = new Toolbox(sources, plugins, {
      limits,
      descriptions,
      isReadOnly: readOnly,
      restrain: (server, profiles) => restrainProfiles(this.config, server, profiles),
    });
    const unmatched = [
      ...unmatchedRules("--tools", tools ?? [], toolbox),
      ...unmatchedRules("--require-tool", [requireTool], toolbox),
      ...unmatchedRules("descriptions:", Object.keys(descriptions ?? {}), toolbox),
      ...sources.flatMap(({ info }) => profileFaults(info, toolbox)),
    ];
    if (!noTools) for (const message of unmatched) this.notice("rule_unmatched", message);
    for (const [server, [tool]] of readOnly && !noTools ? Map.groupBy(toolbox.known, ({ server }) => server) : [])
      if (!tool?.onDemand && !toolbox.offered.some((other) => other.server === server))
        this.notice(
          "read_only",
          `No tool of "${server}" is known to only read, so --read-only offers none. A profile can name them.`,
        );
    return toolbox;
  }

  async #startServer(name: string, entry: ServerConfig): Promise<McpServer[]> {
    const { config, sources = [] } = this.options.lent ?? {};
    const lent = sources.filter(({ info }) => info.name === name);
    if (lent.length > 0 && Bun.deepEquals(config?.mcpServers?.[name], this.config.mcpServers?.[name])) return lent;
    const giveUp = (error: unknown): void => {
      if (!entry.optional && !this.options.isChat) throw error;
      this.notice("server_skipped", `${toAgentError(error).message}\nGoing on without it.`);
    };
    try {
      const server = await createServer(name, entry, { lifetime: this.signal, notice: this.notice }, giveUp);
      this.#servers.push(server);
      await server.start();
      return [server];
    } catch (error) {
      giveUp(error);
      return [];
    }
  }

  async #setUpPlugins(): Promise<Plugin[]> {
    const plugins = await listPlugins(this.config, !!this.options.sources?.length);
    for (const plugin of plugins) {
      this.signal.throwIfAborted();
      if (this.options.lent?.config.plugins?.includes(plugin)) continue;
      using _watch = plugin.setup && stopwatch(plugin, "setup");
      try {
        await plugin.setup?.({
          resolve: (path) => resolvePath(pluginOrigins.get(plugin)?.folder ?? process.cwd(), path),
        });
      } catch (error) {
        throw pluginFailure(plugin.name, "setup", error);
      }
      this.#setUp.push(plugin);
    }
    return plugins;
  }
}
