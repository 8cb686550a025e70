import { fchmodSync, fstatSync, ftruncateSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { version } from "../../../package.json";
import { AgentError, toAgentError } from "../../base/errors.ts";
import { isObject, type JsonObject, mapValues } from "../../base/json.ts";
import { type Mask, secretFields } from "../../base/secrets.ts";
import { jsonLine, today } from "../../base/text.ts";
import type { Input, Message } from "../../core/messages.ts";
import { Run, type RunOptions } from "../../core/run.ts";
import type { Runtime } from "../../core/run-context.ts";
import { systemReason } from "../../system/files.ts";
import { hideSecretArguments } from "../servers.ts";
import type { RunSettings } from "../settings.ts";
import { StoredSecrets } from "../stored-secrets.ts";
import type { Printed, Tap, Taps } from "../tap.ts";
import type { Answered, Header, Toolset } from "./format.ts";
import { FORMAT_VERSION, recordedPart } from "./format.ts";
import { HEADER_START } from "./read.ts";
import { recordReply, recordResult, Track } from "./track.ts";

/** Opens the file for its owner alone. It replaces a recording, and nothing else. */
function create(path: string): number {
  const isPipe = statSync(path, { throwIfNoEntry: false })?.isFile() === false;
  const file = openSync(path, isPipe ? "a" : "a+", 0o600);
  if (!fstatSync(file).isFile()) return file;
  const start = Buffer.alloc(HEADER_START.length);
  if (!HEADER_START.startsWith(start.toString("utf8", 0, readSync(file, start, 0, start.length, 0))))
    throw new AgentError(
      "usage",
      `${path} is there, and is no recording. Give --record another file, or remove this one.`,
    );
  fchmodSync(file, 0o600);
  ftruncateSync(file);
  return file;
}

function toolsetsOf({ toolbox, plugins, approvals }: Runtime): Toolset[] {
  const servers = toolbox.sources.map(({ info, tools }) => ({
    server: hideSecretArguments(info),
    tools,
    approved:
      approvals && tools.flatMap((definition) => (approvals.has({ server: info, definition }) ? definition.name : [])),
  }));
  const local = plugins.flatMap(({ name, tools = [] }) =>
    tools.some(({ onDemand }) => !onDemand) ? { server: { name }, isPlugin: true, tools } : [],
  );
  return [...servers, ...local];
}

/** `--record`: each line is written as it happens, so a kill loses at most the last. */
export class Recorder implements Tap {
  readonly #file: number;
  readonly #tracks = new WeakMap<Run, Track>();
  #runs = 0;
  #failure?: AgentError;

  constructor(
    private readonly path: string,
    private readonly mask: Mask,
    settings: Pick<Header, "flags" | "files">,
  ) {
    this.#file = this.#attempt(() => create(path));
    const { flags, files } = mapValues(settings, recordedPart);
    this.#write({ type: "recording", v: FORMAT_VERSION, agent: version, time: new Date().toISOString(), flags, files });
  }

  newRun({ publish, ask, ...options }: RunOptions, record: JsonObject = {}): Run {
    const secrets = new StoredSecrets(this.mask).add(secretFields(record));
    const number = ++this.#runs;
    const callMs: Record<string, number> = {};
    const track = new Track(({ type, ...entry }) => {
      try {
        this.#write({ type, run: number, ...entry }, secrets);
      } catch (error) {
        run.stop(toAgentError(error));
      }
    });
    const run: Run = new Run({
      ...options,
      publish(event) {
        if (event.type === "tool_result") callMs[event.id] = event.ms;
        if (event.type === "result") track.write({ type: "end", result: event, callMs, line: options.line });
        publish(event);
      },
      ask(question, signal) {
        const answered: Omit<Answered, "n"> = { type: "answer" };
        return track.exchange(
          run,
          {
            type: "question",
            question: { ...question, call: undefined },
            isNested: track.busy.length > 0 || undefined,
          },
          answered,
          async () => {
            answered.answer = await ask?.(question, signal);
            return answered.answer;
          },
        );
      },
    });
    this.#tracks.set(run, track);
    return run;
  }

  open(run: Run, runtime: Runtime, input: Input, history: Message[], settings?: RunSettings): Taps {
    const track = this.#tracks.get(run) as Track;
    const { reply: _reply, preload: _preload, ...model } = runtime.model;
    const attachments = input.attachments.map((attachment) => ({ ...attachment, name: this.mask(attachment.name) }));
    track.write({
      type: "input",
      input: { ...input, attachments },
      history,
      line: run.options.line,
      settings: settings && recordedPart(settings),
      model,
      toolsets: toolsetsOf(runtime),
      plugins: runtime.plugins.map(({ name }) => name),
      notices: run.earlyNotices,
      cwd: runtime.settings.cwd,
      date: today(),
      seed: run.seed,
    });
    const written = new Set(runtime.toolbox.sources.map(({ tools }) => tools));
    function noteNewTools(): void {
      for (const { info, tools } of runtime.toolbox.sources) {
        if (!written.has(tools)) track.write({ type: "tools", server: info.name, tools });
        written.add(tools);
      }
    }
    return {
      model(request, next) {
        noteNewTools();
        return recordReply(track, run, request, next);
      },
      call: (_tool, call, options, next) => recordResult(track, run, call, options, next),
    };
  }

  printed({ line, input, row, text }: Printed): void {
    const secrets = new StoredSecrets(this.mask).add(isObject(input) ? secretFields(input) : []);
    // A cell keeps the spaces that its field has lost.
    secrets.add(row?.cells.filter((cell) => secretFields(input as JsonObject).includes(cell.trim())) ?? []);
    this.#write({ type: "printed", run: 1, line, input: this.mask(input), row, text }, secrets);
  }

  #write(entry: object, secrets = new StoredSecrets(this.mask)): void {
    if (this.#failure) throw this.#failure;
    this.#attempt(() => writeFileSync(this.#file, jsonLine(secrets.masked(entry))));
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      this.#failure =
        error instanceof AgentError
          ? error
          : new AgentError("input", `Cannot write ${this.path}: ${systemReason(error)}.`);
      throw this.#failure;
    }
  }
}
