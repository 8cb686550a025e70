import type { ErrorCode } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { ServerProfile } from "./apply-profiles.ts";
import type { CallDescription, CallRecord } from "./call/record.ts";
import type { Command } from "./command.ts";
import type { Converter } from "./converter.ts";
import type { AgentEvent, CallStatus, Source } from "./events.ts";
import type { Attachment, Input, Message } from "./messages.ts";
import type { ModelReply, ModelRequest, Send } from "./model.ts";
import type { PluginProfile } from "./profile.ts";
import type { Question } from "./question.ts";
import type { Excerpt, LongInput, Preparation, Reader, Scope, Way } from "./reader.ts";
import type { ServerInfo, Tool, ToolCall, ToolDefinition, ToolResult } from "./tools.ts";

// biome-ignore lint/suspicious/noConfusingVoidType: a hook may end without a return statement
type Maybe<T> = T | void | Promise<T | void>;

/** What a job with tools takes: a change, only reads, or no tool at all. */
export type Need = "change" | "look" | "general";

export interface GenerateRequest {
  prompt: string;
  /** Earlier turns, such as examples. They must show the form of a `schema`, which is then not spelled out. */
  messages?: Message[];
  /** A JSON Schema that the reply must pass. */
  schema?: JsonObject;
  /** The reply is one of these. */
  choices?: string[];
  maxTokens?: number;
}

export interface Choice {
  choice: string;
  /** The model's probability of it among the choices, from 0 to 1, where its server tells. */
  confidence?: number;
}

export interface CompletionRequest {
  prompt: string;
  attachments?: Attachment[];
  /** Earlier turns, such as examples. */
  messages?: Message[];
  /** A JSON Schema that the server holds the reply to. The reply is not checked. */
  format?: JsonObject;
  maxTokens?: number;
}

export type Completion = Pick<ModelReply, "text" | "isCut">;

