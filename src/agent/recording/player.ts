import { AgentError, EXIT_CODES, toAgentError } from "../../base/errors.ts";
import { SharedWork } from "../../base/shared-work.ts";
import type { MergedConfig } from "../../config/merge.ts";
import { TooLong } from "../../core/context/too-long.ts";
import { Conversation } from "../../core/conversation.ts";
import type { AgentEvent, ResultEvent } from "../../core/events.ts";
import { type Model, Repeating, type ReplyListener, UnreadableCall } from "../../core/model.ts";
import type { Plugin } from "../../core/plugin.ts";
import { type Answer, Run, type RunOptions } from "../../core/run.ts";
import type { Technique } from "../../core/techniques.ts";
import { type Approvals, type Listing, ServerFailure, type Tool, type ToolSource } from "../../core/tools.ts";
import { answer, begin } from "../answer.ts";
import { Host } from "../host.ts";
import { maskEntry } from "../stored-secrets.ts";
import type { Taps } from "../tap.ts";
import { CueSheet } from "./cue-sheet.ts";
import { describeDifference } from "./difference.ts";
import type { Answered, Failure, Opening } from "./format.ts";
import { FORMAT_VERSION, sentPart, type Toolset } from "./format.ts";
import type { RecordedRun, Recording } from "./read.ts";

/** The techniques that came after each version of the format. A run of that version asked the model nothing for them. */
const ADDED_AFTER: Technique[][] = [["brevity"], ["second-try", "intent", "values", "triage", "summaries"]];

const nothingReal = (): never => {
  throw new AgentError("internal", "A replay reaches no model and no tool.");
};

function errorOf({ code, message, tooLong, unreadable, isRepeating, fate }: Failure, { model }: Opening): AgentError {
  if (tooLong) return new TooLong(model.contextSize, tooLong.tokens);
  if (unreadable !== undefined) return new UnreadableCall(unreadable);
  if (isRepeating) return new Repeating();
  return fate ? new ServerFailure(message, fate) : new AgentError(code in EXIT_CODES ? code : "internal", message);
}

function stream({ reply, chunks = [], notices = [], usage }: Answered, listener: ReplyListener): void {
  const rest = { text: reply?.text ?? "", thinking: reply?.thinking ?? "" };
  for (const notice of notices) listener.notice(...notice);
  for (const length of chunks) {
    const kind = length > 0 ? "text" : "thinking";
    listener[kind](rest[kind].slice(0, Math.abs(length)));
    rest[kind] = rest[kind].slice(Math.abs(length));
  }
  // Masking may have changed the length.
  listener.thinking(rest.thinking);
  listener.text(rest.text);
  if (usage) listener.usage(usage);
}

/** Such a helper works on the run's own state, which it must keep up. */
const isHelper = ({ onDemand, annotations }: Tool): boolean =>
  onDemand === true && annotations.readOnlyHint === true && annotations.openWorldHint === false;

/** Those of the recorded run, and not today's. A replay stores none. */
function approvalsIn(toolsets: Toolset[]): Approvals | undefined {
  const names = new Set(
    toolsets.flatMap(({ server, approved = [] }) => approved.map((tool) => `${server.name}/${tool}`)),
  );
  const nameOf = ({ server, definition }: Listing): string => `${server.name}/${definition.name}`;
  return toolsets.some(({ approved }) => approved)
    ? { has: (listing) => names.has(nameOf(listing)), add: (listing) => void names.add(nameOf(listing)) }
    : undefined;
}

/** Plays recorded runs through a config's plugins, one at a time, in the place of the model and the tools. */
export class Player {
  /** The first one found. */
  difference?: string;
  readonly host: Host;
  readonly #openings: Opening[];
  readonly #runs: RecordedRun[];
  /** Those of the runs that have not been played yet. */
  readonly #sheets = new Map<RecordedRun["entries"], CueSheet>();
  readonly #isOlder: boolean;
  /** That of a batch's records. */
  readonly #shared = new SharedWork();
  #conversation = new Conversation();
  #cues?: CueSheet;
  #present: string[] = [];

