// What a plugin may use. `pipe-agent` exports all of it. The built-in plugins take it from here, since `createAgent`
// imports them.

export { changedLines, diffOf, linesOf, plainText, replaced, withBytesOf } from "./base/difference.ts";
export type { ErrorCode } from "./base/errors.ts";
export { checkOptions } from "./base/fields.ts";
export { folded, rank } from "./base/rank.ts";
export { counted, jsonLine, shorten, summarizeArguments, tellingDates, wordsOf } from "./base/text.ts";
export { type CallRecord, isDryRun, statementsOf } from "./core/call/record.ts";
export { repeatsOf } from "./core/call/repeats.ts";
export type { AgentEvent, Change, ResultEvent } from "./core/events.ts";
export type { Attachment, Image, Input, Message, ModelCall } from "./core/messages.ts";
export { isSmall, type ModelReply, type ModelRequest } from "./core/model.ts";
export type {
  CallOutcome,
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
export type { Excerpt, LongInput, Reader } from "./core/reader.ts";
export { EDIT_CALLER, fileReaders, isPolled, PROMPT_TOOL } from "./core/tool-traits.ts";
export type { ServerInfo, Tool, ToolAnnotations, ToolCall, ToolResult } from "./core/tools.ts";
export { callKey, matchesTool, restrictsTool } from "./core/tools.ts";
export { type ProgramOptions, type ProgramOutcome, runProgram } from "./system/program.ts";
export { replaceFile } from "./system/replace-file.ts";
