import type { ErrorCode } from "../../base/errors.ts";
import type { Config } from "../../config/schema.ts";
import type { ResultEvent } from "../../core/events.ts";
import type { Input, Message } from "../../core/messages.ts";
import type { Model, ModelReply, ModelRequest, Usage } from "../../core/model.ts";
import type { Question } from "../../core/question.ts";
import type { CallOptions, ServerFailure, ServerInfo, ToolCall, ToolDefinition, ToolResult } from "../../core/tools.ts";

import type { RunSettings } from "../settings.ts";
import type { Printed } from "../tap.ts";

export const FORMAT_VERSION = 3;

/** The keys that shape a run. No other is read from a recording, so that it can start nothing and touch no file. */
const RECORDED_KEYS = [
  ...["systemPrompt", "schema", "choice", "tools", "noTools", "requireTool", "toolMode", "descriptions", "without"],
  ...["allow", "ask", "deny", "yes", "noAsk", "readOnly", "overflow", "maxParts", "maxSteps", "maxTokens", "think"],
  ...["dryRun", "each", "input", "output", "examples", "jobs", "json", "quiet", "code"],
  ...["filter", "invert", "group"],
];

export const recordedPart = (config: Config): Config =>
  Object.fromEntries(
    Object.entries(config).filter(([key, value]) => RECORDED_KEYS.includes(key) && value !== undefined),
  );

export interface Header {
  type: "recording";
  v: number;
  agent: string;
  time: string;
  /** What the command line said, and what the config files did. */
  flags: Config;
  files: Config;
}

export interface Toolset {
  server: ServerInfo;
  isPlugin?: boolean;
  tools: ToolDefinition[];
  /** The names of those that had a lasting approval. */
  approved?: string[];
}

export interface Opening {
  type: "input";
  input: Input;
  /** The earlier turns of a session. */
  history: Message[];
  line?: number;
  /** What this run set for itself. */
  settings?: RunSettings;
  model: Omit<Model, "reply" | "preload">;
  toolsets: Toolset[];
  plugins: string[];
  /** Those of start-up. */
  notices: Notice[];
  cwd: string;
  date?: string;
  seed: string;
}

export type Notice = [code: string, message: string];
export type SentRequest = Pick<ModelRequest, "messages" | "think" | "format" | "maxTokens" | "isAside"> & {
  tools: ToolDefinition[];
};

export interface Failure {
  code: ErrorCode;
  message: string;
  /** The run itself was stopped, by a signal or a deadline. */
  isStop?: boolean;
  tooLong?: { tokens?: number };
  unreadable?: string;
  isRepeating?: boolean;
  fate?: ServerFailure["fate"];
}

/** A request and its reply, or a call and its result, share their `n`. `isNested` is for those inside a plugin's tool. */
export type Asked = { n: number; isNested?: boolean } & (
  | { type: "request"; request: SentRequest }
  | { type: "call"; call: Pick<ToolCall, "server" | "tool" | "arguments"> }
  | { type: "question"; question: Question }
);

export interface Answered {
  type: "reply" | "result" | "answer";
  n: number;
  reply?: ModelReply;
  /** The length of each streamed piece; of thinking, as a negative number. */
  chunks?: number[];
  usage?: Usage;
  notices?: Notice[];
  result?: ToolResult;
  progress?: Parameters<CallOptions["progress"]>[];
  answer?: string;
  failure?: Failure;
}

/** A line, but for its `run`: the number of its run, from 1. A batch or a chat is itself run 1. */
export type Entry =
  | Opening
  | Asked
  | Answered
  | { type: "tools"; server: string; tools: ToolDefinition[] }
  | { type: "end"; result: ResultEvent; callMs: Record<string, number>; line?: number }
  | ({ type: "printed" } & Printed);

export const isAsked = (entry: Entry): entry is Asked => ["request", "call", "question"].includes(entry.type);
export const isAnswered = (entry: Entry): entry is Answered => ["reply", "result", "answer"].includes(entry.type);

export const definitionOf = ({ name, description, inputSchema }: ToolDefinition): ToolDefinition => ({
  name,
  description,
  inputSchema,
});

export function sentPart({ messages, tools, think, format, maxTokens, isAside }: ModelRequest): SentRequest {
  return { messages, tools: tools.map(definitionOf), think, format, maxTokens, isAside };
}
