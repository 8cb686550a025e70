import { pulled } from "../base/channel.ts";
import { AgentError } from "../base/errors.ts";
import { checkConfig } from "../config/check.ts";
import { anchorConfig } from "../config/paths.ts";
import type { WrittenConfig } from "../config/schema.ts";
import type { AgentEvent, ResultEvent } from "../core/events.ts";
import type { Attachment } from "../core/messages.ts";
import type { Ask } from "../core/question.ts";
import { Run, type RunOptions } from "../core/run.ts";
import { recordsFrom } from "../input/records.ts";
import type { OutFile } from "./batch/out-file.ts";
import { runBatch } from "./batch/run-batch.ts";
import { Host, type HostOptions } from "./host.ts";
import { Dialogue } from "./sessions/dialogue.ts";
import { SessionFile } from "./sessions/store.ts";
import type { RunSettings } from "./settings.ts";

export interface RunRequest extends RunSettings {
  prompt: string;
  attachments?: Attachment[];
  signal?: AbortSignal;
  /** Without it, a call that needs a person is denied. */
  ask?: Ask;
  /** The stored conversation that the run goes on from, and is added to. */
  session?: string;
}

export interface BatchRequest extends Omit<RunRequest, "session"> {
  /** Texts, or objects whose fields the prompt may take as `{{name}}`. */
  records: Iterable<unknown> | AsyncIterable<unknown>;
  /** Records at a time. */
  jobs?: number;
  /** A file that keeps the results, as `--out` does. A record that it holds as done is not run again. */
  out?: string;
}

export interface Agent {
  /** Never throws: the last event is always a `result`. Leaving the loop early cancels the run. */
  run(request: RunRequest): AsyncIterable<AgentEvent>;
  /** Never throws: gives each record's `result` in order, and one with no `line` if the batch had to stop. */
  batch(request: BatchRequest): AsyncIterable<ResultEvent>;
  /** Stops the servers and tears the plugins down. */
  close(): Promise<void>;
}

/** @internal */
export function agentOn(given: WrittenConfig, options?: HostOptions): Agent {
  const config = checkConfig(given, "createAgent");
  const closed = new AbortController();
  let host: Promise<Host> | undefined;

  async function prepare({ model, schema, choice, tools, systemPrompt }: RunSettings): Promise<[Host, RunSettings?]> {
    host ??= anchorConfig(config, { source: "createAgent", folder: process.cwd() }).then(
      (anchored) => new Host(anchored, options),
    );
    const own = { model, schema, choice, tools, systemPrompt };
    if (Object.values(own).every((value) => value === undefined)) return [await host];
    return [await host, await anchorConfig(checkConfig(own, "The run"), { source: "The run", folder: process.cwd() })];
  }

  const newRun = ({ signal, ask }: RunRequest, left: AbortSignal, own: Pick<RunOptions, "publish" | "timeout">): Run =>
    new Run({
      ...own,
      signal: AbortSignal.any([closed.signal, left, ...(signal ? [signal] : [])]),
      ask: config.noAsk ? undefined : ask,
    });

  const run: Agent["run"] = (request) =>
    pulled((publish, left) => {
      const { prompt, attachments = [], session } = request;
      const run = newRun(request, left, { publish, timeout: config.timeout });
      return run.complete(async () => {
        run.signal.throwIfAborted();
        if (!prompt?.trim() && attachments.length === 0) throw new AgentError("usage", "The prompt is empty.");
        const [host, settings] = await prepare(request);
        if (session === undefined) return host.answer(run, { prompt, attachments }, { settings });
        return new Dialogue(host, new SessionFile(session)).answer(run, { prompt, attachments }, settings);
      });
    });

  const batch: Agent["batch"] = (request) =>
    pulled((push, left) => {
      const { prompt = "", attachments = [], jobs = config.jobs, out } = request;
      const whole = newRun(request, left, {
        publish: (event) => event.type === "result" && event.error && push(event),
      });
      return whole.complete(async () => {
        whole.signal.throwIfAborted();
        checkConfig({ jobs }, "The batch");
        const [host, settings] = await prepare(request);
        await host.ready(whole, settings);
        const shared = { host, prompt, attachments, settings, jobs, out, signal: whole.signal, ask: whole.options.ask };
        await runBatch(
          { ...shared, kind: "jsonl", publisherFor: () => () => {} },
          recordsFrom(request.records),
          (outcome, file) => push("result" in outcome ? outcome.result : (file as OutFile).resultOf(outcome.earlier)),
        );
      });
    });

  async function close(): Promise<void> {
    closed.abort(new AgentError("interrupted", "The agent was closed."));
    await (await host?.catch(() => undefined))?.close();
  }

  return { run, batch, close };
}
