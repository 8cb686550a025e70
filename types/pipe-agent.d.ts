// Generated. In a project, `agent init` renews it.
declare namespace NodeJS {
  interface ProcessEnv extends Record<string, string | undefined> {}
  interface Process { env: ProcessEnv }
}
declare var process: NodeJS.Process;
declare module "pipe-agent/internal/src/index" {
import type { Agent } from "pipe-agent/internal/src/agent/create";
import type { WrittenConfig } from "pipe-agent/internal/src/config/schema";
export { replaceFile } from "pipe-agent/internal/plugins/lib/disk/replace-file";
export { statementsOf } from "pipe-agent/internal/plugins/lib/sql/calls";
export type { Agent, BatchRequest, RunRequest } from "pipe-agent/internal/src/agent/create";
export type { RunSettings } from "pipe-agent/internal/src/agent/settings";
export type { ServerConfig, WrittenConfig as Config } from "pipe-agent/internal/src/config/schema";
export { breathe, sleep } from "pipe-agent/internal/src/base/abort";
export { firstBlock } from "pipe-agent/internal/src/base/code-block";
export { changedLines, diffOf, linesOf, plainText, replaced, withBytesOf } from "pipe-agent/internal/src/base/difference";
export { AgentError, type ErrorCode, messageOf } from "pipe-agent/internal/src/base/errors";
export { checkOptions } from "pipe-agent/internal/src/base/fields";
export { isObject, type JsonObject, parseJson, readJson, scalarsIn } from "pipe-agent/internal/src/base/json";
export { folded, type Ranked, rank } from "pipe-agent/internal/src/base/rank";
export { createMask } from "pipe-agent/internal/src/base/secrets";
export { counted, firstOf, jsonLine, looseName, oneLine, onlyLookalike, progressText, shorten, summarizeArguments, tellingDates, timesIn, wordsApart, wordsOf, } from "pipe-agent/internal/src/base/text";
export { type CallDescription, type CallRecord, isDryRun, opensAsError } from "pipe-agent/internal/src/core/call/record";
export { repeatsOf } from "pipe-agent/internal/src/core/call/repeats";
export type { Command, CommandContext, CommandInput } from "pipe-agent/internal/src/core/command";
export type { ConvertContext, Converter, FileSample, InputLimit } from "pipe-agent/internal/src/core/converter";
export type { AgentEvent, Change, ResultEvent, Source } from "pipe-agent/internal/src/core/events";
export type { Attachment, Image, Input, Message, ModelCall } from "pipe-agent/internal/src/core/messages";
export { isSmall, type ModelReply, type ModelRequest } from "pipe-agent/internal/src/core/model";
export type { CallDraft, CallOutcome, Choice, Citing, Completion, CompletionRequest, Concern, Context, Draft, GenerateRequest, Hold, LocalTool, Narrowing, Plugin, Reply, Request, Retry, SetupContext, Verdict, } from "pipe-agent/internal/src/core/plugin";
export { definePlugin } from "pipe-agent/internal/src/core/plugin";
export type { Orientation, PluginProfile, Profile, ToolFacts, ToolProfile } from "pipe-agent/internal/src/core/profile";
export type { Ask, Question } from "pipe-agent/internal/src/core/question";
export type { Excerpt, LongInput, Preparation, Reader, ReadRequest, ReadResult, ReplyCheck, Scope, Suitability, } from "pipe-agent/internal/src/core/reader";
export { EDIT_CALLER, fileReaders, isPolled, PROMPT_TOOL } from "pipe-agent/internal/src/core/tool-traits";
export type { ServerInfo, Tool, ToolAnnotations, ToolCall, ToolResult } from "pipe-agent/internal/src/core/tools";
export { callKey, matchesTool, restrictsTool } from "pipe-agent/internal/src/core/tools";
export { foldersAbove, kindOfPath, systemReason } from "pipe-agent/internal/src/system/files";
export { stateFolder } from "pipe-agent/internal/src/system/folders";
export { type FileLock, tryLock } from "pipe-agent/internal/src/system/platform";
export { type ProgramOptions, type ProgramOutcome, runProgram } from "pipe-agent/internal/src/system/program";

/**
 * Types a config.
 * @example export default defineConfig({ model: "qwen3:8b" })
 */
export const defineConfig: (config: WrittenConfig) => WrittenConfig;
/**
 * An agent for a program. It reads no config file, and its servers start with the first run.
 * @example
 * const agent = createAgent({ model: "qwen3:8b", dir: ["."] });
 * for await (const event of agent.run({ prompt: "What is in notes.txt?" })) console.log(event);
 * await agent.close();
 */
export function createAgent(config: WrittenConfig): Agent;

}
declare module "pipe-agent/internal/plugins/index" {
export { type AuditOptions, audit } from "pipe-agent/internal/plugins/guards/audit";
export { type CommandHookOptions, commandHook } from "pipe-agent/internal/plugins/guards/command-hook";
export { type ConfirmOptions, confirm } from "pipe-agent/internal/plugins/guards/confirm";
export { requireTool } from "pipe-agent/internal/plugins/guards/require-tool";
export { mayReach } from "pipe-agent/internal/plugins/lib/reach";
export { calculator } from "pipe-agent/internal/plugins/tools/calculator";
export { type FilesOptions, files } from "pipe-agent/internal/plugins/tools/files";
export { type SelectToolsOptions, selectTools } from "pipe-agent/internal/plugins/tools/select-tools";
export { type ShellOptions, shell } from "pipe-agent/internal/plugins/tools/shell";
export { type TruncateOptions, truncate } from "pipe-agent/internal/plugins/tools/truncate";

}
declare module "pipe-agent/internal/src/testing" {
import { type RunRequest } from "pipe-agent/internal/src/agent/create";
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { WrittenConfig } from "pipe-agent/internal/src/config/schema";
import type { AgentEvent, ResultEvent } from "pipe-agent/internal/src/core/events";
import type { Request } from "pipe-agent/internal/src/core/plugin";
/** A text, or calls by the names that the model sees. */
export type ScriptedReply = string | {
    text?: string;
    calls: {
        name: string;
        arguments?: JsonObject;
    }[];
};
export interface Script extends Partial<RunRequest> {
    /** What the model says, in turn. A run that asks for more fails with `model_failed`. */
    replies: ScriptedReply[];
    /** What `ctx.generate` gets, in turn. It never takes one of `replies`. */
    generated?: string[];
}
export interface Transcript {
    result: ResultEvent;
    events: AgentEvent[];
    toolResults: Extract<AgentEvent, {
        type: "tool_result";
    }>[];
    /** What the model was sent, after every `beforeModel`. */
    requests: Request[];
}
/**
 * One run through the real loop, plugins and servers, with a script in place of the model.
 * @example
 * const replies = [{ calls: [{ name: "read_file", arguments: { path: ".env" } }] }, "Done."];
 * const { toolResults } = await runScripted({ dir: ["."], plugins: [noSecrets] }, { replies });
 */
export function runScripted(config: WrittenConfig, script: Script): Promise<Transcript>;
/** Throws, and shows the difference, unless the two are deeply equal. It needs no test runner. */
export const assertEqual: (actual: unknown, expected: unknown) => void;

}
declare module "pipe-agent/internal/src/agent/create" {
import type { AgentEvent, ResultEvent } from "pipe-agent/internal/src/core/events";
import type { Attachment } from "pipe-agent/internal/src/core/messages";
import type { Ask } from "pipe-agent/internal/src/core/question";
import type { RunSettings } from "pipe-agent/internal/src/agent/settings";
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

}
declare module "pipe-agent/internal/src/config/schema" {
import type { Plugin } from "pipe-agent/internal/src/core/plugin";
export interface PluginUse { use: string; options?: Record<string, unknown> }
export type WrittenConfig = Omit<{ model?: string; host?: string; api?: "ollama" | "openai"; apiKey?: string; prompt?: string; mcpServers?: Record<string, { command: string; args?: Array<string>; env?: Record<string, string>; cwd?: string; optional?: boolean; lazy?: boolean; startTimeout?: number; callTimeout?: number; includeTools?: Array<string>; excludeTools?: Array<string>; profile?: false | { description?: string; readOnly?: Array<string>; destructive?: Array<string>; main?: Array<string>; readFirst?: Array<{ tool: string; arguments?: Record<string, unknown> } | { prompt: string } | { resource: string }>; lookUp?: Array<{ tool: string; arguments: Record<string, unknown>; pattern?: string }>; failure?: string; empty?: string; tools?: Record<string, { description?: string; examples?: Array<Record<string, unknown>>; fixed?: Record<string, unknown>; advanced?: Array<string>; roles?: { places?: Array<string>; content?: string; edit?: { list?: string; before: string; after: string }; statement?: string; address?: string }; failure?: string; empty?: string; followedBy?: { tool: string; arguments?: Record<string, unknown> } }> } } | { url: string; headers?: Record<string, string>; transport?: "http" | "sse"; oauth?: { grant?: "authorization_code" | "client_credentials"; clientId?: string; clientSecret?: string; privateKey?: string; algorithm?: string; issuer?: string; clientMetadataUrl?: string; scope?: string; port?: number }; optional?: boolean; lazy?: boolean; startTimeout?: number; callTimeout?: number; includeTools?: Array<string>; excludeTools?: Array<string>; profile?: false | { description?: string; readOnly?: Array<string>; destructive?: Array<string>; main?: Array<string>; readFirst?: Array<{ tool: string; arguments?: Record<string, unknown> } | { prompt: string } | { resource: string }>; lookUp?: Array<{ tool: string; arguments: Record<string, unknown>; pattern?: string }>; failure?: string; empty?: string; tools?: Record<string, { description?: string; examples?: Array<Record<string, unknown>>; fixed?: Record<string, unknown>; advanced?: Array<string>; roles?: { places?: Array<string>; content?: string; edit?: { list?: string; before: string; after: string }; statement?: string; address?: string }; failure?: string; empty?: string; followedBy?: { tool: string; arguments?: Record<string, unknown> } }> } }>; server?: Array<string>; lazy?: boolean; plugins?: Array<unknown>; dir?: Array<string>; write?: boolean; tools?: Array<string>; noTools?: boolean; readOnly?: boolean; requireTool?: string; toolMode?: "auto" | "native" | "prompt" | "guided"; descriptions?: Record<string, string>; without?: Array<"lowering" | "coercion" | "leaks" | "names" | "paths" | "retries" | "grammar" | "repeats" | "selection" | "triage" | "follow-up" | "orientation" | "careful-writes" | "unfinished" | "grounding" | "second-try" | "intent" | "values" | "labels" | "brevity" | "undo" | "edits" | "sources" | "summaries">; code?: boolean; schema?: string | Record<string, unknown>; choice?: Array<string>; examples?: string | Array<Record<string, unknown>>; allow?: Array<string>; ask?: Array<string>; deny?: Array<string>; yes?: boolean; noAsk?: boolean; systemPrompt?: string; overflow?: "auto" | "pick" | "combine" | "map" | "head" | "tail" | "fail" | "search" | "fold" | "query" | string; maxParts?: number; maxInput?: number | string; converters?: Record<string, Array<string>>; dryRun?: boolean; each?: boolean; filter?: string; invert?: boolean; group?: string; keepLast?: boolean; input?: "lines" | "jsonl" | "csv" | "files"; output?: "csv" | "jsonl"; jobs?: number; noRunIfEmpty?: boolean; numCtx?: number; maxSteps?: number; maxTokens?: number; timeout?: number; temperature?: number; seed?: number; topP?: number; topK?: number; stopSequences?: Array<string>; mainGpu?: number; think?: boolean | "low" | "medium" | "high" | "max"; audit?: string | Array<string>; json?: boolean; quiet?: boolean; debug?: boolean }, "plugins"> & { plugins?: (Plugin | PluginUse)[] };
export type Config = WrittenConfig;
export type ServerConfig = NonNullable<Config["mcpServers"]>[string];
}
declare module "pipe-agent/internal/plugins/lib/disk/replace-file" {
/**
 * Writes a file so that a kill leaves it old or new. One that exists keeps its owner, mode, ACL, attributes and links.
 * A function gets the old bytes, and the file stays locked until the new ones are written.
 * @example replaceFile("notes.txt", (old) => `${new TextDecoder().decode(old)}milk\n`)
 */
export function replaceFile(path: string, content: string | Uint8Array | ((old: Uint8Array) => string | Uint8Array), mode?: number, owner?: {
    uid: number;
    gid: number;
}): void;

}
declare module "pipe-agent/internal/plugins/lib/sql/calls" {
import type { CallRecord, ToolCall } from "pipe-agent/internal/src/index";
import { type Statement } from "pipe-agent/internal/plugins/lib/sql/statements";
/**
 * The statements that a call would run, if it takes SQL.
 * @example statementsOf(call).some(({ isWholeTable }) => isWholeTable)
 */
export function statementsOf({ roles, arguments: args, annotations }: ToolCall): Statement[];
/** The strongest effect among the statements. */
export const effectOf: (statements: Statement[]) => CallRecord["effect"] | undefined;
/** Whether nothing rules out that this very call changes something. */
export const mayChange: (call: ToolCall) => boolean;

}
declare module "pipe-agent/internal/src/agent/settings" {
import { type MergedConfig } from "pipe-agent/internal/src/config/merge";
import type { Config } from "pipe-agent/internal/src/config/schema";
import type { Settings } from "pipe-agent/internal/src/core/run-context";
import type { Uses } from "pipe-agent/internal/src/core/techniques";
import type { Toolbox } from "pipe-agent/internal/src/core/toolbox";
import { type ServerInfo } from "pipe-agent/internal/src/core/tools";
/** What one run may set for itself. `tools` only narrows what the config offers. */
export type RunSettings = Pick<Config, "model" | "schema" | "choice" | "tools" | "systemPrompt">;
export function withSettings(config: MergedConfig, own?: RunSettings): MergedConfig;
export const techniquesOf: ({ without }: Config) => Uses;
export function settingsOf(config: MergedConfig, isChat?: boolean): Settings;
/** Says which of the globs match no tool. */
export function unmatchedRules(rule: string, globs: (string | undefined)[], { known }: Pick<Toolbox, "known">): string[];
/** Says what in a server's own profile can have no effect. */
export function profileFaults({ name: server, profile }: ServerInfo, toolbox: Toolbox): string[];

}
declare module "pipe-agent/internal/src/base/abort" {
import { AgentError } from "pipe-agent/internal/src/base/errors";
/** Stops waiting once the signal fires, for work that cannot itself be cancelled. */
export function untilAborted<T>(work: T | Promise<T>, signal: AbortSignal): Promise<T>;
export function sleep(ms: number, signal: AbortSignal): Promise<void>;
/** A controller that also follows its parent, until it is disposed of. */
export class AbortScope extends AbortController implements Disposable {
    #private;
    private readonly parent?;
    constructor(parent?: AbortSignal | undefined);
    /** Sets the deadline, or moves it. */
    abortAfter(seconds: number, reason: () => Error): void;
    [Symbol.dispose](): void;
}
export const timedOut: (seconds: number) => AgentError;
/** Waits for the work, but no longer than `ms`. */
export function within(ms: number, work: Promise<unknown>): Promise<void>;
/** Lets signals and timers in now and then, during work that would never have to wait. */
export function breathe(signal?: AbortSignal): Promise<void>;

}
declare module "pipe-agent/internal/src/base/code-block" {
export interface CodeBlock {
    code: string;
    /** Where its opening fence starts, and where its closing one ends. */
    start: number;
    end: number;
    /** It holds Markdown, so its closing fence may yet turn out to open a block inside it. */
    mayGoOn: boolean;
}
/**
 * The first block, if it is closed. A block inside a list loses the list's indentation. A model gives a block inside a block
 * the same fence, which Markdown would take for the end of the outer one.
 */
export function firstBlock(text: string): CodeBlock | undefined;
/** An answer that is nothing but one block, as the code in it. */
export function withoutFence(answer: string): string;

}
declare module "pipe-agent/internal/src/base/difference" {
/** Without a byte order mark, and with plain line ends. */
export const plainText: (text: string) => string;
export const linesOf: (text: string) => string[];
/**
 * Two texts without the whole lines that they share at their start and end, but for `margin` of them. So a small edit of a
 * large file costs little. `head` and `tail` are the lengths that were taken off.
 * @example changedLines("a\nb\nc\n", "a\nx\nc\n") // { before: "b\n", after: "x\n", head: 2, tail: 2 }
 */
export function changedLines(a: string, b: string, margin?: number): {
    before: string;
    after: string;
    head: number;
    tail: number;
};
/**
 * A text with each `before` replaced, whatever its line ends. All else keeps its bytes.
 * @example replaced("a\r\nb\r\n", "a\n", "a\nc\n") // { text: "a\r\nc\r\nb\r\n", places: 1 }
 */
export function replaced(text: string, before: string, after: string): {
    text: string;
    places: number;
};
/** A plain text with the byte order mark and the line ends of the one that it replaces. A new line ends as its neighbour does. */
export function withBytesOf(old: string, content: string): string;
/**
 * The lines that differ, each with its number, and how many they are.
 * @example (await diffOf("a\n", "b\n")).preview // "1 -a\n1 +b"
 */
export function diffOf(before: string, after: string): Promise<{
    preview: string;
    lines: {
        added: number;
        removed: number;
    };
}>;

}
declare module "pipe-agent/internal/src/base/errors" {
/** Every error code, with the exit code that it gives. */
export const EXIT_CODES: {
    readonly internal: 1;
    readonly plugin_failed: 1;
    readonly records_failed: 1;
    readonly replay_differs: 1;
    readonly usage: 2;
    readonly config: 2;
    readonly config_untrusted: 2;
    readonly input: 2;
    readonly ollama_unreachable: 3;
    readonly ollama_unauthorized: 3;
    readonly model_missing: 3;
    readonly model_failed: 3;
    readonly answer_invalid: 3;
    readonly server_failed: 4;
    readonly max_steps: 5;
    readonly max_calls: 5;
    readonly repeating: 5;
    readonly timeout: 5;
    readonly answer_cut: 5;
    readonly context_full: 5;
    readonly input_too_long: 5;
    readonly stopped: 5;
    readonly needs_approval: 6;
    readonly tool_required: 7;
    readonly tool_failed: 7;
    readonly unfinished: 7;
    readonly no_match: 8;
    readonly hangup: 129;
    readonly interrupted: 130;
    readonly output_closed: 141;
    readonly terminated: 143;
};
export type ErrorCode = keyof typeof EXIT_CODES;
/** A failure whose message names the cause and what to do next. */
export class AgentError extends Error {
    readonly code: ErrorCode;
    readonly name = "AgentError";
    readonly exitCode: number;
    constructor(code: ErrorCode, message: string, options?: ErrorOptions);
}
export const messageOf: (error: unknown) => string;
export function toAgentError(error: unknown): AgentError;
/** The error's message and those frames of its stack that lie in the user's own files. */
export function withOwnStack(error: unknown): string;
export function pluginFailure(plugin: string, hook: string, error: unknown): AgentError;
/** The failure that sets the exit code: a signal wins, then the lowest code. */
export function decidingFailure(failures: AgentError[]): AgentError | undefined;

}
declare module "pipe-agent/internal/src/base/fields" {
export type Kind = "string" | "number" | "boolean" | "list" | "object" | "function";
/** A hook's return value as a patch. A misspelt one throws, since ignoring it would switch a guard off. */
export function asPatch<Patch>(returned: unknown, kinds: Record<keyof Patch, Kind>): Partial<Patch>;
/**
 * Throws on an unknown option or one of the wrong kind. Nothing checks a config's types when it runs.
 * @example checkOptions("confirm", options, { allow: "list", deny: "list" })
 */
export function checkOptions<Options>(plugin: string, options: Options, kinds: Record<keyof Options, Kind>): void;

}
declare module "pipe-agent/internal/src/base/json" {
export type JsonObject = Record<string, unknown>;
/** Deeper data would overflow the stack of whatever walks it. */
export const MAX_JSON_DEPTH = 200;
/** Only sixteen digits or a long exponent can be more than a double holds. */
export const MAY_LOSE_DIGITS: RegExp;
/** A number that a double would round. It calculates as the nearest double, and prints with every digit. */
export class ExactNumber extends Number {
    readonly digits: string;
    constructor(digits: string);
    toString(): string;
    toJSON(): object;
}
export class TooDeep extends Error {
    constructor();
}
export const isObject: (value: unknown) => value is JsonObject;
export const objectIn: (value: unknown) => JsonObject;
/** The value of a number as JSON writes it. */
export function numberFrom(digits: string): number | ExactNumber;
export function requireShallow(value: unknown): void;
/** The one parser. `JSON.stringify` is its writer, and gives every digit back. Throws a SyntaxError or `TooDeep`. */
export function readJson(text: string): unknown;
/** The value that the text holds, or undefined if `readJson` refuses it. */
export function parseJson(text: string): unknown;
/** A copy, as it would come out at the other end of a wire. */
export const copyJson: <T>(value: T) => T;
/** A copy with plain doubles, for code that knows no `ExactNumber`. */
export const roundJson: <T>(value: T) => T;
/** JSON with sorted keys, for comparing arguments: Ollama gives their keys in random order. */
export function canonicalJson(value: unknown): string;
export function mapValues<From, To>(record: Record<string, From>, change: (value: From, key: string) => To): Record<string, To>;
export function deepFreeze<T>(value: T): T;
/** Every string, number, boolean and null inside a value, as text. */
export function scalarsIn(value: unknown): string[];

}
declare module "pipe-agent/internal/src/base/rank" {
/** Without case or accents, so that what is typed meets what is written. */
export function folded(text: string): string;
export interface Ranked<Item> {
    item: Item;
    score: number;
}
/** Every item, the best match first. Those with no word of the query score 0, and keep their order. */
export function rank<Item>(items: Item[], textOf: (item: Item) => string, query: string, signal: AbortSignal): Promise<Ranked<Item>[]>;

}
declare module "pipe-agent/internal/src/base/secrets" {
import { type JsonObject } from "pipe-agent/internal/src/base/json";
export type Mask = <T>(value: T) => T;
export function createMask(secrets: string[]): Mask;
/** The values of a record's secret fields. */
export const secretFields: (fields: JsonObject) => string[];
/** The secrets that some text inside names as such, since an answer may repeat one bare. A plain word may be prose. */
export function secretsNamedIn(value: unknown): string[];
/** Hides the values of the secret fields, and nothing that only looks like one. */
export function withoutCredentials(text: string, fields: JsonObject): string;

}
declare module "pipe-agent/internal/src/base/text" {
/** Spells out control characters, so that the text cannot drive a terminal or reorder what it shows. */
export function visible(text: string): string;
/** A value as one line of JSON that is safe to print and to split. JSON itself leaves C1, bidi and Unicode's line breaks as they are. */
export const jsonLine: (value: unknown) => string;
/** At most `length` characters, with a mark at the cut. `tail` of them are from the text's end. */
export function shorten(text: string, length: number, tail?: number): string;
export const oneLine: (text?: string) => string;
/** The first few, with a sign that there are more. */
export const firstOf: (items: unknown[], most: number) => string;
export function timesIn(text: string, wanted: string): number;
/** With a space between the words of an identifier in camel case. */
export const wordsApart: (text: string) => string;
/** An answer without blank lines around it. The first line keeps its indentation. */
export const trimAnswer: (text: string) => string;
/** ` Did you mean X?` when one known word starts so or is near enough, else nothing. */
export function suggestion(word: string, known: string[]): string;
/**
 * Arguments on one short line. Mask them first, since a secret that is cut short is no longer recognised.
 * @example summarizeArguments(ctx.mask(call.arguments)) // {"path":"notes.txt","content":"A long te…"}
 */
export function summarizeArguments(args: Record<string, unknown>): string;
/** A name without its case and separators. */
export const looseName: (name: string) => string;
/** The known word that differs only in case and separators, if there is exactly one. */
export function onlyLookalike(word: string, known: string[]): string | undefined;
export function duration(ms: number): string;
/** Such as "part 3 of 8, about 2 min left". `started` is a `performance.now()`, and `done` counts like pieces of work. */
export function progressText(what: string, done: number, total: number, started: number): string;
export const camelCase: (name: string) => string;
export const counted: (count: number, noun: string) => string;
/** For the start of a sentence. A product's name stays as it is. */
export const capitalized: (name: string) => string;
/** The local day, as 2026-01-31. */
export const today: (now?: Date) => string;
/** The times of several files, as far as they tell them apart: none, the day, or the minute too. One may be NaN. */
export function tellingDates(times: number[]): (string | undefined)[];
/** Lower-case words, with identifiers taken apart. It also finds the words of Chinese, which has no spaces. */
export function wordsOf(text: string): string[];

}
declare module "pipe-agent/internal/src/core/call/record" {
import { type JsonObject } from "pipe-agent/internal/src/base/json";
import type { Mask } from "pipe-agent/internal/src/base/secrets";
import type { CallStatus, Change } from "pipe-agent/internal/src/core/events";
import type { Effect } from "pipe-agent/internal/src/core/tool-traits";
import type { ToolCall } from "pipe-agent/internal/src/core/tools";
/**
 * Why a call did not go to its tool: a person `refused` it, a rule or a plugin has `forbidden` it, it stayed `unapproved`
 * for want of a person, or it was `invalid`. A plugin that answers in the tool's place gives a reason of its own.
 */
export type HoldReason = "refused" | "forbidden" | "unapproved" | "invalid" | "plugin" | (string & {});
export interface CallRecord {
    /** The id that its events have. */
    id: string;
    /** The name of its server. */
    server: string;
    /** The name of its tool. */
    tool: string;
    /** Its arguments after all repairs and hooks. */
    arguments: JsonObject;
    /** The plugin that made it. The model's own calls have none. */
    caller?: string;
    /** The model's turn in which it was made. */
    step: number;
    /** Whether this very call is known to be a "read" or a "change". A `SELECT` is a read, whichever tool takes it. */
    effect: Effect;
    /** The same, with a guess in place of "unknown". No guard should rest on it. */
    likelyEffect: Effect;
    /** "ok", "error" or "denied". A change whose result starts like `Error:` counts as an error. */
    status: CallStatus;
    /** Why it did not go to its tool, such as "refused" by a person, "forbidden" by a rule, "unapproved" or "invalid". */
    held?: HoldReason;
    /** The files, folders or tables that it names. */
    targets: string[];
    /** Its result, before any hook. */
    text: string;
    /** It succeeded, but found nothing, touched no row, or was a dry run. */
    isEmpty: boolean;
    /** Its result was taken out of the history to make room. */
    isForgotten?: boolean;
    /** What it changed, as in `result.changes`. */
    change?: Change;
}
/** What a plugin can tell of one call, beyond what its tool's listing says. */
export interface CallDescription {
    effect?: Effect;
    /** What it names beside its paths, such as tables. */
    targets?: string[];
    /** What it did in a word, such as `UPDATE`, and to how many rows. */
    verb?: string;
    rows?: number;
    /** Whether its result reports a failure that the server has not marked as one. */
    isError?: boolean;
}
/** So many characters of a result tell whether it is a failure, or empty. */
export const OPENING = 300;
/** Whether a result opens with the likes of `Error:`, as some servers give a failure. */
export const opensAsError: (text: string) => boolean;
/** Whether the call tells its tool only to show what it would do. */
export const isDryRun: ({ arguments: args, inputSchema }: ToolCall) => boolean;
export function recordOf(call: ToolCall, end: Pick<CallRecord, "step" | "status" | "held" | "text">, { effect: known, targets: named, verb, rows, isError: hasFailed }: CallDescription, mask: Mask): CallRecord;

}
declare module "pipe-agent/internal/src/core/call/repeats" {
import type { WrittenCall } from "pipe-agent/internal/src/core/messages";
import type { RunContext } from "pipe-agent/internal/src/core/run-context";
import type { CallRecord } from "pipe-agent/internal/src/core/call/record";
type Call = Pick<CallRecord, "server" | "tool" | "arguments">;
/**
 * The model's equal calls in earlier steps, since which nothing has happened that could make this one end otherwise.
 * For a read that is a change, and for a change it is also a look at what it did.
 */
export function repeatsOf(call: Call, calls: readonly CallRecord[]): CallRecord[];
/** The earlier call which shows that this one would be made in vain. */
export function precedentOf(context: RunContext, written: WrittenCall): CallRecord | undefined;
export {};

}
declare module "pipe-agent/internal/src/core/command" {
import type { Question } from "pipe-agent/internal/src/core/question";
export interface CommandContext {
    readonly cwd: string;
    readonly signal: AbortSignal;
    /** Gives undefined when nobody is there to ask. */
    ask(question: Question): Promise<string | undefined>;
    /** Writes a line to stdout. With `--json`, it writes `data` in its place. */
    print(text: string, data?: object): void;
    /** Writes a line to stderr. */
    notice(message: string): void;
}
/** What was typed after a command's name. */
export interface CommandInput {
    words: string[];
    /** Its own flags that were given, and `yes`, `dry-run` and `json`. */
    flags: Record<string, string | boolean | undefined>;
}
/** `agent NAME`, and `/NAME` in a chat. It runs with no model and no server, and before its plugin's `setup`. */
export interface Command {
    name: string;
    summary: string;
    /** What follows the name, for its help. */
    usage?: string;
    flags?: Record<string, {
        type: "string" | "boolean";
        description?: string;
    }>;
    /** May give an exit code. */
    run(input: CommandInput, ctx: CommandContext): number | void | Promise<number | void>;
}

}
declare module "pipe-agent/internal/src/core/converter" {
import type { AgentError } from "pipe-agent/internal/src/base/errors";
import type { Attachment } from "pipe-agent/internal/src/core/messages";
/** What is known of a file before it is read. */
export interface FileSample {
    /** Its path, or `stdin`. */
    name: string;
    /** Its first 16 KiB, decoded as UTF-8. */
    opening: string;
    /** The usual extension of a binary file, such as `docx`, told from its bytes. */
    type?: string;
}
/** `--max-input`. What a file unpacks to counts against it too. */
export interface InputLimit {
    readonly bytes: number;
    /** Counts more bytes, and throws once they are too many. `what` names them in the error. */
    add(bytes: number, what: string): void;
    exceededBy(what: string): AgentError;
}
export interface ConvertContext {
    /** The file's name, for messages and for its attachments. */
    name: string;
    prompt: string;
    /** False for a file that lies inside another, and for each record of a batch after the first. */
    isFirst: boolean;
    signal: AbortSignal;
    limit: InputLimit;
    notice(message: string, code?: string): void;
    /** Reads a file that lies inside this one, whatever its kind. */
    convert(file: Blob, name: string): Promise<Attachment[]>;
}
/** Turns one kind of file into text. It may run before its plugin's `setup`. The first that suits a file reads it. */
export interface Converter {
    /** The usual extension of the kind, such as `ics`. */
    name: string;
    /** A pipe has no name, so look at the opening too. */
    suits(file: FileSample): boolean;
    /** Gives one text, or several attachments, such as one for each sheet. */
    convert(file: Blob, ctx: ConvertContext): string | Attachment[] | Promise<string | Attachment[]>;
    /** For `--each`: splits the bytes into a file for each record. Each is then converted, and its `fields` fill the prompt. */
    split?(bytes: AsyncIterable<Uint8Array>, ctx: ConvertContext): AsyncIterable<File>;
}

}
declare module "pipe-agent/internal/src/core/events" {
export type AgentEvent = { type: "start"; v: 1; model: string; tools: Array<string> } | { type: "text"; delta: string; step: number; final: boolean } | { type: "thinking"; delta: string; step: number } | { type: "tool_call"; id: string; server: string; tool: string; caller?: string; arguments: Record<string, unknown> } | { type: "tool_result"; id: string; server: string; tool: string; caller?: string; arguments?: Record<string, unknown>; status: "ok" | "error" | "denied"; plugins?: Array<{ name: string; action: "denied" | "changed-arguments" | "changed-result" | "answered" }>; text: string; ms: number } | { type: "progress"; message: string; done: number; total?: number } | { type: "plugin"; plugin: string; name: string; data?: unknown } | { type: "notice"; code: string; message: string } | { type: "result"; v: 1; status: "ok" | "error"; exitCode: number; error?: { code: string; message: string }; text: string; data?: unknown; confidence?: number; plan?: { tokens: number; context: number; parts: number; tools: Array<string>; way?: string; read?: number; seconds?: number; ways?: Array<{ way: string; parts: number; read: number; seconds?: number }> }; reading?: { way: string; tokens: number; read: number; isWhole: boolean; sql?: string; columns?: Array<string>; rows?: Array<Array<string | null>> }; sources?: Array<{ file: string; line?: number; page?: number; slide?: number; sheet?: string; time?: string; quote: string }>; changes?: Array<{ server: string; tool: string; targets: Array<string>; arguments: string; isCertain: boolean; verb?: string; rows?: number; lines?: { added: number; removed: number }; diff?: string; undo?: string; undoGap?: string }>; line?: number; input?: unknown; model?: string; steps: number; calls: { ok: number; error: number; denied: number }; notices: Array<string>; usage: { input: number; output: number; requests?: number; cached?: number }; ms: number };
export type ResultEvent = Extract<AgentEvent, { type: "result" }>;
export type Intervention = NonNullable<Extract<AgentEvent, { type: "tool_result" }>["plugins"]>[number];
export type Change = NonNullable<ResultEvent["changes"]>[number];
export type Source = NonNullable<ResultEvent["sources"]>[number];
export type CallStatus = Extract<AgentEvent, { type: "tool_result" }>["status"];
}
declare module "pipe-agent/internal/src/core/messages" {
import type { JsonObject } from "pipe-agent/internal/src/base/json";
export interface Image {
    /** Base64, with no `data:` prefix. */
    data: string;
    mimeType: string;
}
/** A call as the model wrote it. */
export interface ModelCall {
    id: string;
    name: string;
    arguments: JsonObject;
}
/** The same before the run has given it an id. */
export type WrittenCall = Omit<ModelCall, "id"> & {
    id?: string;
};
export type Message = {
    role: "system";
    text: string;
} | {
    role: "user";
    text: string;
    images?: Image[];
} | {
    role: "assistant";
    text: string;
    thinking?: string;
    calls?: ModelCall[];
} | {
    role: "tool";
    text: string;
    images?: Image[];
    callId: string;
    name: string;
    isError?: boolean;
};
/** Material for the prompt: stdin, a file or a resource. */
export interface Attachment {
    /** `stdin`, a path or a URI. */
    name: string;
    text: string;
    images?: Image[];
    /** What it is known to be. A `document` is a text that was taken out of another form, and has no lines of its own. */
    kind?: "document" | "mail" | "sheet" | "subtitles" | "diff";
    /** The file that it is a part of, where `name` says more. */
    file?: string;
    sheet?: string;
    /** A form feed stands between each two of its pages. */
    hasPages?: boolean;
    /** The same for slides. */
    hasSlides?: boolean;
    /** Of a sheet: the same CSV for queries, with every digit of each number and with ISO dates. */
    values?: string;
    /** Of a sheet: its comments and text boxes, and what is left out of it. The model reads them below the text. */
    notes?: string;
    /** When the file was last changed, where that tells it from the others. */
    date?: string;
    /** Of a table: the lines that name its columns. Each part of a long one repeats them. */
    header?: string;
    /** Of a record of a batch: what `{{field}}` can take. */
    fields?: JsonObject;
    /** Of subtitles: where in the text each cue starts. */
    times?: [offset: number, time: string][];
}
export interface Input {
    prompt: string;
    attachments: Attachment[];
}
/**
 * The instruction comes after the material, where a small model still remembers it. In a batch it comes first, so that
 * every record's prompt starts the same and Ollama's cache holds.
 */
export function userMessage({ prompt, attachments }: Input, isRecord?: boolean): Message;

}
declare module "pipe-agent/internal/src/core/model" {
import { AgentError } from "pipe-agent/internal/src/base/errors";
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { Message, WrittenCall } from "pipe-agent/internal/src/core/messages";
import type { Tool } from "pipe-agent/internal/src/core/tools";
export const THINK_LEVELS: readonly ["low", "medium", "high", "max"];
export type Think = boolean | (typeof THINK_LEVELS)[number];
export interface ModelRequest {
    messages: Message[];
    tools: Tool[];
    think?: Think;
    /** A schema that the reply is held to. Beside it, `tools` are only shown, since it forbids their calls. */
    format?: JsonObject;
    maxTokens?: number;
    /** The host or a plugin asks for itself, outside the conversation. */
    isAside?: boolean;
    listener: ReplyListener;
}
export interface ModelReply {
    text: string;
    thinking: string;
    calls: WrittenCall[];
    /** It ended at the length limit, or at the end of the context. */
    isCut: boolean;
}
export interface Usage {
    input: number;
    /** Of those, the ones that the server had cached, where it tells. */
    cached?: number;
    output: number;
}
/** Hears a reply while it is made. */
export interface ReplyListener {
    signal: AbortSignal;
    text(delta: string): void;
    thinking(delta: string): void;
    usage(usage: Usage): void;
    notice(code: string, message: string): void;
    /** Starts a new step, and says why if something went wrong. */
    retry(code?: string, message?: string): void;
}
export const replyWith: (part?: Partial<ModelReply>) => ModelReply;
export const muted: (listener: ReplyListener) => ReplyListener;
/** The same request, with its text going elsewhere. */
export const withTextTo: (request: ModelRequest, text: ReplyListener["text"]) => ModelRequest;
export const silentListener: (signal: AbortSignal) => ReplyListener;
export type Send = (request: ModelRequest) => Promise<ModelReply>;
export type Middleware = (request: ModelRequest, next: Send) => Promise<ModelReply>;
/** The first of the list is the outermost. */
export const compose: (list: Middleware[], send: Send) => Send;
/** What a model, its template or its server does that the host must allow for. */
export interface Traits {
    /** It cannot be told not to think. */
    alwaysThinks?: boolean;
    /** Its server holds it to a form only if it thinks first. */
    formNeedsThinking?: boolean;
    /** Its server tells no probabilities in a request with tools. */
    toolsHideLogprobs?: boolean;
    /** Told not to think, it may still do so in its text, and end that with a bare closing tag. */
    mayThinkInText?: boolean;
    /** It goes on well from a result only if a message of the user's follows that. */
    needsFollowUp?: boolean;
    /** Its template prints each tool as a Go struct, and not as JSON. */
    garblesTools?: boolean;
    /** Its template leaves out the calls of a message that also has text. */
    textHidesCalls?: boolean;
    /** Its server may cut a request that is too long, in place of refusing it. */
    mayCut?: boolean;
}
export const willThink: ({ supports, traits }: Model, think?: Think) => boolean;
/** Whether the model is known to have fewer than five billion parameters. */
export const isSmall: ({ parameters }: {
    parameters?: number;
}) => boolean;
/** What a model is wanted for. */
export interface Purpose {
    think?: Think;
    hasTools?: boolean;
    isChat?: boolean;
}
/** Unless the user says otherwise, a model is left to think only in a chat. On some models a switch loses the cached prompt. */
export const thinkFor: ({ think, isChat }: Purpose) => Think | undefined;
/** The port that a model fills. */
export interface Model {
    name: string;
    contextSize: number;
    /** The number of its weights, where the server tells. */
    parameters?: number;
    supports: {
        tools: boolean;
        thinking: boolean;
        vision: boolean;
    };
    traits?: Traits;
    /** What its server puts first where a request has no system prompt. */
    system?: string;
    /** Tokens a second, as earlier runs have measured them. Only a dry run looks them up. */
    speed?: {
        reads: number;
        writes: number;
    };
    reply: Send;
    /** Has the server load it while stdin is read and servers start. If that fails, the first reply says why. */
    preload?(signal: AbortSignal): void;
}
/** The model began a call that could not be parsed. Asking again may well work. */
export class UnreadableCall extends AgentError {
    readonly reason: string;
    constructor(reason: string);
}
/** The server ended a reply that had become one token, over and over. */
export class Repeating extends AgentError {
    constructor();
}
/** The model's server is down or behind a dead proxy, which may pass. The code has Ollama's name for any server. */
export const isUnreachable: ({ code }: {
    code: string;
}) => boolean;
/** No request can succeed until the user has acted. */
export const isUnavailable: (error: {
    code: string;
}) => boolean;

}
declare module "pipe-agent/internal/src/core/plugin" {
import type { ErrorCode } from "pipe-agent/internal/src/base/errors";
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { ServerProfile } from "pipe-agent/internal/src/core/apply-profiles";
import type { CallDescription, CallRecord } from "pipe-agent/internal/src/core/call/record";
import type { Command } from "pipe-agent/internal/src/core/command";
import type { Converter } from "pipe-agent/internal/src/core/converter";
import type { AgentEvent, CallStatus, Source } from "pipe-agent/internal/src/core/events";
import type { Attachment, Input, Message } from "pipe-agent/internal/src/core/messages";
import type { ModelReply, ModelRequest, Send } from "pipe-agent/internal/src/core/model";
import type { PluginProfile } from "pipe-agent/internal/src/core/profile";
import type { Question } from "pipe-agent/internal/src/core/question";
import type { Excerpt, LongInput, Preparation, Reader, Scope, Way } from "pipe-agent/internal/src/core/reader";
import type { ServerInfo, Tool, ToolCall, ToolDefinition, ToolResult } from "pipe-agent/internal/src/core/tools";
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
    readonly model: {
        name: string;
        parameters?: number;
    };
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
    generate<Data = unknown>(request: GenerateRequest & {
        schema: JsonObject;
    }): Promise<Data>;
    generate(request: GenerateRequest & {
        choices: string[];
    }): Promise<Choice>;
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
    read(input: LongInput, way?: Way): Promise<(Excerpt & {
        way: string;
    }) | undefined>;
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
    callTool(name: string, args?: JsonObject, options?: {
        quiet?: boolean;
        optional?: boolean;
        whole?: boolean;
    }): Promise<ToolResult & {
        status: CallStatus;
    }>;
}
export interface SetupContext {
    /** Makes a path absolute, from the folder of the config that names the plugin. It knows `~`. */
    resolve(path: string): string;
}
export interface LocalTool<State = unknown> extends ToolDefinition {
    /** The folders that its relative paths start from, if that is not the working one. */
    folders?: string[];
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
export type Denial = {
    deny: string;
};
/** A person must judge this very call, for this reason. Neither `--yes` nor an earlier "always" covers it. */
export type Concern = {
    ask: string;
    unlessAllowedByName?: boolean;
};
/** A result in place of the tool's. `held` says why, in the call's record. */
export type Hold = {
    result: ToolResult;
    held?: string;
};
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
    afterModel?(reply: Reply, ctx: Context<State>): Maybe<Partial<Reply> | {
        retry: string;
    }>;
    /** In guided steps, may give `{ tool, arguments }` in the model's place, or "done" if no call is needed. */
    writeCall?(draft: CallDraft, ctx: Context<State>): Maybe<Pick<CallDraft, "tool" | "arguments"> | "done">;
    /**
     * Runs before the arguments are validated. It may give new `{ arguments }`, `{ deny }`, a `{ result }` in the tool's
     * place, or a `{ preview }` for the person who approves.
     */
    beforeToolCall?(call: ToolCall, ctx: Context<State>): Maybe<{
        arguments: JsonObject;
    } | Pick<ToolCall, "preview" | "lines"> | Denial | Hold>;
    /**
     * Sees the final arguments, and may give "allow", "ask" or `{ deny }`. Among plugins a denial wins, and then "ask".
     * `{ ask: reason }` needs a person even under `--yes`. With `unlessAllowedByName` it yields to "allow-by-name",
     * which a rule for exactly that tool gives.
     */
    approveToolCall?(call: Readonly<ToolCall>, ctx: Context<State>): Maybe<"allow" | "allow-by-name" | "ask" | Concern | Denial>;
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
    wrapToolCall?(call: Readonly<ToolCall>, next: () => Promise<ToolResult>, ctx: Context<State>): string | ToolResult | Promise<string | ToolResult>;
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
export const definePlugin: <State = undefined>(plugin: Plugin<State>) => Plugin<State>;
export {};

}
declare module "pipe-agent/internal/src/core/profile" {
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { ArgumentRoles } from "pipe-agent/internal/src/schema/roles";
import type { CallRecord } from "pipe-agent/internal/src/core/call/record";
import type { Input } from "pipe-agent/internal/src/core/messages";
import type { Context } from "pipe-agent/internal/src/core/plugin";
import type { Tool } from "pipe-agent/internal/src/core/tools";
/** A call of one of the server's tools that only read. */
export interface ReadCall {
    tool: string;
    arguments?: JsonObject;
}
export type FirstRead = ReadCall | {
    prompt: string;
} | {
    resource: string;
};
/** A read for each name in the user's prompt. The name takes the place of every value that is `{name}`. */
export interface LookUp extends Required<ReadCall> {
    /** A regular expression that finds the names. Without it, they are those that the first reads have listed. */
    pattern?: string;
}
export interface ToolProfile {
    /** In place of the tool's own. */
    description?: string;
    /** The arguments of example calls. */
    examples?: JsonObject[];
    /** Arguments that every call gets. The model does not see them. */
    fixed?: JsonObject;
    /** Optional arguments that a small model, which fills in all that it sees, is shown only if the prompt speaks of them. */
    advanced?: string[];
    roles?: Partial<ArgumentRoles>;
    /** A regular expression for a result that reports a failure in plain text. */
    failure?: string;
    /** A regular expression for a result that says that nothing was found or touched. */
    empty?: string;
    /** A read whose result is added to that of each call that succeeds. */
    followedBy?: ReadCall;
}
export interface Profile extends Pick<ToolProfile, "failure" | "empty"> {
    /** What the model is told of the server, in place of the server's own instructions. */
    description?: string;
    /** Globs of the tools that only read. */
    readOnly?: string[];
    /** Globs of the tools that destroy. They win over `readOnly`. */
    destructive?: string[];
    /** Globs of the tools that are offered first. The others are offered when the prompt or the model asks for them. */
    main?: string[];
    readFirst?: FirstRead[];
    lookUp?: LookUp[];
    /** By glob. Of several that match a tool, the later one wins. */
    tools?: Record<string, ToolProfile>;
}
/** What a profile's code has found on a server. It lasts for a conversation or a batch. */
export interface Orientation {
    /** What the model is told is there. */
    text?: string;
    /** Reads what the prompt names. `hasContent` says that the texts may hold the answer, and are no mere sample. */
    lookUp?(input: Input, ctx: Context): Promise<{
        texts: string[];
        hasContent?: boolean;
    }>;
    /** The tool as the model is shown it. Calls are still checked against the tool as it is. */
    offer?(tool: Tool, input: Input, ctx: Context): Tool;
    /** Gives a text that is added to the result of one of the model's calls. */
    afterCall?(call: Readonly<CallRecord>, ctx: Context): string | undefined | Promise<string | undefined>;
}
/** A profile that a plugin brings, for every server that it matches. */
export interface PluginProfile extends Profile {
    name: string;
    match: {
        /** The name that the server gives itself. Without it, the tools in `readOnly` count as reads, but are still asked about. */
        server?: string;
        /**
         * Signatures, such as `scan(pattern, count?)`, in which `...` stands for any optional arguments. The server must have
         * one of them, and what the profile says of tools holds only for those that it has.
         */
        tools: string[];
    };
    /** A small model is guided if all of its servers have this. */
    guided?: boolean;
    orient?(server: string, ctx: Context): Promise<Orientation>;
}
/** What the profiles of its server say of one tool, beyond its description, annotations and roles. */
export interface ToolFacts extends Pick<ToolProfile, "fixed" | "advanced" | "failure" | "empty" | "followedBy"> {
    /** The names of the profiles that know it. That of a server's entry is "config". */
    names: string[];
    /** The server has main tools, and this is none of them. */
    isSecondary?: boolean;
}

}
declare module "pipe-agent/internal/src/core/question" {
export interface Question {
    message: string;
    /** The answer is one of these. Without them it is any line. */
    choices?: string[];
    /** The choice that may be followed by a space and a reason. */
    reasonFor?: string;
    /** The call that an approval is about, as it would run, for a program that answers. */
    call?: {
        server: string;
        tool: string;
        arguments: Record<string, unknown>;
        /** What it would change, such as a diff. */
        preview?: string;
        lines?: {
            added: number;
            removed: number;
        };
    };
}
/** Gives the answer, or undefined when nobody is there to ask. */
export type Ask = (question: Question, signal: AbortSignal) => string | undefined | Promise<string | undefined>;

}
declare module "pipe-agent/internal/src/core/reader" {
import type { ResultEvent } from "pipe-agent/internal/src/core/events";
import type { Input } from "pipe-agent/internal/src/core/messages";
import type { Context } from "pipe-agent/internal/src/core/plugin";
/** What a prompt needs of its input: a rewritten copy, every item of some kind, a computed figure, an overview, or one fact. */
export type Scope = "rewrite" | "every" | "figure" | "overview" | "fact";
/** A prompt and its material, with the most tokens that the model is to get of that. */
export interface LongInput extends Input {
    maxTokens: number;
}
/** What a reader is given. */
export interface ReadRequest extends LongInput {
    /** With `answer` it may take several rounds, with `excerpt` as few requests as it can, and with `estimate` none. */
    purpose: "answer" | "excerpt" | "estimate";
    /** Missing where the model has not said. */
    scope?: Scope;
    /** `--max-parts`: the most pieces that it may have the model read. */
    maxParts: number;
    /** The input fits, so the reader may give nothing, and the model then gets it whole. */
    mayDecline: boolean;
}
/** Gives the answer for a reply that rests on the input alone, or sends the reply back with a message for the model. */
export type ReplyCheck = (reply: string) => string | {
    retry: string;
};
/** What `beforeRead` may give. */
export interface Preparation extends Partial<Pick<Input, "attachments">> {
    /** What the prompt needs, where the plugin knows. The model is then not asked. */
    scope?: Scope;
    /** Where `attachments` hold less than the input: how they were made, and whether they account for all of it. */
    way?: string;
    isWhole?: boolean;
    /** A sentence that follows the prompt, in place of the usual request for brevity, unless the user has set a format for the answer. */
    advice?: string;
    checkReply?: ReplyCheck;
}
/** What the model gets in place of a long input. */
export interface Excerpt {
    text: string;
    /** One sentence for the user, which says how much was read, and how. */
    note: string;
    /** Whether it accounts for all of the input, as a count does and a few passages do not. */
    isWhole?: boolean;
}
/** An excerpt, and what else the reader has found out. */
export interface ReadResult extends Excerpt {
    /** Follows the prompt, to tell the model how to answer from such a text. */
    advice?: string;
    /** How many tokens of the input the model has read in all, where that is more than `text`. */
    tokensRead?: number;
    /** The model's reply to `text`, if the reader has it already. It stands unless tools, a format or thinking need more. */
    draft?: string;
    /** Gives the answer from what code has computed. It is used where the run has no tools and no format. */
    answer?(): Promise<string>;
    /** For a reply that the model has worded itself, so that code can correct its figures. */
    checkReply?: ReplyCheck;
    /** The query that gave `text`, for `result.reading`. */
    query?: Required<Pick<NonNullable<ResultEvent["reading"]>, "sql" | "columns" | "rows">>;
    /** `text` holds only the first rows of the result. */
    isCut?: boolean;
    /** Nothing that was read holds the answer. */
    isUnanswered?: boolean;
}
/** The prompts for which a reader is the best way to read an input. */
export interface Suitability {
    /** Where the input is too long for the context. */
    scopes: Scope[];
    /** Those for which it also beats reading the input whole. */
    evenIfItFits?: Scope[];
}
/** A way to read long input. Its name is a value of `--overflow`. Of two readers that suit, the earlier plugin's wins. */
export interface Reader<State = unknown> {
    name: string;
    /** Whether `--overflow auto` takes it. With true, it takes any input that does not fit, whatever the prompt needs. */
    suits?(input: Input, ctx: Context<State>): boolean | Suitability | Promise<boolean | Suitability>;
    /** Though `--overflow` names the reader, an input that fits and is no longer than this is sent whole. Default 1000. */
    minTokens?: number;
    read(request: ReadRequest, ctx: Context<State>): ReadResult | undefined | Promise<ReadResult | undefined>;
}
/** The values of `--overflow` that the host carries out itself. */
export const HOST_WAYS: readonly ["auto", "pick", "combine", "map", "head", "tail", "fail"];
export const WAYS: readonly ["auto", "pick", "combine", "map", "head", "tail", "fail", "search", "fold", "query"];
/** One of `WAYS`, or the name of a plugin's reader. */
export type Way = (typeof WAYS)[number] | (string & {});

}
declare module "pipe-agent/internal/src/core/tool-traits" {
import { type ArgumentRoles } from "pipe-agent/internal/src/schema/roles";
import type { Tool, ToolDefinition } from "pipe-agent/internal/src/core/tools";
export type Effect = "read" | "change" | "unknown";
export interface ToolTraits {
    /** From its annotations, its arguments or a profile. */
    effect: Effect;
    /** The same, but from its name where that is unknown. It steers, and no guard rests on it. */
    likelyEffect: Effect;
    roles: ArgumentRoles;
}
/** The helper through which a server's prompt is read. */
export const PROMPT_TOOL = "get_server_prompt";
/** `known` is what a profile says. */
export function traitsOf(definition: ToolDefinition, known?: {
    isRead?: boolean;
    roles?: Partial<ArgumentRoles>;
}): ToolTraits;
/**
 * By its name, a tool that is called until something else has finished.
 * @example isPolled({ tool: "job_status", likelyEffect: "read" }) // true
 */
export const isPolled: ({ tool, likelyEffect }: {
    tool: string;
    likelyEffect: Effect;
}) => boolean;
/** The `caller` of the read with which an edit by code begins. Code then has the whole text of that file. */
export const EDIT_CALLER = "edits";
/**
 * The read-only tools that give the text of one file, the likeliest first.
 * @example const [reader] = fileReaders(ctx.tools)
 */
export const fileReaders: (tools: Tool[]) => Tool[];

}
declare module "pipe-agent/internal/src/core/tools" {
import { AgentError } from "pipe-agent/internal/src/base/errors";
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { Image } from "pipe-agent/internal/src/core/messages";
import type { Profile, ToolFacts } from "pipe-agent/internal/src/core/profile";
import type { Question } from "pipe-agent/internal/src/core/question";
import type { ToolTraits } from "pipe-agent/internal/src/core/tool-traits";
/** MCP's hints. They are the server's own claim. */
export interface ToolAnnotations {
    title?: string;
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
}
export interface ToolDefinition {
    name: string;
    description: string;
    inputSchema: JsonObject;
    annotations?: ToolAnnotations;
    /** A helper that is offered only when a `beforeModel` adds it from `ctx.tools`. `--tools` does not filter it. */
    onDemand?: boolean;
}
export interface Tool extends ToolTraits {
    /** What the model calls it: the tool's own name, or `server__tool` on a clash. */
    name: string;
    server: string;
    tool: string;
    description: string;
    inputSchema: JsonObject;
    annotations: ToolAnnotations;
    onDemand?: boolean;
    /** Only on a server that has a profile. */
    profile?: ToolFacts;
    /** Of a plugin's tool: the folders that its relative paths start from. */
    folders?: string[];
    /** In guided steps it is listed by its name alone. */
    isNameOnly?: boolean;
    /** In guided steps, code gives these arguments, and the model is not asked for them. */
    filled?: JsonObject;
}
export interface ToolCall extends ToolTraits {
    id: string;
    server: string;
    tool: string;
    arguments: JsonObject;
    inputSchema: JsonObject;
    annotations: ToolAnnotations;
    profile?: ToolFacts;
    /** The plugin that made it with `ctx.callTool`. The model's own calls have none. */
    caller?: string;
    /** The model made it only when it was asked again. */
    isSecondTry?: boolean;
    /** Its caller needs the whole result, however long. */
    isWhole?: boolean;
    /** What the call would change, for the person who approves it. */
    preview?: string;
    /** How many lines of a file it would add and remove. */
    lines?: {
        added: number;
        removed: number;
    };
    /** Only in `confirmToolCall`: why a plugin wants a person to judge this very call. */
    concern?: string;
    /** Only in `confirmToolCall`: an approval may be kept for later runs. */
    canLast?: boolean;
}
/** Every kind of content but images is already in `text`, so a redactor misses none. */
export interface ToolResult {
    text: string;
    images?: Image[];
    isError?: boolean;
}
/** How a server was started or reached. */
export interface ServerInfo {
    name: string;
    command?: string;
    args?: string[];
    cwd?: string;
    url?: string;
    /** What it calls itself and says of itself, once it has started. */
    ownName?: string;
    instructions?: string;
    /** That of its entry in the config. False rules out every other. */
    profile?: Profile | false;
}
/** The server failed, as opposed to a tool that answers with an error. It is the run's failure. */
export class ServerFailure extends AgentError {
    /** The call never left; or the server went away with it; or the server is there, but gave no result in time. */
    readonly fate: "unsent" | "lost" | "late";
    constructor(message: string, 
    /** The call never left; or the server went away with it; or the server is there, but gave no result in time. */
    fate: "unsent" | "lost" | "late");
}
export interface CallOptions {
    signal: AbortSignal;
    /** Hears that the server is up and the call is about to leave. If it throws, the call stays. */
    onSend(): void;
    progress(done: number, total?: number, message?: string): void;
    ask(question: Question): Promise<string | undefined>;
}
/** The port that a server fills. */
export interface ToolSource {
    readonly info: ServerInfo;
    readonly tools: ToolDefinition[];
    /** Brings `tools` up to date. It is a new list only if it has changed. */
    refresh(): Promise<void>;
    /** True while `tools` is only remembered. No call is judged on such a list. */
    readonly isAsleep: boolean;
    /** The user wants it started only for a call that was asked for, and not for a read that may merely help. */
    readonly staysAsleep?: boolean;
    wake?(): Promise<void>;
    /** Throws a `ServerFailure`. */
    call(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult>;
}
/** A tool as its server lists it. */
export interface Listing {
    server: ServerInfo;
    definition: ToolDefinition;
}
/** The port for the approvals that outlast a process. Each is for one tool of one server, as that lists it now. */
export interface Approvals {
    has(listing: Listing): boolean;
    add(listing: Listing): void;
}
/**
 * Whether a glob matches `tool`, `server/tool` or `server__tool`. Exceptions follow it, each after a space and a `!`.
 * @example matchesTool("fs/* !fs/write_*", { server: "fs", tool: "read_file" }) // true
 */
export function matchesTool(glob: string, { server, tool }: {
    server: string;
    tool: string;
}): boolean;
/** As `matchesTool`, for a rule that holds a tool back. Other hosts' rules spell `files.delete` as `files_delete`. */
export const restrictsTool: (glob: string, { server, tool }: {
    server: string;
    tool: string;
}) => boolean;
/** Whether a tool runs without approval when no plugin has an opinion. One that is given an address may send data out. */
export function runsUnasked({ annotations, roles, arguments: args, }: Pick<Tool, "annotations" | "roles"> & {
    arguments?: JsonObject;
}): boolean;
/** The same for two calls of one tool with equal arguments, in whatever order. */
export const callKey: ({ server, tool, arguments: args }: Pick<ToolCall, "server" | "tool" | "arguments">) => string;

}
declare module "pipe-agent/internal/src/system/files" {
import { type ErrorCode } from "pipe-agent/internal/src/base/errors";
/** "no such file or directory" rather than the runtime's "ENOENT: ..., open '...'". */
export function systemReason(error: unknown): string;
export function readText(path: string, code: ErrorCode): Promise<string>;
export function kindOfPath(path: string): "folder" | "file" | undefined;
/** Writes one of our own files in one step. Its owner alone may read it. */
export function writePrivately(path: string, text: string, folderVariable?: string): void;
export const foldersAbove: (path: string) => string[];

}
declare module "pipe-agent/internal/src/system/folders" {
/** `node:os` takes half a millisecond to load, and is seldom needed. */
export const homeFolder: () => string;
export const configFolder: () => string;
export const cacheFolder: () => string;
export const dataFolder: () => string;
export const stateFolder: () => string;
export const expandHome: (path: string) => string;
export const resolvePath: (folder: string, path: string) => string;

}
declare module "pipe-agent/internal/src/system/platform" {
export const IS_WINDOWS: boolean;
/** The terminal itself, which is there even when stdin is a pipe. */
export interface TerminalDevice extends Disposable {
    /** A descriptor to write to it. */
    readonly output: number;
    /** False for a background job, which would be stopped if it read. */
    readonly isOurs: boolean;
    discardTyped(): void;
    /** Raw, every key comes as it is pressed, and none is echoed. Otherwise whole lines come. */
    setRaw(isRaw: boolean): void;
    /** Gives nothing if no input is waiting, and no bytes at its end. */
    readAvailable(): Uint8Array | undefined;
}
/** A process and all that it started. Whatever is left of it is killed when this process ends. */
export interface ProcessTree {
    /** Gives whether anything was there to take it. Signal 0 only looks. */
    signal(signal: "SIGTERM" | 0): boolean;
    kill(): void;
}
/** Throws if there is none. */
export function openTerminalDevice(): TerminalDevice;
/** Spawn options that keep a terminal's Ctrl-C from a child. Detached on Windows, `npx.cmd` would open a window. */
export const APART: {
    detached: boolean;
    windowsHide: boolean;
};
/** For a process that was spawned `APART`. `marker` is a `NAME=value` in its environment alone. */
export function processTreeOf(pid: number, marker: string): ProcessTree;
/** An open file. Disposing of it closes the file and ends the lock. */
export interface FileLock extends Disposable {
    readonly file: number;
}
/**
 * Opens a file and locks it, or gives nothing if another holds the lock. It ends with this process, so a kill leaves none
 * behind. A file that has to be made is private. Windows has no shared locks.
 */
export function tryLock(path: string, flags: string, isShared?: boolean): FileLock | undefined;

}
declare module "pipe-agent/internal/src/system/program" {
export interface ProgramOptions {
    cwd?: string;
    /** Its stdin. */
    input?: string;
    /** Ends the program. What it has written by then is still given. */
    signal: AbortSignal;
}
export interface ProgramOutcome {
    /** Stdout and stderr, as they came. */
    output: string;
    stdout: string;
    stderr: string;
    /** Missing if it was ended before it exited. */
    exitCode?: number;
    /** It wrote too much, and was ended for that. */
    isCut: boolean;
}
/**
 * Runs a list of words as a program, or a text in the system's shell. It gets no terminal and the short
 * environment of a server, and whatever it has started ends with it.
 * @example await runProgram(["git", "status"], { cwd: ctx.cwd, signal: ctx.signal })
 */
export function runProgram(command: string[] | string, { cwd, input, signal }: ProgramOptions): Promise<ProgramOutcome>;

}
declare module "pipe-agent/internal/plugins/guards/audit" {
import { type Plugin, type ToolCall } from "pipe-agent/internal/src/index";
export interface AuditOptions {
    /** Relative to the config's folder. Default `agent-audit.jsonl`. */
    file?: string;
}
type Call = Pick<ToolCall, "id" | "server" | "tool" | "arguments">;
type OpenCalls = Map<string, {
    call: Call;
    isLogged: boolean;
}>;
/**
 * Appends a JSON line before and after each call, denied ones too. A call whose line cannot be written does not run.
 * @example audit({ file: "calls.jsonl" })
 */
export function audit(options?: AuditOptions): Plugin<OpenCalls>;
export {};

}
declare module "pipe-agent/internal/plugins/guards/command-hook" {
import { type JsonObject, type Plugin } from "pipe-agent/internal/src/index";
export interface CommandHookOptions {
    /** For messages and the audit log. Default: the name of the program's file. */
    name?: string;
    /** The program and its arguments, to run before each call. */
    before?: string[];
    /** The same for each result. */
    after?: string[];
    /** Globs of the tools that it is for. Default: all. */
    tools?: string[];
    /** In seconds. Default 10. */
    timeout?: number;
}
/** What the program has said. */
interface Answer {
    decision?: "allow" | "ask" | "deny";
    reason: string;
    input?: JsonObject;
    output?: string;
    context?: string;
}
/** By the id of a call: what was said of it, and of which arguments. */
type Answers = Map<string, Answer & {
    arguments: JsonObject;
}>;
/**
 * Has a program in any language judge calls and results, in the form of Claude Code's PreToolUse and PostToolUse.
 * @example commandHook({ before: ["python3", "guard.py"], tools: ["write_*"] })
 */
export function commandHook(options: CommandHookOptions): Plugin<Answers>;
export {};

}
declare module "pipe-agent/internal/plugins/guards/confirm" {
import { type Plugin } from "pipe-agent/internal/src/index";
/** Each is a list of globs over `tool`, `server/tool` or `server__tool`. */
export interface ConfirmOptions {
    /** Run without asking. */
    allow?: string[];
    /** Ask, though the tool is read-only or allowed. */
    ask?: string[];
    /** Never run. */
    deny?: string[];
}
interface Refusal {
    runId: string;
    name: string;
    arguments: unknown;
    deny: string;
}
/**
 * Applies rules to calls, and puts the risky ones to a person. On by default.
 * @example confirm({ allow: ["fs/create_directory"], deny: ["fs/move_file"] })
 */
export function confirm(options?: ConfirmOptions): Plugin<Refusal[]>;
export {};

}
declare module "pipe-agent/internal/plugins/guards/require-tool" {
import { type CallOutcome, type Plugin } from "pipe-agent/internal/src/index";
interface Requirement {
    status?: CallOutcome["status"];
    hasReminded?: boolean;
}
/**
 * Sends back, once, a model that answers without a successful call of a tool, and then fails the run.
 * @example requireTool("fs/write_*")
 */
export function requireTool(glob: string): Plugin<Requirement>;
export {};

}
declare module "pipe-agent/internal/plugins/lib/reach" {
import type { Context, ToolCall } from "pipe-agent/internal/src/index";
/**
 * Whether a call may get at this absolute path: it names the path, something in it or a folder above it, or it cannot be told
 * what it gets at, as with a search that takes no folder.
 * @example if (mayReach(call, "/srv/notes/private", ctx)) return { deny: "That is private." };
 */
export function mayReach(call: ToolCall, path: string, ctx: Context): boolean;

}
declare module "pipe-agent/internal/plugins/tools/calculator" {
import type { Plugin } from "pipe-agent/internal/src/index";
/** Gives the model a `calculate` tool. The expression is parsed, never run as code. */
export function calculator(): Plugin;

}
declare module "pipe-agent/internal/plugins/tools/files" {
import { type Plugin } from "pipe-agent/internal/src/index";
export interface FilesOptions {
    /** Relative to the config's folder, which is the default. */
    dirs?: string[];
    /** Also show dotfiles and key files. */
    hidden?: boolean;
    /** Also offer tools that edit, create, move and delete. */
    write?: boolean;
}
/**
 * Tools to list, read and search, and with `write` to change files, held inside some folders. `--dir` turns it on.
 * @example files({ dirs: ["./notes"] })
 */
export function files(options?: FilesOptions): Plugin;

}
declare module "pipe-agent/internal/plugins/tools/select-tools" {
import { type Plugin, type Tool } from "pipe-agent/internal/src/index";
export interface SelectToolsOptions {
    /** With more tools than this, only those that fit the prompt are offered. By default all are, if need be briefly, as long as they fit. */
    above?: number;
    /** How many are then offered. Default 8. */
    count?: number;
    /** Globs of tools that are always offered. */
    always?: string[];
}
interface Offer {
    /** In order. The list only grows, which keeps the prompt's start the same for the server's cache. */
    names: Set<string>;
    /** Every tool, the one that fits the prompt best first. */
    ranked: Tool[];
    /** What the tools are ranked for. */
    query: string;
    /** How the tools are described where all of them are offered, or all the main ones. `names` then has the others. */
    everyTool?: "whole" | "brief";
}
/**
 * Makes the list of tools fit the context. Of too many, it offers those that suit the prompt, and a way to find the others. On by default.
 * @example selectTools({ count: 10, always: ["fs/read_text_file"] })
 */
export function selectTools(options?: SelectToolsOptions): Plugin<Offer>;
export {};

}
declare module "pipe-agent/internal/plugins/tools/shell" {
import { type Plugin } from "pipe-agent/internal/src/index";
export interface ShellOptions {
    /** Programs that run unasked, each with any words that must follow it, such as "ls" or "git status". */
    allow?: string[];
    /** Seconds for one command. Default 60. */
    timeout?: number;
}
/**
 * Lets the model propose shell commands. `--yes`, `--allow` and "always" cover none of them.
 * @example shell({ allow: ["ls", "git status"], timeout: 30 })
 */
export function shell(options?: ShellOptions): Plugin;

}
declare module "pipe-agent/internal/plugins/tools/truncate" {
import { type Plugin } from "pipe-agent/internal/src/index";
export interface TruncateOptions {
    /** The most that one result may take, however much room is left. */
    maxTokens?: number;
    /** The share of the room left that one result may take. Default 0.5. */
    share?: number;
}
interface Kept {
    prompt: string;
    /** The whole of each result that this run has cut. */
    results: string[];
}
/**
 * Cuts a result that would crowd the context, says so, and lets the model search or page through the rest. On by default.
 * @example truncate({ maxTokens: 1000 })
 */
export function truncate(options?: TruncateOptions): Plugin<Kept>;
export {};

}
declare module "pipe-agent/internal/plugins/lib/sql/statements" {
export interface Statement {
    /** Its main keyword, in capitals. */
    verb: string;
    effect: "read" | "change" | "unknown";
    table?: string;
    /** It drops a table or a column, or no condition keeps it from any row. */
    isWholeTable: boolean;
}
/** The statements of a text, in the reading under which they do the most. A text that is no SQL has unknown ones. */
export function parseSql(sql: string): Statement[];

}
declare module "pipe-agent/internal/src/config/merge" {
import type { ServerProfile } from "pipe-agent/internal/src/core/apply-profiles";
import type { Plugin } from "pipe-agent/internal/src/core/plugin";
import type { Profile } from "pipe-agent/internal/src/core/profile";
import type { Config } from "pipe-agent/internal/src/config/schema";
export interface Layer {
    source: string;
    config: Config;
    /** A project's config, a named one or a script, as opposed to the user's flags, environment and own config. */
    isProjects?: boolean;
    /** What the file says that is not done. */
    warnings?: string[];
}
/** What a run must know of who said what. */
export interface Origins {
    isYesProjects: boolean;
    projectPlugins: Plugin[];
    /** Those of `ask` that the user has not written too. */
    projectAsk: string[];
    /** The user's lists of tools that a project has replaced. A tool must be in these too. */
    toolLimits: {
        server?: string;
        globs: string[];
    }[];
    /** The servers that the user has defined, each with the user's profile, and whether a project has replaced its entry. */
    userServers: Map<string, {
        profile?: Profile | false;
        isReplaced: boolean;
    }>;
}
export type MergedConfig = Config & {
    origins?: Origins;
};
/** `schema` and `choice` are two forms of one setting. */
export const withoutShape: (config: Config, { schema, choice }: Config) => Config;
/** Each layer wins over those after it, as far as `LAYERING` lets it. The layers gain a warning for what does not win. */
export function mergeLayers(layers: Layer[]): MergedConfig;
/** On a server of the user's, a project's profile lifts neither the guards of the user's profile nor `readOnly`. */
export function restrainProfiles({ origins, readOnly }: MergedConfig, server: string, profiles: ServerProfile[]): ServerProfile[];

}
declare module "pipe-agent/internal/src/core/run-context" {
import type { JsonObject } from "pipe-agent/internal/src/base/json";
import type { Mask } from "pipe-agent/internal/src/base/secrets";
import type { AnswerFormat } from "pipe-agent/internal/src/schema/answer-format";
import type { TokenMeter } from "pipe-agent/internal/src/core/context/tokens";
import type { Conversation } from "pipe-agent/internal/src/core/conversation";
import type { CallStatus, Intervention } from "pipe-agent/internal/src/core/events";
import type { Attachment } from "pipe-agent/internal/src/core/messages";
import type { Middleware, Model, Think } from "pipe-agent/internal/src/core/model";
import type { Completion, CompletionRequest, Context, Plugin } from "pipe-agent/internal/src/core/plugin";
import type { Excerpt, LongInput, Scope, Way } from "pipe-agent/internal/src/core/reader";
import type { Run } from "pipe-agent/internal/src/core/run";
import type { Strategy } from "pipe-agent/internal/src/core/strategy";
import type { Uses } from "pipe-agent/internal/src/core/techniques";
import type { Toolbox } from "pipe-agent/internal/src/core/toolbox";
import type { Approvals, CallOptions, Tool, ToolCall, ToolResult } from "pipe-agent/internal/src/core/tools";
export interface Settings {
    systemPrompt?: string;
    toolMode: Context["toolMode"];
    maxSteps: number;
    think?: Think;
    /** Who has approved every call that is not denied. A project's word does not lift the user's rules. */
    yes?: "user" | "project";
    /** Those that stand for the project's config. */
    projectPlugins: Set<Plugin>;
    cwd: string;
    answerFormat?: AnswerFormat;
    /** The answer is the first code block. */
    wantsCode?: boolean;
    isChat?: boolean;
    uses: Uses;
    maxTokens?: number;
    overflow: Way;
    maxParts: number;
    maxInput?: string | number;
    converters?: Record<string, string[]>;
    jobs: number;
    /** Say how the input would be read, and ask the model nothing. */
    isDryRun?: boolean;
}
/** What a run is lent. Runs share the servers and plugins, and each may have its own model, tools and settings. */
export interface Runtime {
    model: Model;
    /** What the host does to each request, the outermost first. */
    middleware: Middleware[];
    toolbox: Toolbox;
    /** In the order that their hooks run. */
    plugins: Plugin[];
    settings: Settings;
    /** The most tokens that a request may take. */
    promptLimit: number;
    mask: Mask;
    approvals?: Approvals;
    meter: TokenMeter;
}
/** Stands around a call that has passed every gate. */
export type CallMiddleware = (tool: Tool, call: ToolCall, options: CallOptions, next: (options: CallOptions) => Promise<ToolResult>) => Promise<ToolResult>;
/** The parts of a plugin's `ctx` that run hooks themselves. They are handed in, which avoids a cycle and loads them late. */
export interface Services {
    callTool(context: RunContext, name: string, args: JsonObject): Promise<ToolResult & {
        status: CallStatus;
    }>;
    complete(context: RunContext, request: CompletionRequest): Promise<Completion>;
    scopeOf(context: RunContext, prompt: string, attachments?: Attachment[]): Promise<Scope | undefined>;
    read(context: RunContext, input: LongInput, way?: Way): Promise<(Excerpt & {
        way: string;
    }) | undefined>;
    convert(context: RunContext, file: Blob | string, name: string): Promise<Attachment[] | undefined>;
}
/** Everything that one run works with. */
export interface RunContext extends Runtime {
    run: Run;
    conversation: Conversation;
    strategy: Strategy;
    services: Services;
    /** The plugins whose `ctx.callTool` lies around this work, the innermost last. */
    callers: string[];
    /** The events of its calls reach only the plugins. */
    isQuiet?: boolean;
    /** A call that would need a person is denied, and fails nothing. */
    isOptional?: boolean;
    /** Its calls' results are not cut to fit the context. */
    isWhole?: boolean;
    aroundCall?: CallMiddleware;
    /** What the model writes is not shown as it comes. */
    isMuted?: boolean;
    /** What plugins have done to the call that is under way. */
    interventions?: Intervention[];
    /** Hears whom a plugin's question found. */
    onAsked?(whom: "person" | "nobody"): void;
}

}
declare module "pipe-agent/internal/src/core/techniques" {
/** What is done to help a small model. The config's `without` turns any of it off. */
export const TECHNIQUES: readonly ["lowering", "coercion", "leaks", "names", "paths", "retries", "grammar", "repeats", "selection", "triage", "follow-up", "orientation", "careful-writes", "unfinished", "grounding", "second-try", "intent", "values", "labels", "brevity", "undo", "edits", "sources", "summaries"];
export type Technique = (typeof TECHNIQUES)[number];
export type Uses = (technique: Technique) => boolean;

}
declare module "pipe-agent/internal/src/core/toolbox" {
import { type ServerProfile } from "pipe-agent/internal/src/core/apply-profiles";
import type { LocalTool, Plugin } from "pipe-agent/internal/src/core/plugin";
import { type Tool, type ToolDefinition, type ToolSource } from "pipe-agent/internal/src/core/tools";
export type Provider = {
    source: ToolSource;
    definition: ToolDefinition;
} | {
    plugin: Plugin;
    local: LocalTool;
};
export interface ToolboxOptions {
    /** A tool can be used only if it matches a glob of each list that is for its server, or for all. */
    limits: {
        server?: string;
        globs: string[];
    }[];
    /** Descriptions in place of the tools' own, by glob. */
    descriptions?: Record<string, string>;
    /** Only the tools that are known to read can be used. */
    isReadOnly?: boolean;
    /** The profiles of a server that hold, of those that were found for it. */
    restrain?(server: string, profiles: ServerProfile[]): ServerProfile[];
}
/** The tools of every server and plugin, under the names that the model sees. */
export class Toolbox {
    #private;
    readonly sources: ToolSource[];
    private readonly plugins;
    private readonly options;
    /** Before the limits. */
    known: Tool[];
    tools: Tool[];
    /** What a request holds unless a plugin changes it. */
    offered: Tool[];
    /** By server. A plugin with tools counts as one. */
    profiles: Map<string, ServerProfile[]>;
    constructor(sources: ToolSource[], plugins: Plugin[], options: ToolboxOptions);
    /** Takes in what the servers have changed. */
    refresh(): Promise<void>;
    /** Starts the server behind a name, if it is asleep, so that `find` gives the tool as it is now. */
    wake(name: string): Promise<void>;
    /** Starts every server that is asleep, for a name that no remembered list has. */
    wakeAll(): Promise<void>;
    /** A toolbox with only those of these tools that match a glob. */
    narrowed(globs: string[]): Toolbox;
    find(name: string): Tool | undefined;
    /** The one tool whose name differs only in case, separators or a prefix. Tools that may not be used count too. */
    findLookalike(name: string): Tool | undefined;
    providerOf(tool: Tool): Provider;
}

}
declare module "pipe-agent/internal/src/core/apply-profiles" {
import type { PluginProfile } from "pipe-agent/internal/src/core/profile";
import { type ServerInfo, type Tool, type ToolDefinition } from "pipe-agent/internal/src/core/tools";
/** That of a server's entry has no `match`, and holds for every tool. */
export type ServerProfile = Omit<PluginProfile, "match"> & Partial<Pick<PluginProfile, "match">>;
/** Those of the plugins' profiles that match, and then the entry's own. A later one wins. */
export function profilesOf({ ownName, profile }: Pick<ServerInfo, "ownName" | "profile">, tools: ToolDefinition[], candidates: PluginProfile[]): ServerProfile[];
type Profiled = Omit<Tool, "name" | "server" | "tool">;
/** A tool as its server's profiles describe it. */
export function profiled(definition: ToolDefinition, server: string, all: ServerProfile[]): Profiled;
export {};

}
declare module "pipe-agent/internal/src/schema/roles" {
import type { NormalSchema } from "pipe-agent/internal/src/schema/normalize";
/** Which arguments play which part, by their names. */
export interface ArgumentRoles {
    /** They name a file or a folder. */
    places: string[];
    /** The text that is put in the place. */
    content?: string;
    /** The text that is replaced in the place, and its replacement. They may be the keys of each item of a `list`. */
    edit?: {
        list?: string;
        before: string;
        after: string;
    };
    /** It may hold SQL. */
    statement?: string;
    /** It may name another machine. */
    address?: string;
}
export function rolesOf(description: string, { properties, required }: NormalSchema): ArgumentRoles;

}
declare module "pipe-agent/internal/src/schema/answer-format" {
import { AgentError } from "pipe-agent/internal/src/base/errors";
import { type JsonObject } from "pipe-agent/internal/src/base/json";
export const VERDICT_ORDER = "Answer yes or no.";
/** What `--schema` or `--choice` asks of the answer. */
export class AnswerFormat {
    #private;
    readonly schema: JsonObject;
    readonly choices?: string[] | undefined;
    /** It is yes or no, for which one token is enough. */
    readonly isVerdict: boolean;
    /** A grammar only constrains. The model must also be told. */
    readonly instruction: string;
    readonly grammar: JsonObject;
    private constructor();
    static of({ schema, choice, isVerdict, }: {
        schema?: JsonObject;
        choice?: string[];
        isVerdict?: boolean;
    }): AnswerFormat | undefined;
    /** The answer as data and as it is printed, or what is wrong with it. */
    read(text: string): {
        data: unknown;
        text: string;
    } | {
        faults: string[];
    };
    /** What the model is told of an answer that does not fit. */
    correction(faults: string[]): string;
    failure(tries: number, faults: string[]): AgentError;
}

}
declare module "pipe-agent/internal/src/core/context/tokens" {
import type { Message } from "pipe-agent/internal/src/core/messages";
import type { Tool } from "pipe-agent/internal/src/core/tools";
export const THINKING_TOKENS = 4096;
/** Estimates tokens, since not every server can count them, and learns from the counts that come with replies. */
export class TokenMeter {
    #private;
    text(text: string): number;
    tool(tool: Tool): number;
    request(messages: Message[], tools: Tool[]): number;
    /** Where the text from `start` has used up the budget. */
    reach(text: string, start: number, budget: number): number;
    learn(messages: Message[], tools: Tool[], actual: number): void;
}
/** The most that a request may take: the context, less room for the answer and for any thinking before it. */
export function promptLimit(contextSize: number, thinks?: boolean): number;

}
declare module "pipe-agent/internal/src/core/conversation" {
import type { Message } from "pipe-agent/internal/src/core/messages";
import type { Plugin } from "pipe-agent/internal/src/core/plugin";
import type { Tool } from "pipe-agent/internal/src/core/tools";
/** What lives as long as a conversation. */
export class Conversation {
    readonly states: Map<Plugin<unknown>, unknown>;
    messages: Message[];
    /** The tools of the last request. */
    offered: Tool[];
    /** The messages of the last step, after the hooks. */
    sent: Message[];
    /** The message that the current run is to answer. */
    prompt?: Message;
    /** The same without its material. */
    instruction?: string;
    hasMaterial: boolean;
    /** A plugin has told the model how long its answer is to be. */
    hasAdvice?: boolean;
    constructor(states?: Map<Plugin<unknown>, unknown>);
    /** Leaves the history fit for another turn, however this one ended, and gives this one's messages. */
    endTurn(): Message[];
}

}
declare module "pipe-agent/internal/src/core/run" {
import { AgentError } from "pipe-agent/internal/src/base/errors";
import { SharedWork } from "pipe-agent/internal/src/base/shared-work";
import type { CallRecord } from "pipe-agent/internal/src/core/call/record";
import type { AgentEvent, ResultEvent } from "pipe-agent/internal/src/core/events";
import type { Attachment, Message } from "pipe-agent/internal/src/core/messages";
import type { Usage } from "pipe-agent/internal/src/core/model";
import type { Need } from "pipe-agent/internal/src/core/plugin";
import type { Ask, Question } from "pipe-agent/internal/src/core/question";
import type { Scope } from "pipe-agent/internal/src/core/reader";
export interface RunOptions {
    publish(event: AgentEvent): void;
    signal?: AbortSignal;
    ask?: Ask;
    /** Seconds. */
    timeout?: number;
    /** The number of the record, in a batch. */
    line?: number;
    /** How often the person has asked for another answer to this prompt. */
    attempt?: number;
    /** The records of a batch have the same. */
    shared?: SharedWork;
    /** Why nobody can be asked, where a terminal is not the way to ask. */
    whyNobody?: string;
    /** Hears that a call which is not read-only is about to leave. */
    beforeChange?(): void;
}
/** `data` is there under `--schema` or `--choice`, and `plan` under `--dry-run`. */
export type Answer = Pick<ResultEvent, "text" | "data" | "confidence" | "plan" | "sources">;
export type Work = () => Promise<Answer | void>;
/** One prompt to one answer: its events, its failures, and the totals that make its result. */
export class Run {
    #private;
    readonly options: RunOptions;
    readonly id: string;
    seed: string;
    readonly signal: AbortSignal;
    readonly usage: Usage & {
        requests: number;
    };
    step: number;
    /** The calls that are not read-only and may have reached their tool. */
    sentChanges: number;
    /** The calls of the model's that were not settled by a hook. */
    attempts: number;
    /** The model's next reply has no tools. */
    mustAnswer: boolean;
    need?: Need;
    /** What the prompt needs of its input, where a plugin has said so. */
    scope?: Scope;
    /** The prompt seems to need no tool, so the first request has none. */
    startsWithoutTools: boolean;
    /** Every call that has ended, in order. */
    readonly calls: CallRecord[];
    /** The ids of the calls that only a second try brought out. */
    readonly secondTries: Set<string>;
    hasTools: boolean;
    /** The messages of the latest requests, as they left. */
    sent: Message[][];
    /** The files that plugins have had converted, by name. */
    readonly documents: Map<string, Attachment[]>;
    /** The day, as 2026-01-31. A replay has the recorded one. */
    date?: string;
    model?: string;
    reading?: ResultEvent["reading"];
    /** Hears each event in order. If it throws, the run ends. */
    observer?: (event: AgentEvent) => Promise<void>;
    constructor(options: RunOptions);
    emit(event: AgentEvent, isQuiet?: boolean): void;
    readonly notice: (code: string, message: string) => void;
    /** The notices that wait for `start`. */
    get earlyNotices(): [code: string, message: string][];
    /** Notes how the input is read. What an earlier step has left out stays left out. */
    noteReading(reading: NonNullable<ResultEvent["reading"]>): void;
    /** It follows from the seed, so that a replay gives the recorded ones. */
    newCallId(): string;
    ask(question: Question): Promise<string | undefined>;
    /** Makes a thing once for this run, or for all the records of its batch. What a stopped run made may be incomplete. */
    once<T>(key: unknown, make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T>;
    /** Sets the exit code, and lets the run go on. */
    fail(error: AgentError): void;
    stop(error: AgentError): void;
    /** Waits until plugins have heard every event so far, and throws if the run has been stopped. */
    checkpoint(): Promise<void>;
    /** Does the work and publishes the result, whatever happens. A failure of `cleanUp` counts in that result. */
    complete(work: Work, cleanUp?: () => Promise<void>): Promise<ResultEvent>;
    get failure(): AgentError | undefined;
    get result(): ResultEvent;
}

}
declare module "pipe-agent/internal/src/core/strategy" {
import type { AnswerFormat } from "pipe-agent/internal/src/schema/answer-format";
import type { Context } from "pipe-agent/internal/src/core/plugin";
import type { RunContext } from "pipe-agent/internal/src/core/run-context";
import type { PlannedRequest, ReviewedReply } from "pipe-agent/internal/src/core/step";
/** The port for how a run gets each reply out of its model. The loop is the same for all. */
export interface Strategy {
    readonly name: Context["toolMode"];
    /** From now on the host leads the model from step to step. */
    guide(): void;
    /** What follows the prompt of a run that has tools, and wants its answer in this format. */
    formatInstruction(context: RunContext, format: AnswerFormat): string;
    takeTurn(context: RunContext, planned: Omit<PlannedRequest, "messages">): Promise<ReviewedReply>;
}

}
declare module "pipe-agent/internal/src/schema/normalize" {
import { type JsonObject } from "pipe-agent/internal/src/base/json";
/** A schema with its references inlined and its oddities repaired. It may accept more than the schema does. */
export interface NormalSchema {
    /** Empty when the schema does not say. */
    types: string[];
    description?: string;
    enum?: unknown[];
    anyOf?: NormalSchema[];
    items?: NormalSchema;
    properties?: Record<string, NormalSchema>;
    required: string[];
    /** The schema of properties that are not listed, where the schema gives one. */
    others?: NormalSchema;
    /** The schema's own keywords, for its limits and default. */
    keywords: JsonObject;
}
export function typeOfValue(value: unknown): string;
export function normalize(schema: JsonObject): NormalSchema;
/** A tool's arguments are one object, whatever its schema's root says. */
export function normalizeArguments(schema: JsonObject): NormalSchema;

}
declare module "pipe-agent/internal/src/base/shared-work" {
/** Work that several runs need, done by the first. Its failure is its own, since that may be its deadline. */
export class SharedWork implements Disposable {
    #private;
    once<T>(key: unknown, make: () => T | Promise<T>, dispose?: (made: T) => void): Promise<T>;
    [Symbol.dispose](): void;
}

}
declare module "pipe-agent/internal/src/core/step" {
import type { ModelCall } from "pipe-agent/internal/src/core/messages";
import { type ModelReply, type ModelRequest } from "pipe-agent/internal/src/core/model";
import type { Narrowing, Request } from "pipe-agent/internal/src/core/plugin";
import type { RunContext } from "pipe-agent/internal/src/core/run-context";
/** `isOpen` is for a reply that may be sent back, so that its text is not yet the answer. */
export type PlannedRequest = Omit<ModelRequest, "listener"> & {
    isOpen?: boolean;
};
/** A reply after every `afterModel`. `retry` is what a plugin wants the model told before it tries again. */
export type ReviewedReply = Omit<ModelReply, "calls"> & {
    calls: ModelCall[];
    retry?: string;
};
/** Gets a reply to a request that has passed the hooks. The native way is to send it as it is. */
export type Asker = (request: ModelRequest, narrowing: Narrowing) => Promise<ModelReply>;
/** A step on the conversation as it stands. */
export function takeTurn(context: RunContext, { advice: onTools, ...planned }: Omit<PlannedRequest, "messages"> & {
    advice?: string;
}, asker?: Asker): Promise<ReviewedReply>;
/** One reply of the model's, with the hooks around it. */
export function takeStep(context: RunContext, { isOpen, ...planned }: PlannedRequest, asker?: Asker): Promise<ReviewedReply>;
/** The request as the plugins would have it. They get copies, so that an edit in place changes this request only. */
export function beforeModel(context: RunContext, { messages, tools, isAside }: Request): Promise<Request & Narrowing>;

}