export interface Context<State = unknown> {
  state: State;
  readonly runId: string;
  /** Under `--each`, the number of the record, from 1. */
  readonly line?: number;
  readonly step: number;
  readonly signal: AbortSignal;
  /** The working folder. In a replay it is the recorded one. */
  readonly cwd: string;
  /** Today, as 2026-01-31. In a replay it is the recorded day. */
  readonly date: string;
  /** `parameters` is the number of its weights, where its server tells. */
  readonly model: { name: string; parameters?: number };
  /** `auto` becomes `guided` when the run takes that turn. */
  readonly toolMode: "auto" | "native" | "prompt" | "guided";
  /** In guided steps, what the model has said that the prompt needs, once it has. It approves nothing. */
  readonly need?: Need;
  /** Every tool that the run may use. */
  readonly tools: Tool[];
  readonly servers: ServerInfo[];
  /** The profiles that apply, by the name of their server. A later one wins. */
  readonly profiles: ReadonlyMap<string, ServerProfile[]>;
  /** The calls of this run that have ended, in order. In `onCallEnd`, the last is the one that it hears of. */
  readonly calls: readonly Readonly<CallRecord>[];
  /** The messages of the latest step, as they were after every `beforeModel`. */
  readonly sent: readonly Message[];
  /** What the context can still take, after keeping room for the answer. */
  readonly tokensLeft: number;
  countTokens(text: string): number;
  /** Where a piece of the text ends that has at most so many tokens, at a paragraph, line or sentence if there is one. */
  endOfPiece(text: string, maxTokens: number, start?: number): number;
  /** A copy with secrets masked: by key name, by token shape, and every value of a server's `env` and headers. */
  mask<T>(value: T): T;
  /** Gives undefined when nobody is there to ask. */
  ask(question: Question): Promise<string | undefined>;
  notice(message: string, code?: string): void;
  /** Shows how far a long piece of work has come. */
  progress(message: string, done: number, total?: number): void;
  /** Publishes an event of the type `plugin`, with secrets masked. The plugin does not hear its own. */
  emit(name: string, data?: unknown): void;
  /** Ends the run with exit code 5. */
  stop(message: string): void;
  /** Gives the run the exit code of `code`, and lets it go on. Default `stopped`. */
  fail(message: string, code?: ErrorCode): void;
  /** As `fail`, and the model must then answer without tools. */
  wrapUp(message: string, code?: ErrorCode): void;
  /** The run goes on in guided steps. From `onAnswer`, that sends the answer back. */
  guide(): void;
  /** Asks the run's model, outside the conversation. Gives the text, or with a schema the data. */
  generate<Data = unknown>(request: GenerateRequest & { schema: JsonObject }): Promise<Data>;
  generate(request: GenerateRequest & { choices: string[] }): Promise<Choice>;
  generate(request: GenerateRequest): Promise<string>;
  /**
   * Has the model read a part of the input, outside the conversation. Unlike `generate`, it has the system prompt and
   * passes every hook, so what a plugin keeps from the model stays hidden.
   */
  complete(request: CompletionRequest): Promise<Completion>;
  /**
   * What the prompt needs of its input. The model is asked once a run. Gives nothing if that is not known.
   * With `attachments` from which a reader can compute, the answer may be "figure".
   */
  scopeOf(prompt: string, attachments?: Attachment[]): Promise<Scope | undefined>;
  /** Searches, folds or queries a long text, as `way` says or its form suggests. Gives nothing if no way would serve. */
  read(input: LongInput, way?: Way): Promise<(Excerpt & { way: string }) | undefined>;
  /**
   * A file as `-f` would give it, whose passages may then be cited as sources. For bytes that are plain text or of no known
   * kind it gives nothing: decode those, and pass the text.
   */
  convert(file: Blob | string, name: string): Promise<Attachment[] | undefined>;
  /** What `look` gives, such as the content of a file. A recording keeps that, and a replay takes it from there. */
  recorded(name: string, look: () => string | Promise<string>): Promise<string>;
  /** What `make` gives, made once for this plugin in a run, or for all the records of a batch. `dispose` gets it at their end. */
  once<T>(make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T>;
  /** Whether a call of the tool would run at once: with no question, no start of a server that is set to be `lazy`, and not in a dry run. */
  runsAtOnce(tool: Tool): boolean;
  /**
   * Calls a tool through every gate. A `quiet` call is heard by plugins, but is not in the output or the result. An
   * `optional` one is denied where it would need a person. The result of a `whole` one is not cut to fit the context.
   */
  callTool(
    name: string,
    args?: JsonObject,
    options?: { quiet?: boolean; optional?: boolean; whole?: boolean },
  ): Promise<ToolResult & { status: CallStatus }>;
}

export interface SetupContext {
  /** Makes a path absolute, from the folder of the config that names the plugin. It knows `~`. */
  resolve(path: string): string;
}

export interface LocalTool<State = unknown> extends ToolDefinition {
  /** The folders that its relative paths start from, if that is not the working one. */
  folders?: string[];
  // biome-ignore lint/suspicious/noExplicitAny: the arguments have passed `inputSchema`, which types cannot see
  run(args: any, ctx: Context<State>): Maybe<string | ToolResult>;
}

export interface Request {
  messages: Message[];
  tools: Tool[];
  /** It is no step of the conversation: the host asks a short question about the prompt, or only measures it. */
  isAside?: boolean;
}

/** Narrows one step. The other tools stay in the prompt, so the server's cache holds. */
export interface Narrowing {
  /** The model must call one of these. */
  mustCall?: Tool[];
  /** In guided steps, the model calls one of these or answers. */
  mayCall?: Tool[];
  /** In guided steps, one fact is sought: the run goes on for as long as the results do not hold it, and no longer. */
  seeksFact?: boolean;
  /** In guided steps, the messages hold what was read for the prompt, so a question may need no call. */
  hasRead?: boolean;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
}

/** A reply that is about to become the answer. */
export interface Draft {
  text: string;
  /** False when no step is left, so that sending it back does nothing. */
  canRetry: boolean;
}

/** What the model is told, and the tools of which it must then call one. Any one key is enough. */
export interface Retry {
  retry?: string;
  mustCall?: Tool[];
}

/** How a call ended. */
export interface CallOutcome {
  status: CallStatus;
  /** Before any `afterToolCall`. Empty for a denied call. */
  rawText: string;
  /** Whether it passed every gate and went to its tool. */
  wasMade: boolean;
}

/** In guided steps, a call of which the model has chosen the tool, and perhaps some arguments. */
export interface CallDraft {
  tool: Tool;
  arguments: JsonObject;
  /** Whether those are all that the tool needs. */
  isComplete: boolean;
  /** The prompt without its material, the model's paraphrase of it, and what the model means to do with this call. */
  task: string;
  paraphrase?: string;
  purpose: string;
  /** The step's request, after every `beforeModel`. */
  request: Request;
  /** Asks the model something more within this step. */
  ask(messages: Message[], format?: JsonObject, maxTokens?: number): Promise<Completion>;
}

/** An answer, and the texts that it may rest on. */
export interface Citing {
  prompt: string;
  answer: string;
  /** The input, and the files and results that were read. */
  documents: Attachment[];
  /** The texts of the latest requests, as they left. Only what is in them can have been a source. */
  sent: string[];
}

/** With "check", the plugin judges each call by itself, and puts no question of its own to a person. */
export type Verdict = "allow" | "ask" | "deny" | "check";
export type Denial = { deny: string };
/** A person must judge this very call, for this reason. Neither `--yes` nor an earlier "always" covers it. */
export type Concern = { ask: string; unlessAllowedByName?: boolean };
/** A result in place of the tool's. `held` says why, in the call's record. */
export type Hold = { result: ToolResult; held?: string };

export interface Plugin<State = unknown> {
  name: string;
  /** Without it, the plugin runs between `pre` and `post`, in list order. */
  order?: "pre" | "post" | "last";
  /** Their server is the plugin's name. */
  tools?: LocalTool<State>[];
  /** What it knows of servers. */
  profiles?: PluginProfile[];
  /** More ways to read long input. */
  readers?: Reader<State>[];
  /** More kinds of file. */
  converters?: Converter[];
  commands?: Command[];
  /** Once a process, as is `teardown`. */
  setup?(ctx: SetupContext): Maybe<void>;
  teardown?(): Maybe<void>;
  /** Once a conversation. It is `ctx.state`. */
  state?(): State | Promise<State>;
  onInput?(input: Input, ctx: Context<State>): Maybe<Partial<Input>>;
  /** For texts that are only to be read: the input after every `onInput`, and what `ctx.convert` gives for a question. */
  beforeRead?(input: Input, ctx: Context<State>): Maybe<Preparation>;
  /** The patch holds for this request only. */
  beforeModel?(request: Request, ctx: Context<State>): Maybe<Partial<Request> & Narrowing>;
  /** Middleware around each request to the model, those of `ctx.generate` included. */
  wrapModel?(request: ModelRequest, next: Send, ctx: Context<State>): ModelReply | Promise<ModelReply>;
  afterModel?(reply: Reply, ctx: Context<State>): Maybe<Partial<Reply> | { retry: string }>;
  /** Writes the call in the model's place. The first plugin with an answer decides. "done" means that none is needed. */
  writeCall?(draft: CallDraft, ctx: Context<State>): Maybe<Pick<CallDraft, "tool" | "arguments"> | "done">;
  beforeToolCall?(
    call: ToolCall,
    ctx: Context<State>,
  ): Maybe<{ arguments: JsonObject } | Pick<ToolCall, "preview" | "lines"> | Denial | Hold>;
  /** Among all plugins a denial wins, then "ask", then "allow". "allow-by-name" is that of a rule for this tool alone. */
  approveToolCall?(
    call: Readonly<ToolCall>,
    ctx: Context<State>,
  ): Maybe<"allow" | "allow-by-name" | "ask" | Concern | Denial>;
  /** What the two approval hooks say of any call of a tool. With it, `agent tools` can tell that ahead. */
  predictApproval?(tool: Tool): Verdict | undefined;
  /** Puts a call that needs a person to one. The first plugin with an answer decides. "allow-forever" lasts if the call has `canLast`. */
  confirmToolCall?(call: Readonly<ToolCall>, ctx: Context<State>): Maybe<"allow" | "allow-forever" | Denial>;
  /** A last look at a call that has waited for its approval, since the world may have changed meanwhile. */
  afterApproval?(call: Readonly<ToolCall>, ctx: Context<State>): Maybe<Denial | Hold>;
  /** Middleware around a call that has passed every gate. `next` sends it to its tool. A replay does not run it. */
  wrapToolCall?(
    call: Readonly<ToolCall>,
    next: () => Promise<ToolResult>,
    ctx: Context<State>,
  ): string | ToolResult | Promise<string | ToolResult>;
  afterToolCall?(result: ToolResult, call: ToolCall, ctx: Context<State>): Maybe<Partial<ToolResult>>;
  /** Says what a call has done, for its record and for `result.changes`. `text` is its result before any hook. */
  describeCall?(call: Readonly<ToolCall>, text: string): CallDescription | undefined;
  /** Hears how each call ended, denied and unknown ones too. A text that it returns is added for the model. */
  onCallEnd?(outcome: CallOutcome, call: ToolCall, ctx: Context<State>): Maybe<string>;
  /** May send back an answer that it finds unfinished. */
  onAnswer?(draft: Draft, ctx: Context<State>): Maybe<Retry>;
  /** Says where the answer stands. The first plugin with a list decides, and an empty one means nowhere. */
  findSources?(citing: Citing, ctx: Context<State>): Maybe<Source[]>;
  onEvent?(event: AgentEvent, ctx: Context<State>): Maybe<unknown>;
}

/**
 * Types a plugin, with `ctx.state` inferred from `state()`.
 * @example definePlugin({ name: "count", state: () => ({ calls: 0 }), beforeToolCall(_call, ctx) { ctx.state.calls++; } })
 */
export const definePlugin = <State = undefined>(plugin: Plugin<State>): Plugin<State> => plugin;
