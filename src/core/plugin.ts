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
  /** What the plugin's `state()` made for this conversation. */
  state: State;
  /** The id of this run. */
  readonly runId: string;
  /** Under `--each`, the number of the record, from 1. */
  readonly line?: number;
  /** The number of the model's turn. */
  readonly step: number;
  /** Fires when the run stops. */
  readonly signal: AbortSignal;
  /** The working folder. In a replay it is the recorded one. */
  readonly cwd: string;
  /** Today, as 2026-01-31. In a replay it is the recorded day. */
  readonly date: string;
  /** The model's `name`, and its number of `parameters` if its server tells that. */
  readonly model: { name: string; parameters?: number };
  /** The value of `--tool-mode`. `auto` turns into `guided` once the run is guided. */
  readonly toolMode: "auto" | "native" | "prompt" | "guided";
  /**
   * In guided steps, what the model has said that the prompt needs: a "change", only a "look" at data, or "general"
   * knowledge.
   */
  readonly need?: Need;
  /** Every tool that the run may use. */
  readonly tools: Tool[];
  /** How each server was started. */
  readonly servers: ServerInfo[];
  /** The profiles that apply, by the name of their server. */
  readonly profiles: ReadonlyMap<string, ServerProfile[]>;
  /** The records of this run's calls that have ended. */
  readonly calls: readonly Readonly<CallRecord>[];
  /** The messages that the model last saw, after every `beforeModel`. */
  readonly sent: readonly Message[];
  /** An estimate of the tokens that the context can still take, beside the answer. */
  readonly tokensLeft: number;
  /** Estimates the tokens of a text. */
  countTokens(text: string): number;
  /** Gives the place at which to cut a text so that it fits, at a paragraph, line or sentence if it can. */
  endOfPiece(text: string, maxTokens: number, start?: number): number;
  /** Gives a copy with secrets masked. */
  mask<T>(value: T): T;
  /** Asks the person `{ message, choices? }`, and gives undefined when nobody is there. */
  ask(question: Question): Promise<string | undefined>;
  /** Tells the user something, on stderr or as an event. */
  notice(message: string, code?: string): void;
  /** Shows how far a long piece of work has come. */
  progress(message: string, done: number, total?: number): void;
  /** Publishes an event of the type `plugin`, with secrets masked. */
  emit(name: string, data?: unknown): void;
  /** Ends the run with exit code 5. */
  stop(message: string): void;
  /** Lets the run go on, but ends it with the exit code of that error. */
  fail(message: string, code?: ErrorCode): void;
  /** Does the same as `fail`, and the model must then answer without tools. */
  wrapUp(message: string, code?: ErrorCode): void;
  /** Turns the run to guided steps. From `onAnswer`, that sends the answer back. */
  guide(): void;
  /**
   * Asks the model `{ prompt, messages?, schema?, choices?, maxTokens? }` outside the conversation. It gives the text,
   * the data, or `{ choice, confidence }`, and nothing in a dry run. Of the hooks, only `wrapModel` sees it.
   */
  generate<Data = unknown>(request: GenerateRequest & { schema: JsonObject }): Promise<Data>;
  generate(request: GenerateRequest & { choices: string[] }): Promise<Choice>;
  generate(request: GenerateRequest): Promise<string>;
  /**
   * Has the model read a part of the input. Unlike `generate` it passes every hook, so what a plugin hides stays
   * hidden.
   */
  complete(request: CompletionRequest): Promise<Completion>;
  /**
   * Asks the model, once a run, what the prompt needs of its input: an "overview", a "fact", a "figure", "every" item
   * or a "rewrite".
   */
  scopeOf(prompt: string, attachments?: Attachment[]): Promise<Scope | undefined>;
  /** Searches, folds or queries a long text, and gives nothing if none of those would serve. */
  read(input: LongInput, way?: Way): Promise<(Excerpt & { way: string }) | undefined>;
  /**
   * Gives the attachments that `-f` would make of a file, which may then be cited as sources. For a `Blob` of plain
   * text it gives nothing, so pass that as a string.
   */
  convert(file: Blob | string, name: string): Promise<Attachment[] | undefined>;
  /**
   * Gives the text that `look` returns, such as that of a file. A recording keeps it, and a replay takes it from
   * there.
   */
  recorded(name: string, look: () => string | Promise<string>): Promise<string>;
  /** Gives what `make` returns, made once for a run or a whole batch. `dispose` gets it at the end. */
  once<T>(make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T>;
  /** Tells whether a call would need no question and start no lazy server. In a dry run it says no. */
  runsAtOnce(tool: Tool): boolean;
  /**
   * Makes a call through every hook and rule. Only plugins hear of a `quiet` call, an `optional` one is denied where
   * it would need a person, and the result of a `whole` one is not shortened.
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
  /** Names the plugin in messages and in the audit log. */
  name: string;
  /** Plugins run in the order of their list, within the ranks `pre`, none, `post` and `last`. */
  order?: "pre" | "post" | "last";
  /** Tools that need no server, each as `{ name, description, inputSchema, annotations?, run(arguments, ctx) }`. */
  tools?: LocalTool<State>[];
  /** Profiles that teach `agent` about servers. */
  profiles?: PluginProfile[];
  /** More ways to read a long input. */
  readers?: Reader<State>[];
  /** More kinds of file. */
  converters?: Converter[];
  /** More commands, for the shell and the chat. */
  commands?: Command[];
  /** Runs once a process. Its `ctx.resolve(path)` starts from the config's folder. */
  setup?(ctx: SetupContext): Maybe<void>;
  /** Runs once, when the process ends. */
  teardown?(): Maybe<void>;
  /** Runs once a conversation, and gives `ctx.state`. */
  state?(): State | Promise<State>;
  /** Runs once a run, and may replace the `prompt` or the `attachments`. */
  onInput?(input: Input, ctx: Context<State>): Maybe<Partial<Input>>;
  /**
   * Runs after `onInput`, for texts that are only to be read. It may shorten the `attachments`, add `advice` to the
   * prompt, and give a `checkReply`.
   */
  beforeRead?(input: Input, ctx: Context<State>): Maybe<Preparation>;
  /**
   * May replace the `messages` and `tools` of one request, or list tools in `mustCall`. A request with `isAside` is a
   * short question of the host's own.
   */
  beforeModel?(request: Request, ctx: Context<State>): Maybe<Partial<Request> & Narrowing>;
  /**
   * Stands around each request to the model, which `next(request)` sends. With this hook, the answer does not stream.
   */
  wrapModel?(request: ModelRequest, next: Send, ctx: Context<State>): ModelReply | Promise<ModelReply>;
  /**
   * May replace a reply's `text` or `calls`, or send it back with `{ retry }`. With this hook, the answer does not
   * stream.
   */
  afterModel?(reply: Reply, ctx: Context<State>): Maybe<Partial<Reply> | { retry: string }>;
  /** In guided steps, may give `{ tool, arguments }` in the model's place, or "done" if no call is needed. */
  writeCall?(draft: CallDraft, ctx: Context<State>): Maybe<Pick<CallDraft, "tool" | "arguments"> | "done">;
  /**
   * Runs before the arguments are validated. It may give new `{ arguments }`, `{ deny }`, a `{ result }` in the tool's
   * place, or a `{ preview }` for the person who approves.
   */
  beforeToolCall?(
    call: ToolCall,
    ctx: Context<State>,
  ): Maybe<{ arguments: JsonObject } | Pick<ToolCall, "preview" | "lines"> | Denial | Hold>;
  /**
   * Sees the final arguments, and may give "allow", "ask" or `{ deny }`. Among plugins a denial wins, and then "ask".
   * `{ ask: reason }` needs a person even under `--yes`. With `unlessAllowedByName` it yields to "allow-by-name",
   * which a rule for exactly that tool gives.
   */
  approveToolCall?(
    call: Readonly<ToolCall>,
    ctx: Context<State>,
  ): Maybe<"allow" | "allow-by-name" | "ask" | Concern | Denial>;
  /**
   * Tells `agent tools` what this plugin says to a tool's calls: "allow", "ask", "deny", or "check" if it judges each
   * one.
   */
  predictApproval?(tool: Tool): Verdict | undefined;
  /**
   * Asks a person about a call, and gives "allow" or `{ deny }`. The first plugin with an answer decides.
   * "allow-forever" lasts if the call has `canLast`.
   */
  confirmToolCall?(call: Readonly<ToolCall>, ctx: Context<State>): Maybe<"allow" | "allow-forever" | Denial>;
  /** May still give `{ deny }` or `{ result }` for a call that has waited for a person. */
  afterApproval?(call: Readonly<ToolCall>, ctx: Context<State>): Maybe<Denial | Hold>;
  /** Stands around an approved call, which `next()` sends to its tool. A replay does not run it. */
  wrapToolCall?(
    call: Readonly<ToolCall>,
    next: () => Promise<ToolResult>,
    ctx: Context<State>,
  ): string | ToolResult | Promise<string | ToolResult>;
  /** May replace a result's `text`, `images` or `isError`, before the result is shortened. */
  afterToolCall?(result: ToolResult, call: ToolCall, ctx: Context<State>): Maybe<Partial<ToolResult>>;
  /** May give the `effect`, `targets`, `verb`, `rows` and `isError` of a call, for its record. */
  describeCall?(call: Readonly<ToolCall>, text: string): CallDescription | undefined;
  /** Hears how each call ended, also a denied one. A text that it returns is added for the model. */
  onCallEnd?(outcome: CallOutcome, call: ToolCall, ctx: Context<State>): Maybe<string>;
  /** May send an answer back to the model with `{ retry }`, or demand a call with `mustCall`. */
  onAnswer?(draft: Draft, ctx: Context<State>): Maybe<Retry>;
  /** May give the sources of the answer. The first plugin with a list decides. */
  findSources?(citing: Citing, ctx: Context<State>): Maybe<Source[]>;
  /** Hears each event that `--json` would print. */
  onEvent?(event: AgentEvent, ctx: Context<State>): Maybe<unknown>;
}

/**
 * Types a plugin, with `ctx.state` inferred from `state()`.
 * @example definePlugin({ name: "count", state: () => ({ calls: 0 }), beforeToolCall(_call, ctx) { ctx.state.calls++; } })
 */
export const definePlugin = <State = undefined>(plugin: Plugin<State>): Plugin<State> => plugin;
