// What a plugin may use. `pipe-agent` exports all of it. The built-in plugins take it from here, since `createAgent`
// imports them.

export { breathe, sleep } from "./base/abort.ts";
export { firstBlock } from "./base/code-block.ts";
export { changedLines, diffOf, linesOf, plainText, replaced, withBytesOf } from "./base/difference.ts";
export { AgentError, type ErrorCode, messageOf } from "./base/errors.ts";
export { checkOptions } from "./base/fields.ts";
export { isObject, type JsonObject, parseJson, readJson, scalarsIn } from "./base/json.ts";
export { folded, type Ranked, rank } from "./base/rank.ts";
export { createMask } from "./base/secrets.ts";
export {
  counted,
  firstOf,
  jsonLine,
  looseName,
  oneLine,
  onlyLookalike,
  progressText,
  shorten,
  summarizeArguments,
  tellingDates,
  timesIn,
  wordsApart,
  wordsOf,
} from "./base/text.ts";
export { type CallDescription, type CallRecord, isDryRun, opensAsError } from "./core/call/record.ts";
export { repeatsOf } from "./core/call/repeats.ts";
export type { Command, CommandContext, CommandInput } from "./core/command.ts";
export type { ConvertContext, Converter, FileSample, InputLimit } from "./core/converter.ts";
export type { AgentEvent, Change, ResultEvent, Source } from "./core/events.ts";
export type { Attachment, Image, Input, Message, ModelCall } from "./core/messages.ts";
export { isSmall, type ModelReply, type ModelRequest } from "./core/model.ts";
export type {
  CallDraft,
  CallOutcome,
  Choice,
  Citing,
  Completion,
  CompletionRequest,
  Concern,
  Context,
  Draft,
  GenerateRequest,
  Hold,
  LocalTool,
  Narrowing,
  Plugin,
  Reply,
  Request,
  Retry,
  SetupContext,
  Verdict,
} from "./core/plugin.ts";
export { definePlugin } from "./core/plugin.ts";
export type { Orientation, PluginProfile, Profile, ToolFacts, ToolProfile } from "./core/profile.ts";
export type { Ask, Question } from "./core/question.ts";
export type {
  Excerpt,
  LongInput,
  Preparation,
  Reader,
  ReadRequest,
  ReadResult,
  ReplyCheck,
  Scope,
  Suitability,
} from "./core/reader.ts";
export { EDIT_CALLER, fileReaders, isPolled, PROMPT_TOOL } from "./core/tool-traits.ts";
export type { ServerInfo, Tool, ToolAnnotations, ToolCall, ToolResult } from "./core/tools.ts";
export { callKey, matchesTool, restrictsTool } from "./core/tools.ts";
export { foldersAbove, kindOfPath, systemReason } from "./system/files.ts";
export { stateFolder } from "./system/folders.ts";
export { type FileLock, tryLock } from "./system/platform.ts";
export { type ProgramOptions, type ProgramOutcome, runProgram } from "./system/program.ts";
