import { AgentError } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { Slots } from "../../base/slots.ts";
import { suggestion } from "../../base/text.ts";
import type { MergedConfig } from "../../config/merge.ts";
import { valuesOf } from "../../config/scripts/parameters.ts";
import type { Script } from "../../config/scripts/script.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Input } from "../../core/messages.ts";
import type { Ask } from "../../core/question.ts";
import { type Answer, Run, type RunOptions } from "../../core/run.ts";
import { checkedText, SizeLimit } from "../../input/text.ts";
import { applyTemplate } from "../batch/template.ts";
import { Host, type HostRuntime } from "../host.ts";
import type { Order } from "./protocol.ts";
import { OpenSessions, type SessionTurn } from "./sessions.ts";

const DEFAULT_JOBS = 4;

export interface ServedScript {
  script: Script;
  /** Its own settings, among the server's. */
  config: MergedConfig;
}

export type Caller = Pick<RunOptions, "publish" | "ask" | "whyNobody"> & { signal: AbortSignal };

/** One question at a time, and never "always" or "forever", which would answer for every later caller too. */
function inTurn(ask: Ask): Ask {
  const turn = new Slots(1);
  return async (question, signal) => {
    using _slot = await turn.take(signal);
    return await ask({ ...question, choices: question.call ? ["yes", "no"] : question.choices }, signal);
  };
}

/** Answers many callers on one set of servers and plugins. */
export class Service {
  readonly #slots: Slots;
  readonly #sessions = new OpenSessions();
  readonly #scriptHosts = new Map<ServedScript, Host>();

  /** `start` makes the host ready. After a failure it is tried again for the next caller. */
  constructor(
    readonly host: Host,
    readonly scripts: ServedScript[],
    private readonly start: (run: Run) => Promise<HostRuntime>,
  ) {
    this.#slots = new Slots(host.config.jobs ?? DEFAULT_JOBS);
  }

  /** Never throws. The result is also the last event. */
  async answer(order: Order, { ask, ...caller }: Caller): Promise<ResultEvent> {
    try {
      const served = this.#scriptNamed(order.script);
      using session = order.session === undefined ? undefined : await this.#sessions.take(order.session, caller.signal);
      using _slot = await this.#slots.take(caller.signal);
      const { noAsk, timeout } = served?.config ?? this.host.config;
      const run = new Run({
        ...caller,
        timeout,
        ask: ask && inTurn(ask),
        ...(noAsk && { ask: undefined, whyNobody: "--no-ask is set" }),
      });
      return await run.complete(() => this.#work(run, order, served, session));
    } catch (error) {
      return new Run(caller).complete(() => Promise.reject(error));
    }
  }

  async close(): Promise<void> {
    try {
      await Promise.all(this.#scriptHosts.values().map((host) => host.close()));
    } finally {
      await this.host.close();
    }
  }

  async #work(run: Run, order: Order, served?: ServedScript, session?: SessionTurn): Promise<Answer | undefined> {
    const { schema, choice, tools, model, systemPrompt } = order;
    if (schema && choice) throw new AgentError("usage", "Give a schema or a choice, not both.");
    const input = this.#inputOf(order, run, served);
    const { sources } = await this.start(run);
    let { host } = this;
    if (served) {
      host = this.#scriptHosts.get(served) ?? new Host(served.config, { lent: { config: host.config, sources } });
      this.#scriptHosts.set(served, host);
    }
    const own = { schema, choice, tools, model, systemPrompt };
    const settings = Object.values(own).some((value) => value !== undefined) ? own : undefined;
    return session ? session.on(host).answer(run, input, settings) : host.answer(run, input, { settings });
  }

  #scriptNamed(name?: string): ServedScript | undefined {
    const found = this.scripts.find(({ script }) => script.name === name);
    if (found || name === undefined) return found;
    const nearest = suggestion(
      name,
      this.scripts.map(({ script }) => script.name),
    );
    throw new AgentError("usage", `There is no script ${name}.${nearest}`);
  }

  #inputOf({ prompt = "", input, attachments: given = [], parameters }: Order, run: Run, served?: ServedScript): Input {
    const { maxInput, each, noRunIfEmpty } = served?.config ?? this.host.config;
    const limit = new SizeLimit(maxInput);
    const parts = given.flatMap(({ text, images = [] }) => [text, ...images.map(({ data }) => data)]);
    for (const part of [prompt, input ?? "", ...parts]) limit.add(Buffer.byteLength(part), "The request");
    const files = given.map((file) => ({ ...file, text: checkedText(file.text, file.name, run.notice) }));
    const text = checkedText(input ?? "", "The input", run.notice);
    const attachments = input === undefined ? [] : [{ name: "stdin", text }];
    if (!served) {
      if (parameters) throw new AgentError("usage", "Parameters go with a script.");
      if (!prompt.trim() && !text.trim() && files.length === 0)
        throw new AgentError("usage", "There is no prompt and no input.");
      return { prompt: prompt.trim(), attachments: [...files, ...attachments] };
    }
    const { script } = served;
    if (script.isSkill)
      return { prompt: `${script.prompt}\n\n${prompt}`.trim(), attachments: [...files, ...attachments] };
    const values = valuesOf(script.parameters, parameters ?? {});
    if ((each || (noRunIfEmpty && files.length === 0)) && !text.trim())
      throw new AgentError("usage", `The script ${script.name} needs an input.`);
    // The input is one record, even for a script that takes many from stdin.
    const parsed = each ? parseJson(text) : undefined;
    const own = applyTemplate(
      script.prompt,
      values,
      { text, fields: isObject(parsed) ? parsed : { line: text } },
      false,
    );
    return {
      prompt: `${own.prompt}\n\n${prompt}`.trim(),
      attachments: [...files, ...(own.attachments.length > 0 ? attachments : [])],
    };
  }
}
