import type { MergedConfig } from "../config/merge.ts";
import { pluginFolders } from "../config/plugins.ts";
import type { Config, ServerConfig } from "../config/schema.ts";
import { untilAborted } from "../core/abort.ts";
import { AgentError, decidingFailure, pluginFailure, toAgentError } from "../core/errors.ts";
import { answer } from "../core/loop.ts";
import type { Input } from "../core/messages.ts";
import { metered } from "../core/metered-model.ts";
import type { Model } from "../core/model.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Run } from "../core/run.ts";
import { createMask, type Mask } from "../core/secrets.ts";
import { Conversation, type Parts } from "../core/task.ts";
import { TokenMeter } from "../core/tokens.ts";
import { Toolbox } from "../core/toolbox.ts";
import type { McpServer } from "../mcp/server.ts";
import { openModel } from "../ollama/open.ts";
import { resolvePath } from "../system/folders.ts";
import { listPlugins } from "./plugin-list.ts";
import { chosenServers, createServer, secretsOf } from "./servers.ts";
import { settingsOf, unmatchedRules, withRepairs } from "./settings.ts";

export interface HostParts extends Parts {
  sources: McpServer[];
}

export interface HostOptions {
  /** In place of Ollama's. It is used as it is, with no repairs. */
  model?: Model;
  /** For commands that show the servers as they are, whatever `lazy` says. */
  startsEveryServer?: boolean;
  /** A server that fails is then a warning, and a thinking model thinks unless told not to. */
  isChat?: boolean;
}

/** Owns what lives as long as the process: the model, the servers and the plugins. */
export class Host {
  readonly mask: Mask;
  #lifetime = new AbortController();
  #stopping?: Promise<void>;
  readonly #servers: McpServer[] = [];
  readonly #setUp: Plugin[] = [];
  readonly #runs = new Set<Run>();
  /** What was to be said while no run was under way. The next one reports it. */
  readonly #notices: [code: string, message: string][] = [];
  #parts?: Promise<HostParts>;

  constructor(
    readonly config: MergedConfig,
    readonly options: HostOptions = {},
  ) {
    this.mask = createMask(secretsOf(config));
  }

  readonly notice = (code: string, message: string): void => {
    const [run] = this.#runs;
    if (run) run.notice(code, message);
    else this.#notices.push([code, message]);
  };

  /** Starts everything on the first call. */
  async ready(run: Run): Promise<HostParts> {
    this.#parts ??= this.#start().catch(async (error) => {
      // A program's next run may find Ollama or the server back.
      this.#stopping = this.#stop().finally(() => (this.#parts = undefined));
      await this.#stopping.catch(() => {});
      throw error;
    });
    try {
      return await untilAborted(this.#parts, run.signal);
    } finally {
      for (const notice of this.#notices.splice(0)) run.notice(...notice);
    }
  }

  async answer(run: Run, input: Input, conversation = new Conversation()): Promise<void> {
    const parts = await this.ready(run);
    this.#runs.add(run);
    await answer({ ...parts, run, conversation, depth: 0 }, input).finally(() => this.#runs.delete(run));
  }

  /** For the runs from now on. If it fails, the model stays as it was. */
  async useModel(parts: HostParts, model: string): Promise<void> {
    Object.assign(parts, await this.#open({ ...this.config, model }));
  }

  async close(): Promise<void> {
    await Promise.all([this.#stopping?.catch(() => {}), this.#stop()]);
  }

  async #stop(): Promise<void> {
    this.#lifetime.abort(new AgentError("interrupted", "The agent was closed."));
    const failures: AgentError[] = [];
    const serversClosed = Promise.all(this.#servers.splice(0).map((server) => server.close()));
    for (const plugin of this.#setUp.splice(0).reverse()) {
      await Promise.try(() => plugin.teardown?.()).catch((error) => {
        failures.push(pluginFailure(plugin.name, "teardown", error));
      });
    }
    await serversClosed;
    if (failures[0]) throw failures[0];
  }

  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  async #start(): Promise<HostParts> {
    this.#lifetime = new AbortController();
    const { config, mask, notice } = this;
    const entries = chosenServers(config, this.options.startsEveryServer);
    const starting = Promise.all(entries.map(([name, entry]) => this.#startServer(name, entry)));
    const opening = this.#open(config);
    const settingUp = this.#setUpPlugins();
    // A server's failure waits for the other two, whose exit codes are lower and win.
    starting.catch(() => {});
    const [opened, plugins] = await Promise.all([opening, settingUp]).catch(async () => {
      const outcomes = await Promise.allSettled([opening, settingUp]);
      throw decidingFailure(outcomes.flatMap((end) => (end.status === "rejected" ? [toAgentError(end.reason)] : [])));
    });
    const sources = (await starting).flat();
    const globs = config.noTools ? [] : config.tools;
    const toolbox = new Toolbox(sources, plugins, {
      limits: [...(globs ? [{ globs }] : []), ...(config.origins?.toolLimits ?? [])],
      descriptions: config.descriptions,
      workingFolder: process.cwd(),
    });
    const unmatched = [
      ...unmatchedRules("--tools", config.tools ?? [], toolbox),
      ...unmatchedRules("--require-tool", [config.requireTool], toolbox),
      ...unmatchedRules("descriptions:", Object.keys(config.descriptions ?? {}), toolbox),
    ];
    if (!config.noTools) for (const message of unmatched) notice("rule_unmatched", message);
    return { ...opened, sources, toolbox, plugins, mask, settings: settingsOf(config, toolbox, this.options.isChat) };
  }

  async #open(config: Config): Promise<Pick<Parts, "model" | "meter">> {
    const meter = new TokenMeter();
    if (this.options.model) return { model: this.options.model, meter };
    const model = await openModel(config, this);
    if (!config.dryRun) model.preload(this.signal);
    return { model: withRepairs(metered(model, meter), config), meter };
  }

  async #startServer(name: string, entry: ServerConfig): Promise<McpServer[]> {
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
    const plugins = await listPlugins(this.config);
    for (const plugin of plugins) {
      this.signal.throwIfAborted();
      try {
        await plugin.setup?.({ resolve: (path) => resolvePath(pluginFolders.get(plugin) ?? process.cwd(), path) });
      } catch (error) {
        throw pluginFailure(plugin.name, "setup", error);
      }
      this.#setUp.push(plugin);
    }
    return plugins;
  }
}