  /** `settle` is what the command made of a run's answer. */
  constructor(
    { header, runs }: Recording,
    config: MergedConfig,
    private readonly settle = (_run: Run, answer?: Answer): Answer | undefined => answer,
  ) {
    this.#runs = runs;
    this.#isOlder = header.v < FORMAT_VERSION;
    this.#openings = runs.flatMap(({ opening }) => opening ?? []);
    const { toolsets = [] } = this.#openings[0] ?? {};
    // Calls that are not made do not belong in an audit log.
    const present = (config.plugins ?? []).filter(({ name }) => name !== "audit");
    const missing = toolsets
      .filter(({ isPlugin, server }) => isPlugin && !present.some(({ name }) => name === server.name))
      .map(
        ({ server, tools }): Plugin => ({
          name: server.name,
          tools: tools.map((tool) => ({ ...tool, run: nothingReal })),
        }),
      );
    const sources = toolsets.filter(({ isPlugin }) => !isPlugin).map((toolset) => this.#sourceOf(toolset));
    const unreal = { mcpServers: undefined, server: undefined, dir: undefined, audit: undefined, timeout: undefined };
    this.host = new Host(
      {
        ...config,
        ...unreal,
        write: undefined,
        without: [...(config.without ?? []), "undo", ...ADDED_AFTER.slice(header.v - 1).flat()],
        plugins: [...present, ...missing],
      },
      { sources, openModel: (name) => this.#modelNamed(name), approvals: approvalsIn(toolsets) },
    );
  }

  /** Runs one again, and gives its result. With `isCheck`, a difference fails it. */
  async play(recorded: RecordedRun, options: RunOptions, isCheck: boolean): Promise<ResultEvent> {
    if (!this.#isOlder || isCheck) return this.#play(recorded, options, isCheck);
    // An older release may have asked the model other things. Its run is then shown as it was.
    const events: AgentEvent[] = [];
    const played = await this.#play(recorded, { ...options, publish: (event) => events.push(event) }, false);
    const result = (this.#cues?.isAstray && recorded.end?.result) || played;
    const message =
      "An older agent made this run in another way, so its recorded answer is given. --show has every step.";
    const start = events.filter(({ type }) => type === "start");
    const asRecorded: AgentEvent[] = [...start, { type: "notice", code: "replay_differs", message }, result];
    for (const event of result === played ? events : asRecorded) options.publish(event);
    return result;
  }

  async #play({ opening, entries, end }: RecordedRun, options: RunOptions, isCheck: boolean): Promise<ResultEvent> {
    if (!end) throw new AgentError("input", "The recording has a run with no end.");
    if (!opening) {
      options.publish(end.result);
      return end.result;
    }
    const differs = (message: string): void => {
      if (this.difference !== undefined) return;
      this.difference = `The replay differs from the recording: ${message}${this.#pluginHint(opening)}`;
      if (isCheck) run.fail(new AgentError("replay_differs", this.difference));
      else run.notice("replay_differs", this.difference);
    };
    const cues = this.#sheetOf(entries);
    this.#sheets.delete(entries);
    cues.differs = differs;
    cues.neighbours = () => this.#startedBeside(opening).map(({ entries }) => this.#sheetOf(entries));
    this.#cues = cues;
    // The times are the recorded ones, so that the same run prints the same events. So is a record's usage, since any
    // record of a batch may have asked what they all share.
    const timed = (event: AgentEvent): AgentEvent =>
      event.type === "tool_result"
        ? { ...event, ms: end.callMs[event.id] ?? event.ms }
        : event.type === "result"
          ? { ...event, ms: end.result.ms, usage: { ...event.usage, ...(opening.line && end.result.usage) } }
          : event;
    const run: Run = new Run({
      ...options,
      line: opening.line,
      shared: opening.line === undefined ? undefined : this.#shared,
      publish: (event) => options.publish(timed(event)),
      ask: ({ call: _inMessage, ...question }) => cues.take("question", maskEntry(question, this.host.mask))?.answer,
    });
    run.seed = opening.seed;
    run.date = opening.date;
    for (const notice of opening.notices) run.notice(...notice);
    const result = await run.complete(async () => {
      const answered = await this.#answer(run, opening, cues).then(
        (answer) => this.settle(run, answer),
        (error) => void (run.signal.aborted || run.fail(toAgentError(error))),
      );
      if (options.signal?.aborted) return answered;
      cues.requireAllTaken();
      const now = { answer: this.host.mask(answered?.text ?? ""), error: run.failure?.code };
      const found = describeDifference({ answer: end.result.text, error: end.result.error?.code }, now);
      if (found) differs(`the result differs ${found}`);
      return answered;
    });
    return timed(result) as ResultEvent;
  }

  #sheetOf(entries: RecordedRun["entries"]): CueSheet {
    if (!this.#sheets.has(entries)) this.#sheets.set(entries, new CueSheet(entries));
    return this.#sheets.get(entries) as CueSheet;
  }

  #startedBeside({ line }: Opening): RecordedRun[] {
    if (line === undefined) return [];
    const later = this.#runs.values().filter(({ opening }) => (opening?.line ?? 0) > line);
    return later.take((this.host.config.jobs ?? 1) - 1).toArray();
  }

  async #answer(run: Run, opening: Opening, cues: CueSheet): Promise<Answer> {
    const { schema, choice, tools, systemPrompt } = opening.settings ?? {};
    const own = { schema, choice, tools, systemPrompt, model: opening.model.name };
    // What start-up has to say is in the recording.
    const ready = await this.host.ready(new Run({ publish() {}, signal: run.signal }), own);
    const runtime = { ...ready, settings: { ...ready.settings, cwd: opening.cwd } };
    this.#present = runtime.plugins.map(({ name }) => name);
    this.#conversation = new Conversation(opening.history.length > 0 ? this.#conversation.states : undefined);
    this.#conversation.messages = opening.history.filter(({ role }) => role !== "system");
    const masked = <T>(value: T): T => maskEntry(value, this.host.mask);
    function rethrow(failure?: Failure): void {
      if (!failure) return;
      const error = errorOf(failure, opening);
      if (failure.isStop) run.stop(error);
      throw error;
    }
    const taps: Taps = {
      async model(request) {
        const answered = cues.take("request", masked(sentPart(request)));
        if (!answered?.reply)
          throw new AgentError("replay_differs", "The recording has no reply left, so the replay cannot go on.");
        stream(answered, request.listener);
        rethrow(answered.failure);
        return answered.reply;
      },
      async call(tool, { server, tool: name, arguments: args }, options, next) {
        const answered = cues.take("call", masked({ server, tool: name, arguments: args }));
        if (isHelper(tool)) return next(options);
        for (const [done, total, said] of answered?.progress ?? [])
          options.progress(done, total ?? undefined, said ?? undefined);
        rethrow(answered?.failure);
        return answered?.result ?? { text: "The recording has no result of this call.", isError: true };
      },
    };
    return answer(await begin(runtime, run, this.#conversation, taps), opening.input);
  }

  #pluginHint({ plugins }: Opening): string {
    const gone = plugins.filter((name) => name !== "audit" && name !== "undo" && !this.#present.includes(name));
    return gone.length > 0 ? `\nIt was recorded with plugins that are not loaded now: ${gone.join(", ")}.` : "";
  }

  #modelNamed(name?: string): Model {
    const { model } = this.#openings.find(({ model }) => model.name === name) as Opening;
    return { ...model, reply: nothingReal };
  }

  #sourceOf({ server, tools }: Toolset): ToolSource {
    const source = {
      info: server,
      tools,
      isAsleep: false,
      call: nothingReal,
      refresh: async (): Promise<void> => {
        source.tools = this.#cues?.toolsOf(server.name) ?? source.tools;
      },
    };
    return source;
  }
}
