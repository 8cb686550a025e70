import { untilAborted } from "../base/abort.ts";
import { decidingFailure, toAgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import type { MergedConfig } from "../config/merge.ts";
import type { Config } from "../config/schema.ts";
import { promptLimit, TokenMeter } from "../core/context/tokens.ts";
import { Conversation } from "../core/conversation.ts";
import type { Input } from "../core/messages.ts";
import type { Model } from "../core/model.ts";
import { willThink } from "../core/model.ts";
import { type Answer, Run, type RunOptions } from "../core/run.ts";
import type { Runtime } from "../core/run-context.ts";
import type { Approvals } from "../core/tools.ts";
import type { McpServer } from "../mcp/server.ts";
import { backendFor } from "../models/index.ts";
import { middlewareFor } from "../models/middleware/index.ts";
import { answer, begin } from "./answer.ts";
import type { Teacher } from "./examples/teacher.ts";
import { mayHaveTools } from "./plugin-list.ts";
import { secretsOf } from "./servers.ts";
import { type RunSettings, settingsOf, techniquesOf, withSettings } from "./settings.ts";
import { speedOf, timing } from "./speed.ts";
import { Startup, type StartupOptions } from "./startup.ts";
import type { Tap } from "./tap.ts";

export interface HostRuntime extends Runtime {
  sources: McpServer[];
  teacher?: Teacher;
}

export interface HostOptions extends StartupOptions {
  /** In place of the server's. It is used as it is, with no repairs. */
  model?: Model;
  /** In place of the server's, with the repairs. */
  openModel?(name?: string): Model;
  tap?: Tap;
  approvals?: Approvals;
}

export interface AnswerOptions {
  conversation?: Conversation;
  settings?: RunSettings;
  /** The record, for a run with examples. */
  fields?: JsonObject;
}

type OpenModel = Pick<Runtime, "model" | "meter" | "middleware">;

const NO_SETTINGS: RunSettings = {};

/** Owns what many runs share: the servers, the plugins and the models. */
export class Host {
  readonly mask: Mask;
  #startup?: Startup;
  /** One that failed, and may still be stopping. */
  #failed?: Startup;
  readonly #runtimes = new WeakMap<RunSettings, HostRuntime>();
  readonly #models = new Map<string | undefined, Promise<OpenModel>>();
  readonly #runs = new Set<Run>();
  /** What was to be said while no run was under way. The next one reports it. */
  readonly #notices: [code: string, message: string][] = [];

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

  newRun(options: RunOptions, record?: JsonObject): Run {
    return this.options.tap?.newRun(options, record) ?? new Run(options);
  }

  /** Starts what these settings need, if it has not been started. */
  async ready(run: Run, settings = NO_SETTINGS): Promise<HostRuntime> {
    try {
      return await untilAborted(this.#runtimes.get(settings) ?? this.#assemble(settings), run.signal);
    } finally {
      for (const notice of this.#notices.splice(0)) run.notice(...notice);
    }
  }

  async answer(
    run: Run,
    given: Input,
    { conversation = new Conversation(), settings, fields }: AnswerOptions = {},
  ): Promise<Answer> {
    const ready = await this.ready(run, settings);
    // A later turn has the examples in its history.
    const isFirst = conversation.messages.every(({ role }) => role === "system");
    const input = isFirst && ready.teacher ? await ready.teacher.teach(given, fields, run.signal) : given;
    this.#runs.add(run);
    try {
      const taps = this.options.tap?.open(run, ready, input, conversation.messages, settings);
      return await answer(await begin(ready, run, conversation, taps), input);
    } finally {
      this.#runs.delete(run);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#failed?.stop().catch(() => {}), this.#startup?.stop()]);
  }

  async #assemble(own: RunSettings): Promise<HostRuntime> {
    this.#startup ??= new Startup(this.config, this.options, this.notice);
    const startup = this.#startup;
    const config = await this.#withLabels(withSettings(this.config, own));
    const opening = this.#open(config, startup.signal);
    // A server's failure waits for these two, whose exit codes are lower and win.
    const ends = await Promise.allSettled([opening, startup.plugins]);
    const failure = decidingFailure(ends.flatMap((end) => (end.status === "rejected" ? toAgentError(end.reason) : [])));
    if (failure && ends[1].status === "fulfilled") throw failure;
    const { sources, toolbox: whole } = await startup.tools.catch(async (error) => {
      // A program's next run may find the server back.
      if (this.#startup === startup) [this.#failed, this.#startup] = [startup, undefined];
      await startup.stop().catch(() => {});
      throw failure ?? error;
    });
    const toolbox = own.tools ? whole.narrowed(own.tools) : whole;
    const opened = await opening;
    const settings = settingsOf(config, this.options.isChat);
    const limit = promptLimit(opened.model.contextSize, willThink(opened.model, settings.think));
    const runtime = {
      ...opened,
      promptLimit: limit,
      sources,
      toolbox,
      plugins: await startup.plugins,
      mask: this.mask,
      approvals: this.options.approvals,
      settings,
      teacher: Array.isArray(config.examples)
        ? new (await import("./examples/teacher.ts")).Teacher(config.examples, settings.answerFormat)
        : undefined,
    };
    this.#runtimes.set(own, runtime);
    return runtime;
  }

  async #withLabels(config: MergedConfig): Promise<MergedConfig> {
    const { examples, schema, choice } = config;
    if (!Array.isArray(examples) || schema || choice || !techniquesOf(config)("labels")) return config;
    const labels = (await import("./examples/read.ts")).labelsOf(examples);
    if (labels)
      this.notice(
        "choice_assumed",
        `Each answer is one of the ${labels.length} labels in the examples. --choice sets others.`,
      );
    return { ...config, choice: labels };
  }

  #open(config: Config, signal: AbortSignal): Promise<OpenModel> {
    const open = async (): Promise<OpenModel> => {
      const meter = new TokenMeter();
      if (this.options.model) return { model: this.options.model, meter, middleware: [] };
      const options = { ...config, hasTools: !config.noTools && mayHaveTools(config), isChat: this.options.isChat };
      const model =
        this.options.openModel?.(config.model) ??
        (await (await backendFor(options, { signal, notice: this.notice })).open());
      if (!config.dryRun) model.preload?.(signal);
      const middleware = middlewareFor(model, meter, techniquesOf(config), config.toolMode);
      if (this.options.openModel) return { model, meter, middleware };
      const key = `${config.host ?? process.env.OLLAMA_HOST ?? ""} ${model.name}`;
      return { model: { ...model, speed: speedOf(key) }, meter, middleware: [...middleware, timing(key)] };
    };
    const opening = this.#models.get(config.model) ?? open();
    this.#models.set(config.model, opening);
    opening.catch(() => this.#models.delete(config.model));
    return opening;
  }
}
