import { checkConfig } from "../config/check.ts";
import { anchorConfig } from "../config/paths.ts";
import type { Config } from "../config/schema.ts";
import { AgentError } from "../core/errors.ts";
import type { AgentEvent } from "../core/events.ts";
import type { Attachment } from "../core/messages.ts";
import type { Ask } from "../core/plugin.ts";
import { Run } from "../core/run.ts";
import { Host, type HostOptions } from "./host.ts";

export interface RunRequest {
  prompt: string;
  attachments?: Attachment[];
  signal?: AbortSignal;
  /** Without it, a call that needs a person is denied. */
  ask?: Ask;
}

export interface Agent {
  /** Never throws: the last event is always a `result`. Leaving the loop early cancels the run. */
  run(request: RunRequest): AsyncIterable<AgentEvent>;
  /** Stops the servers and tears the plugins down. */
  close(): Promise<void>;
}

/**
 * An agent for a program. It reads no config file, and its servers start with the first run.
 * @example
 * const agent = createAgent({ model: "qwen3:8b", dir: ["."] });
 * for await (const event of agent.run({ prompt: "What is in notes.txt?" })) console.log(event);
 * await agent.close();
 */
export const createAgent = (config: Config): Agent => agentOn(config);

/** @internal */
export function agentOn(given: Config, options?: HostOptions): Agent {
  const config = checkConfig(given, "createAgent");
  const closed = new AbortController();
  let host: Promise<Host> | undefined;

  async function* run({ prompt, attachments = [], signal, ask }: RunRequest): AsyncGenerator<AgentEvent> {
    const left = new AbortController();
    const events = new ReadableStream<AgentEvent>({
      start(stream) {
        const run = new Run({
          publish(event) {
            if (left.signal.aborted) return;
            stream.enqueue(event);
            if (event.type === "result") stream.close();
          },
          signal: AbortSignal.any([closed.signal, left.signal, ...(signal ? [signal] : [])]),
          ask: config.noAsk ? undefined : ask,
          timeout: config.timeout,
        });
        void run.complete(async () => {
          run.signal.throwIfAborted();
          if (!prompt?.trim() && attachments.length === 0) throw new AgentError("usage", "The prompt is empty.");
          host ??= anchorConfig(config, process.cwd()).then((anchored) => new Host(anchored, options));
          await (await host).answer(run, { prompt, attachments });
        });
      },
      cancel: () => left.abort(),
    });
    yield* events;
  }

  async function close(): Promise<void> {
    closed.abort(new AgentError("interrupted", "The agent was closed."));
    await (await host?.catch(() => undefined))?.close();
  }

  return { run, close };
}
